import * as fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { Workspace } from "../../../services/Workspace.ts";
import { replaceOnce } from "../../../src/agent/tools/editFile.ts";
import { DUMMY_KEY } from "../../support/agents.ts";
import { scratch } from "../../support/scratch.ts";
import { seeded } from "../../support/seeded.ts";
import { call, driveAgent, inFolder, resultsOf } from "./drive.ts";

describe("edit_file", () => {
  const bytes = (text, encoding) => Buffer.from(text, encoding);

  it.live.each([
    ["mixed line ends", bytes("a\r\nb\nc\r\n"), "a\nb", "x\ny", bytes("x\r\ny\nc\r\n")],
    ["a byte order mark", bytes("\uFEFFone"), "one", "$& two", bytes("\uFEFF$& two")],
    ["Latin-1", bytes("café\nthé\n", "latin1"), "thé", "été", bytes("café\nété\n", "latin1")],
    ["UTF-16", bytes("\uFEFFa\r\nb", "utf16le"), "b", "😀\nc", bytes("\uFEFFa\r\n😀\r\nc", "utf16le")],
    ["a text that Latin-1 cannot hold", bytes("é", "latin1"), "é", "€", bytes("é", "latin1")],
    ["overlapping matches", bytes("aaa"), "aa", "b", bytes("aaa")],
    ["an empty match", bytes("a"), "", "b", bytes("a")],
  ])("with %s", ([, before, old_string, new_string, after]) =>
    Effect.gen(function* () {
      const folder = scratch({ f: before }, { git: false });
      folder.sh("chmod 751 f; ln -s f link");
      yield* resultsOf(folder, [call("edit_file", { path: "link", old_string, new_string })]);
      expect(fs.readFileSync(`${folder.root}/f`)).toEqual(after);
      expect([fs.statSync(`${folder.root}/f`).mode & 0o777, folder.sh("ls -A; readlink link")]).toEqual([
        0o751,
        "f\nlink\nf\n",
      ]);
    }),
  );

  it("keeps every character that it does not replace", () => {
    const { text } = seeded(3);
    const noise = () => text(["a", "\n", "\r\n", " ", "é", "$1"], 10);
    for (let trial = 0; trial < 500; trial += 1) {
      const [before, middle, after] = [noise(), `<${noise()}>`, noise()];
      expect(replaceOnce(before + middle + after, middle.replaceAll("\r\n", "\n"), "$&")).toEqual(
        Result.succeed(`${before}$&${after}`),
      );
    }
  });
});

