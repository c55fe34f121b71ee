import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { onTestFinished } from "@effect/vitest";

export const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
};

/** A folder with these files, a home beside it and a clean environment. It is deleted after the test. */
export const scratch = (files = {}, { git = true, name = "repo" } = {}) => {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mouser-test-")));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const root = path.join(base, name);
  const home = path.join(base, "home");
  for (const folder of [root, home]) fs.mkdirSync(folder, { recursive: true });
  const env = {
    ...GIT_IDENTITY,
    PATH: process.env.PATH,
    HOME: home,
    MOUSE_HOME: path.join(home, ".mouse"),
    SCRATCH: base,
    LANG: "C.UTF-8",
    npm_config_update_notifier: "false",
  };
  const write = (more) => {
    for (const [file, content] of Object.entries(more)) {
      fs.mkdirSync(path.dirname(path.resolve(root, file)), { recursive: true });
      fs.writeFileSync(path.resolve(root, file), content);
    }
  };
  const read = (file) =>
    fs.existsSync(path.resolve(root, file)) ? fs.readFileSync(path.resolve(root, file), "utf8") : null;
  const sh = (command) => execFileSync("bash", ["-ec", command], { cwd: root, env, encoding: "utf8", stdio: "pipe" });
  write(files);
  if (git) sh("git init -q && git add -A && git commit -qm start --allow-empty");
  return { base, root, home, env, write, read, sh };
};
