import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { layerApprover } from "../../../layers/approver/fixed.ts";
import { layerNativeEngine } from "../../../layers/engine/native.ts";
import { layerOpenCode } from "../../../layers/engine/opencode/layer.ts";
import { layerScriptedEngine } from "../../../layers/engine/scripted.ts";
import { layerScriptedMcp } from "../../../layers/mcp/scripted.ts";
import { layerScriptedModel } from "../../../layers/model/scripted.ts";
import { layerMemorySessions } from "../../../layers/sessions/memory.ts";
import { layerScriptedWeb } from "../../../layers/web/scripted.ts";
import { layerLocalWorkspace } from "../../../layers/workspace/local.ts";
import { layerMemoryWorkspace } from "../../../layers/workspace/memory.ts";
import { Engine } from "../../../services/Engine.ts";
import { DEFAULT_POLICY } from "../../../services/Policy.ts";
import { scratch } from "../../support/scratch.ts";

const ENGINES = {
  scripted: Effect.succeed(layerScriptedEngine([{ say: "Hello." }])),
  native: Effect.succeed(
    Layer.provide(layerNativeEngine({ policy: DEFAULT_POLICY }), [
      layerScriptedModel(() => ({ text: "Hello." })),
      layerMemoryWorkspace(),
      layerMemorySessions(),
      layerApprover("no"),
      layerScriptedMcp(),
      layerScriptedWeb(),
    ]),
  ),
  opencode: Effect.sync(() => {
    const lines = [
      { type: "step_start", part: {} },
      { type: "text", part: { text: "Hello." } },
      {
        type: "step_finish",
        part: { reason: "stop", tokens: { input: 1, output: 1, cache: { read: 0, write: 0 } }, cost: 0 },
      },
    ].map((line) => JSON.stringify({ ...line, sessionID: "SESSION" }).replace("SESSION", "'$id'"));
    const script = `#!/bin/sh\nid=ses_$$\nwhile [ $# -gt 0 ]; do [ "$1" != --session ] || id=$2; shift; done\ncat > /dev/null\n${lines.map((line) => `echo '${line}'`).join("\n")}`;
    const { root, env, sh } = scratch({ "../opencode": script });
    sh("chmod +x ../opencode");
    return Layer.provide(
      layerOpenCode({ bin: `${root}/../opencode`, profile: "local", policy: DEFAULT_POLICY, env }),
      layerLocalWorkspace({ root, env }),
    );
  }),
};

const turnOf = (options) =>
  Engine.use((engine) => engine.open({ mode: "run", task: "t", ...options })).pipe(
    Effect.flatMap((conversation) => Stream.runCollect(conversation.turn({ prompt: "Hi.", model: "p/m" }))),
    Effect.map((events) => events.filter(({ _tag }) => ["Session", "Text", "Step"].includes(_tag))),
    Effect.scoped,
  );

it.live.each(Object.entries(ENGINES))("the Engine contract on %s", ([, layer]) =>
  Effect.gen(function* () {
    const events = yield* turnOf({});
    expect(events).toMatchObject([
      { _tag: "Session" },
      { text: "Hello." },
      { _tag: "Step", final: true, ranCommand: false },
    ]);
    const [{ id }] = events;
    expect((yield* turnOf({ resume: id }))[0].id).toBe(id);
    expect((yield* turnOf({ mode: "review" }))[0].id).not.toBe(id);
  }).pipe(Effect.provide(Layer.unwrap(layer))),
);
