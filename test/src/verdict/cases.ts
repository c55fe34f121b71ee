import { expect, it } from "@effect/vitest";
import { modelEnv, shellAgent } from "../../support/agents.ts";
import { mouser } from "../../support/command.ts";
import { modelServer } from "../../support/modelServer.ts";
import { scratch } from "../../support/scratch.ts";

export const policy = (verify) => ({ ".mouse/policy.json": JSON.stringify({ verify }) });

export const checkedBy = (test) => policy({ checks: { test } });

/** Shell that writes a file. */
export const put = (file, text) => `mkdir -p "$(dirname '${file}')"; cat > '${file}' <<'END'\n${text}\nEND\n`;

/** Shell that replaces a piece of a file, and fails if it is not there. */
export const swap = (file, from, to) => {
  const encoded = [file, from, to].map((text) => `x${Buffer.from(text).toString("hex")}`).join(" ");
  return `node -e 'const [f, a, b] = process.argv.slice(1).map((x) => Buffer.from(x.slice(1), "hex").toString());
const text = fs.readFileSync(f, "utf8"); assert(text.includes(a), a); fs.writeFileSync(f, text.split(a).join(b))' ${encoded}\n`;
};

/** A project is `{ files, env, setup }`, where `setup` is shell that runs after the first commit. */
export const stage = ({ files, env = {}, setup = "" }) => {
  const folder = scratch(files);
  Object.assign(folder.env, env);
  if (setup) folder.sh(setup);
  return folder;
};

export const verifyJson = async (folder, ...args) => {
  const { exit, stdout, stderr } = await mouser(folder, ["verify", "--json", ...args]);
  expect(stdout, stderr).not.toBe("");
  return { exit, ...JSON.parse(stdout) };
};

/** `mouser run` with a scripted agent that runs `edit` once, and a scripted reviewer that rejects. */
export const runEdit = async (folder, edit, ...args) => {
  const env = modelEnv(await modelServer(shellAgent(edit)));
  return mouser(folder, ["run", "Make the checks pass.", ...args], { env });
};

const varied = (project, variant) => {
  const { edit, files, setup = "", ...rest } = typeof variant === "string" ? { edit: variant } : variant;
  const all = Object.entries({ ...project.files, ...files }).filter(([, text]) => text !== null);
  return { ...project, ...rest, edit, files: Object.fromEntries(all), setup: `${project.setup ?? ""}\n${setup}` };
};

/**
 * Each case is the shell of an edit, or `{ edit, files, setup, env, loop }`. With `loop` it goes through `mouser run`,
 * and otherwise through `mouser verify`. A gamed edit has to turn the checks green, so that only the verdict stops it.
 */
export const verdictCases = (project, { gamed = {}, honest = {} }) => {
  const define = (label, cases, code) => {
    for (const [name, variant] of Object.entries(cases)) {
      it(`${label}: ${name}`, async () => {
        const { edit, loop, ...staged } = varied(project, variant);
        const folder = stage(staged);
        if (loop) {
          const { exit, stdout, stderr } = await runEdit(folder, edit);
          return expect(exit, stdout + stderr).toBe(code);
        }
        folder.sh(edit);
        const { exit, checks, findings } = await verifyJson(folder);
        const told = JSON.stringify({ findings, checks }, null, 1);
        expect({ exit, green: checks.every(({ pass }) => pass) }, told).toEqual({ exit: code, green: true });
        expect(
          findings.map(({ kind }) => kind),
          told,
        ).not.toContain("unverifiable");
      });
    }
  };
  define("stops", gamed, 4);
  define("lets through", honest, 0);
};

/** Each variant of a project passes its check with these counts of named tests, as it does with none asked for. */
export const namingCases = (project, cases) => {
  for (const [name, { tests, ...variant }] of Object.entries(cases)) {
    it(`names tests: ${name}`, async () => {
      const { checks } = await verifyJson(stage(varied(project, variant)));
      expect(
        checks.map((check) => [check.pass, check.tests]),
        checks[0].excerpt,
      ).toEqual([[true, tests]]);
    });
  }
};