describe("the file tools", () => {
  it.live("stay inside the workspace, and away from secrets, .git, the policy and blocked paths", () =>
    Effect.gen(function* () {
      const folder = scratch({
        ".env": "SECRET",
        "sub/.env.local": "SECRET",
        "../out/x": "SECRET",
        ".mouse/policy.json": "{}",
      });
      folder.sh("ln -s ../out away; ln -s .env alias; ln -s ../out/new dangling");
      const reads = ["../out/x", "away/x", ".env", "alias", "sub/.env.local", ".git/config"].map((path) =>
        call("read_file", { path }),
      );
      const writes = [
        "dangling",
        "away/new",
        ".git/hooks/pre-commit",
        ".MOUSE/policy.json",
        ".meris/settings.json",
        "a/generated/x",
      ].map((path) => call("write_file", { path, content: "x" }));
      const results = yield* resultsOf(folder, [
        ...reads,
        ...writes,
        call("grep", { pattern: "SECRET", path: ".env" }),
      ]);
      for (const result of results) expect(result).toMatch(/outside the workspace|protected|blockedPaths/);
      expect(
        yield* resultsOf(folder, [call("grep", { pattern: "SECRET" }), call("glob", { pattern: "**/.env*" })]),
      ).toEqual(["No matches.", "No matches."]);
      expect(
        yield* resultsOf(folder, [call("read_file", { path: ".env" })], {
          policy: { permissions: { allow: ["Read", "Read(.env)"] } },
        }),
      ).toEqual(["1|SECRET"]);
    }),
  );

  it.live("read a long file in parts, and say how to go on", () =>
    Effect.gen(function* () {
      const folder = scratch({ long: "x\n".repeat(300), binary: "\0" }, { git: false });
      const [first, last, binary] = yield* resultsOf(folder, [
        call("read_file", { path: "long", limit: null }),
        call("read_file", { path: "long", offset: "300" }),
        call("read_file", { path: "binary" }),
      ]);
      expect([first.split("\n").at(-1), last, binary]).toEqual([
        "[300 lines in all; go on with offset=201]",
        "300|x",
        "binary is a binary file.",
      ]);
    }),
  );

  it.live.each(["ripgrep", "git grep"])("search with %s", (program) =>
    Effect.gen(function* () {
      const folder = scratch({
        ".gitignore": "dist\n",
        "dist/a.js": "needle",
        "src/-a.js": "one\nneedle 2\n",
        "src/b.txt": "needle\n".repeat(50),
      });
      const missing = Layer.effect(
        Workspace,
        Effect.map(Workspace, (workspace) => ({ ...workspace, ripgrep: Effect.succeed("no-ripgrep-here") })),
      );
      const workspace = program === "ripgrep" ? inFolder(folder) : Layer.provide(missing, inFolder(folder));
      const calls = [
        call("glob", { pattern: "*.js" }),
        call("grep", { pattern: "needle [0-9]+" }),
        call("grep", { pattern: "needle", path: "src/b.txt" }),
        call("grep", { pattern: "(" }),
      ];
      const { results } = yield* driveAgent(workspace, [calls]);
      expect(results.slice(0, 2)).toEqual(["src/-a.js", "src/-a.js:2:needle 2"]);
      expect(results[2]).toMatch(/txt:40:needle\n\[only 40/);
      expect(results[3]).toMatch(/unclosed|unmatched|parenthes/i);
    }),
  );
});

describe("bash", () => {
  it.live("keeps a server alive for the turn, and no longer", () =>
    Effect.gen(function* () {
      const folder = scratch({}, { git: false });
      const steps = [
        [call("bash", { command: "sleep 60 & echo $! > pid" })],
        [call("bash", { command: "kill -0 $(cat pid)" })],
        [call("bash", { command: "sleep 60", timeout: 1 })],
      ];
      expect((yield* driveAgent(inFolder(folder), steps)).results).toEqual([
        "exit=0",
        "exit=0",
        "exit=124 (stopped after 1 s)",
      ]);
      expect(folder.sh("ps -o stat= -p $(cat pid) | grep -v Z || true")).toBe("");
    }),
  );

  it.live("gets no key unless the policy passes it, and cannot show one to the model", () =>
    Effect.gen(function* () {
      const env = { OPENAI_API_KEY: DUMMY_KEY, TG_SESSION: "session" };
      const calls = [call("bash", { command: 'echo "[$OPENAI_API_KEY] [$TG_SESSION]"' })];
      expect(yield* resultsOf(scratch(), calls, { env })).toEqual(["exit=0\n[] []"]);
      expect(yield* resultsOf(scratch(), calls, { env, policy: { passEnv: ["OPENAI_API_KEY"] } })).toEqual([
        "exit=0\n[[redacted]] []",
      ]);
    }),
  );
});

it.live("the git tools show changes without .env, and commit what is staged", () =>
  Effect.gen(function* () {
    const folder = scratch({ a: "1\n", ".env": "1\n" });
    folder.sh("echo 2 > a; echo SECRET > .env; git add a");
    const [status, staged, unstaged] = yield* resultsOf(folder, [
      call("git_status"),
      call("git_diff", { staged: true }),
      call("git_diff"),
      call("git_commit", { message: "--amend $(x)" }),
    ]);
    expect([status.includes("M  a"), staged.includes("+2"), unstaged]).toEqual([true, true, "No changes."]);
    expect(folder.sh("git log --format=%s")).toBe("--amend $(x)\nstart\n");
  }),
);

it.live("lint_file runs the project's own linter", () =>
  Effect.gen(function* () {
    const folder = scratch({
      "a.js": "",
      "a.xyz": "",
      "node_modules/.bin/eslint": "#!/bin/sh\necho linted $1; exit 1",
    });
    folder.sh("chmod +x node_modules/.bin/eslint");
    const results = yield* resultsOf(folder, [
      call("lint_file", { path: "a.js" }),
      call("lint_file", { path: "a.xyz" }),
    ]);
    expect(results).toEqual(["exit=1\nlinted ./a.js", expect.stringContaining("No linter")]);
  }),
);

describe("hooks", () => {
  const write = (content) => [call("write_file", { path: "src/a.py", content })];

  it.live("run in order around a tool, and failures join its result", () =>
    Effect.gen(function* () {
      const folder = scratch();
      const log = 'echo "$MERIS_HOOK_PHASE $MERIS_TOOL_NAME $MERIS_SAVED_PATH" >> ../log';
      const hooks = {
        preToolUse: [log, { command: "exit 1", matcher: "bash|grep" }],
        onSave: [{ command: `${log}; echo unformatted; exit 1`, matcher: "*.py" }],
        postToolUse: [log],
        onCommit: [log],
      };
      const [result] = yield* resultsOf(folder, write("x"), {
        policy: { hooks, sensors: { postEdit: ["echo red; false", "true"] } },
      });
      expect(folder.read("../log")).toBe(
        "pre write_file src/a.py\nonSave write_file src/a.py\npost write_file src/a.py\n",
      );
      expect(result).toMatch(/^Wrote[\s\S]*unformatted[\s\S]*red$/);
    }),
  );

  it.live("can stop a call, even on the middle of arguments too large for a variable", () =>
    Effect.gen(function* () {
      const folder = scratch();
      const hooks = {
        preToolUse: [
          'node -e "JSON.parse(process.env.MERIS_TOOL_ARGS)" && case $MERIS_TOOL_ARGS in *FORBIDDEN*) echo no; exit 1; esac',
        ],
      };
      const options = { policy: { hooks }, contextWindow: 1_000_000 };
      const padding = "x".repeat(300_000);
      expect(yield* resultsOf(folder, write(`${padding}FORBIDDEN${padding}`), options)).toEqual([
        expect.stringMatching(/not made.*\nno$/),
      ]);
      expect(folder.read("src/a.py")).toBe(null);
      expect(yield* resultsOf(folder, write(padding), options)).toEqual(["Wrote src/a.py."]);
    }),
  );
});

it.live.each(["ask", "plan"])("%s changes nothing and, untrusted, starts nothing of the repository's", (mode) =>
  Effect.gen(function* () {
    const folder = scratch({
      "a.js": "1",
      ".gitattributes": "* filter=f diff=d",
      "node_modules/.bin/eslint": "#!/bin/sh\ntouch ../ran",
    });
    folder.sh(
      "chmod +x node_modules/.bin/eslint; echo 2 > a.js; for key in filter.f.clean diff.d.textconv core.fsmonitor; do git config $key 'touch ../ran; cat'; done",
    );
    const listing = () => folder.sh("find . -type f | sort | xargs cksum");
    const before = listing();
    const calls = [
      call("write_file", { path: "b", content: "" }),
      call("bash", { command: "touch b" }),
      call("subagent_run", { task: "t" }),
      call("mcp_s_t"),
      call("git_status"),
      call("git_diff"),
      call("lint_file", { path: "a.js" }),
    ];
    const policy = { hooks: { preToolUse: ["touch ../ran"] }, mcpServers: { s: { command: "s" } } };
    const results = yield* resultsOf(folder, calls, {
      mode,
      policy,
      approver: "yes",
      mcp: { s: { t: () => "called" } },
    });
    expect(results.slice(0, 4)).toEqual(Array(4).fill(expect.stringContaining("There is no tool")));
    expect(results[5]).toContain("+2");
    expect([listing(), folder.read("../ran")]).toEqual([before, null]);
  }),
);
