import { describe } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { prefixWorkspace } from "../../../layers/workspace/prefix/index.ts";
import { sandboxed } from "../../../layers/workspace/sandbox/index.ts";
import { sshd } from "../../support/sshd.ts";
import { filesContract, machineContract } from "./contract.ts";
import { verdictContract } from "./verdicts.ts";

const behind = (prefixFor) => {
  const open = async (folder) => prefixWorkspace({ ...folder, prefix: await prefixFor(folder) });
  const flags = async (folder) => ["--exec-prefix", (await prefixFor(folder)).join(" "), "--workspace", folder.root];
  filesContract(open);
  machineContract(open, flags);
  verdictContract(flags);
};

describe("behind ssh", () => behind(sshd));

describe("on BusyBox", () =>
  behind((folder) => {
    folder.sh("mkdir ../box; for applet in $(busybox --list); do ln -s $(command -v busybox) ../box/$applet; done");
    // Its sleep may be built into its shell, where no test could find it.
    folder.sh("rm ../box/sleep");
    return ["env", `PATH=${folder.base}/box:${folder.env.PATH}`];
  }));

describe("under bubblewrap", () => {
  const open = (folder) => Effect.flatMap(localWorkspace(folder), sandboxed);
  const flags = ({ root }) => ["--sandbox", "--workspace", root];
  filesContract(open);
  machineContract(open, flags, { findsPrograms: false });
  verdictContract(flags);
});

describe("under bubblewrap behind ssh", () =>
  verdictContract(async (folder) => [
    "--sandbox",
    "--exec-prefix",
    (await sshd(folder)).join(" "),
    "--workspace",
    folder.root,
  ]));
