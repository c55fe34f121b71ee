import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

/** The built command. `npm run build` makes it. */
export const BIN = fileURLToPath(new URL("../../dist/mouser.cjs", import.meta.url));

/** Starts the built command in a scratch folder, with that folder's environment and no other. */
export const startMouser = (folder, args, { env = {}, stdin = undefined, cwd = folder.root } = {}) => {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...folder.env, ...env } });
  child.stdin.on("error", () => {}).end(stdin);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, output, ended: once(child, "close").then(([exit]) => ({ exit, ...output })) };
};

export const mouser = (folder, args, options = {}) => startMouser(folder, args, options).ended;
