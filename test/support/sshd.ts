import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { onTestFinished } from "@effect/vitest";
import { freePort } from "./ports.ts";

/** A real sshd on loopback until the test ends, with keys and a home of its own. Returns the words that reach it. */
export const sshd = async (folder) => {
  const at = `${folder.base}/ssh`;
  const port = await freePort();
  folder.write({
    [`${at}/home/.bashrc`]: "echo Welcome; echo Mind the gap >&2\n",
    [`${at}/server`]: `ListenAddress 127.0.0.1:${port}
HostKey ${at}/host
AuthorizedKeysFile ${at}/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
AcceptEnv *_API_KEY
SetEnv HOME=${at}/home "PATH=${folder.env.PATH}"
`,
    [`${at}/client`]: `Host box
HostName 127.0.0.1
Port ${port}
IdentityFile ${at}/user
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile ${at}/known
BatchMode yes
SendEnv *_API_KEY
`,
  });
  folder.sh(`cd ${at}; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
    echo "[127.0.0.1]:${port} $(cat host.pub)" > known`);
  // As root, sshd insists on the folder that its service would have made.
  if (process.getuid() === 0) fs.mkdirSync("/run/sshd", { recursive: true });
  const server = spawn(process.env.SSHD_BIN ?? "/usr/sbin/sshd", ["-D", "-e", "-f", `${at}/server`], { env: {} });
  onTestFinished(() => void server.kill());
  let log = "";
  await new Promise((resolve, reject) => {
    server.on("error", reject).on("exit", () => reject(new Error(log)));
    server.stderr.on("data", (text) => {
      log += text;
      if (log.includes("Server listening")) resolve(undefined);
    });
  });
  return ["ssh", "-F", `${at}/client`, "box"];
};
