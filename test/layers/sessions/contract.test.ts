import * as fs from "node:fs";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { layerJsonlSessions } from "../../../layers/sessions/jsonl.ts";
import { layerMemorySessions } from "../../../layers/sessions/memory.ts";
import { layerLocalWorkspace } from "../../../layers/workspace/local.ts";
import { Sessions } from "../../../services/Sessions.ts";
import { summariseSession } from "../../../src/sessions/log.ts";
import { scratch } from "../../support/scratch.ts";

const onDisk = (folder) =>
  Layer.provide(
    layerJsonlSessions(`${folder.home}/sessions`),
    layerLocalWorkspace({ root: folder.root, env: folder.env }),
  );
const said = (text) => ({ type: "message", message: { role: "user", text } });
const append = (sessions, id, text) =>
  Effect.scoped(Effect.flatMap(sessions.open(id), (log) => log.append(said(text))));
const using = (layer, use) => Effect.provide(Sessions.use(Effect.fnUntraced(use)), layer);

it.live.each([
  ["memory", () => layerMemorySessions()],
  ["disk", () => onDisk(scratch())],
])("the Sessions contract in %s", ([, layer]) =>
  using(layer(), function* (sessions) {
    const id = yield* sessions.create({ task: "t", mode: "run" });
    yield* sessions.create({ task: "sub", mode: "ask", parent: id });
    yield* append(sessions, id, "one");
    yield* sessions.finish(id, "cancelled");
    expect(id).toMatch(/^[0-9a-f]{12}$/);
    expect((yield* sessions.read(id)).entries).toEqual([said("one"), { type: "status", status: "cancelled" }]);
    expect((yield* sessions.list(20)).map(summariseSession)).toMatchObject([{ id, status: "cancelled" }]);
    yield* sessions.remove(id);
    for (const missing of [id, "../x"]) expect((yield* Effect.flip(sessions.read(missing))).reason).toBe("NotFound");
  }),
);

it.live("a session has one writer at a time", () => {
  const folder = scratch();
  return using(onDisk(folder), function* (first) {
    const id = yield* first.create({ task: "t", mode: "run" });
    const asAnother = using(Layer.fresh(onDisk(folder)), function* (second) {
      yield* append(second, id, "theirs");
    });
    yield* append(first, id, "ours");
    expect((yield* Effect.flip(asAnother)).reason).toBe("InUse");
    yield* first.finish(id, "completed");
    yield* asAnother;
    expect((yield* first.read(id)).entries.at(-1)).toEqual(said("theirs"));
  });
});

it.live("a log that was torn anywhere keeps its whole lines, and takes more", () => {
  const folder = scratch();
  return using(onDisk(folder), function* (sessions) {
    const id = yield* sessions.create({ task: "t", mode: "run" });
    const file = `${folder.home}/sessions/${id}.jsonl`;
    const whole = `${fs.readFileSync(file, "utf8")}${JSON.stringify(said("é one"))}\n`;
    const last = Buffer.from(JSON.stringify(said("é two")));
    for (let cut = 0; cut < last.length; cut += 1) {
      fs.writeFileSync(file, Buffer.concat([Buffer.from(whole), last.subarray(0, cut)]));
      yield* sessions.finish(id, "error");
      expect((yield* sessions.read(id)).entries).toEqual([said("é one"), { type: "status", status: "error" }]);
    }
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  });
});
