import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { workspaceFromExec } from "../../../layers/workspace/fromExec.ts";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { memoryWorkspace } from "../../../layers/workspace/memory.ts";
import { prefixWorkspace } from "../../../layers/workspace/prefix/index.ts";
import { runCommand } from "../../../src/workspace/commands.ts";
import { scratch } from "../../support/scratch.ts";
import { filesContract, machineContract } from "./contract.ts";
import { verdictContract } from "./verdicts.ts";

describe("in memory", () => filesContract(() => Effect.succeed(memoryWorkspace())));

describe("local", () => {
  filesContract(localWorkspace);
  machineContract(localWorkspace, () => []);

  it.effect("gives a server in the background a moment to clean up, even under a test clock", () =>
    Effect.gen(function* () {
      const folder = scratch();
      const server = `(trap 'touch cleaned; exit' TERM; touch ready; sleep 100 & wait) > /dev/null 2>&1 &
until [ -e ready ]; do sleep 0.05; done`;
      yield* Effect.gen(function* () {
        const workspace = yield* localWorkspace({ root: folder.root, env: folder.env });
        yield* runCommand(workspace, server, { background: yield* Effect.scope });
        expect(folder.read("cleaned")).toBeNull();
      }).pipe(Effect.scoped);
      expect(folder.read("cleaned")).toBe("");
    }),
  );
});

describe("from one function", () =>
  filesContract((folder) =>
    Effect.flatMap(localWorkspace(folder), ({ root, exec }) => workspaceFromExec({ root, exec })),
  ));

describe("behind env", () => {
  const open = ({ root, env }) => prefixWorkspace({ prefix: ["env"], root, env });
  const flags = ({ root }) => ["--exec-prefix", "env", "--workspace", root];
  filesContract(open);
  machineContract(open, flags);
  verdictContract(flags);
});
