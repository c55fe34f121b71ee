import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { gitProbe } from "../../../layers/probe/git/probe.ts";
import { scriptedProbe } from "../../../layers/probe/scripted.ts";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { changeMark } from "../../../src/report/format.ts";
import { scratch } from "../../support/scratch.ts";

const FILES = { "a.txt": "one\n", "src/b.txt": "two\n" };
const CHECK = { name: "c", command: "grep -q one a.txt", cwd: "", source: "policy" };
const OPTIONS = { timeoutMs: 30_000, passEnv: [], testNames: true };

const LAYERS = {
  git: Effect.gen(function* () {
    const folder = scratch(FILES);
    const probe = yield* gitProbe(yield* localWorkspace({ root: folder.root, env: folder.env }));
    return { probe, write: folder.write, read: folder.read };
  }),
  scripted: Effect.sync(() => {
    const files = new Map(Object.entries(FILES));
    const check = (_, tree) => tree.get("a.txt").includes("one");
    const write = (more) => Object.entries(more).map(([path, text]) => files.set(path, text));
    return {
      probe: scriptedProbe({ files, check, revisions: { HEAD: new Map(files) } }),
      write,
      read: (path) => files.get(path) ?? null,
    };
  }),
};

describe.each(Object.entries(LAYERS))("the Probe contract on %s", (_, open) => {
  it.live("names equal content equally", () =>
    Effect.gen(function* () {
      const { probe, write } = yield* open;
      const first = yield* probe.snapshot;
      write({ "a.txt": "uno\n" });
      expect(yield* probe.snapshot).not.toBe(first);
      write({ "a.txt": "one\n" });
      expect(yield* probe.snapshot).toBe(first);
      expect(yield* probe.revision("HEAD", first)).toBe(first);
      expect((yield* Effect.flip(probe.revision("nowhere", first))).reason).toBe("UnknownRevision");
    }),
  );

  it.live("reads, compares and restores snapshots", () =>
    Effect.gen(function* () {
      const { probe, write, read } = yield* open;
      const before = yield* probe.snapshot;
      write({ "a.txt": "uno\n", "c.txt": "new\n" });
      const after = yield* probe.snapshot;
      const changes = yield* probe.changes(before, after);
      expect(changes.map(changeMark)).toEqual(["M", "A"]);
      expect([...(yield* probe.texts([changes[0].before])).values()]).toEqual(["one\n"]);
      expect(Object.fromEntries(yield* probe.read(before, ["a.txt", "c.txt", "src/", "lib/"]))).toEqual({
        "a.txt": "one\n",
        "src/": "",
      });
      expect(yield* probe.patch(before, after)).toContain("-one\n+uno\n");
      yield* probe.apply(yield* probe.changes(after, before));
      expect([read("a.txt"), read("c.txt")]).toEqual(["one\n", null]);
    }),
  );

  it.live("checks a scratch copy without touching the workspace", () =>
    Effect.gen(function* () {
      const { probe, read } = yield* open;
      const copy = yield* probe.scratchCopy(yield* probe.snapshot, new Map([["a.txt", "other\n"]]));
      expect((yield* probe.runCheck(CHECK, { ...OPTIONS, copy })).pass).toBe(false);
      expect((yield* probe.runCheck(CHECK, OPTIONS)).pass).toBe(true);
      expect(read("a.txt")).toBe("one\n");
    }),
  );
});
