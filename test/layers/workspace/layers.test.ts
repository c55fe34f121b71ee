import { describe } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { workspaceFromExec } from "../../../layers/workspace/fromExec.ts";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { memoryWorkspace } from "../../../layers/workspace/memory.ts";
import { prefixWorkspace } from "../../../layers/workspace/prefix/index.ts";
import { filesContract, machineContract } from "./contract.ts";
import { verdictContract } from "./verdicts.ts";

describe("in memory", () => filesContract(() => Effect.succeed(memoryWorkspace())));

describe("local", () => {
  filesContract(localWorkspace);
  machineContract(localWorkspace, () => []);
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
