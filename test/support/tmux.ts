import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { onTestFinished } from "@effect/vitest";
import { vi } from "vitest";
import { BIN } from "./command.ts";
import { isAlive } from "./processes.ts";

/** A shell in a tmux server of its own, where `mouser` is the built command. It ends with the test. */
export const tmuxShell = (folder, { env = {}, columns = 80, rows = 24 } = {}) => {
  const name = path.basename(folder.base);
  const tmux = (args, input = undefined) =>
    execFileSync("tmux", ["-L", name, "-f", "/dev/null", "-u", ...args], {
      cwd: folder.root,
      env: {
        ...folder.env,
        ...env,
        PS1: "$ ",
        HISTFILE: "/dev/null",
        PATH: `${folder.base}/bin:${folder.env.PATH}`,
        TMUX_TMPDIR: folder.base,
      },
      encoding: "utf8",
      input,
    });
  // The file holds the id of the latest `mouser`, so that a test can signal it.
  folder.write({ "../bin/mouser": `#!/bin/sh\necho $$ >"$SCRATCH/pid"\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  folder.sh("chmod +x ../bin/mouser");
  tmux([
    "new-session",
    "-d",
    "-x",
    `${columns}`,
    "-y",
    `${rows}`,
    "bash",
    "--norc",
    ";",
    "set",
    "-g",
    "exit-empty",
    "off",
  ]);
  const pid = () => Number(folder.read("../pid"));
  onTestFinished(async () => {
    tmux(["kill-server"]);
    // It saves its run as it ends, which must be over before the folder is deleted.
    await vi.waitUntil(() => !isAlive(pid()), { timeout: 30_000 });
  });

  const screen = (...flags) => tmux(["capture-pane", "-p", ...flags]);
  const press = (...keys) => void tmux(["send-keys", ...keys]);
  return {
    tmux,
    screen,
    press,
    pid,
    format: (template) => tmux(["display-message", "-p", template]).trim(),
    enter: (text) => {
      press("-l", text);
      press("Enter");
    },
    paste: (text) => void tmux(["load-buffer", "-", ";", "paste-buffer", "-p"], text),
    /** Waits until the screen shows this, and returns the screen. */
    sees: (pattern) =>
      vi.waitFor(
        () => {
          const shown = screen();
          if (typeof pattern === "string" ? shown.includes(pattern) : pattern.test(shown)) return shown;
          throw new Error(`${pattern} is not on the screen:\n${shown}`);
        },
        { timeout: 30_000 },
      ),
  };
};
