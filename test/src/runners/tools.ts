import { execFileSync } from "node:child_process";
import * as os from "node:os";
import * as path from "node:path";

const required = (name, what) => {
  if (!process.env[name]) throw new Error(`Set ${name} to ${what}.`);
  return process.env[name];
};

/** Shell that gives a project Jest, Mocha and Vitest as ignored dependencies. */
export const linkJsRunners = () =>
  `mkdir -p node_modules; ln -s '${required("JS_RUNNERS", "a folder in which jest, mocha and vitest are installed")}'/node_modules/{*,.bin} node_modules`;

/** A PATH that starts with the oldest or the newest Node that Mouser supports. */
export const pathWithNode = (major) =>
  `${required(`NODE${major}_BIN`, `the bin folder of Node ${major}`)}:${process.env.PATH}`;

/** Tests have a home of their own, so version managers are told where theirs is, and nothing may be downloaded. */
export const TOOLCHAINS = {
  PYENV_ROOT: process.env.PYENV_ROOT ?? path.join(os.homedir(), ".pyenv"),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), ".rustup"),
  CARGO_NET_OFFLINE: "true",
  GOCACHE: path.join(os.tmpdir(), "mouser-test-go-cache"),
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
};

/** A PATH that starts with Python itself, as a version manager's shim is slow. */
export const pathWithPython = () =>
  `${path.dirname(execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }))}:${process.env.PATH}`;
