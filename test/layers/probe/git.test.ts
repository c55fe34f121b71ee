import * as fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { gitProbe } from "../../../layers/probe/git/probe.ts";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { changeMark } from "../../../src/report/format.ts";
import { scratch } from "../../support/scratch.ts";

const withProbe = (folder, use, { cwd = "", ...options } = {}) =>
  Effect.gen(function* () {
    const workspace = yield* localWorkspace({ root: `${folder.root}/${cwd}`, env: folder.env });
    return yield* use(yield* gitProbe(workspace, options));
  }).pipe(Effect.scoped);

/** What the probe sees a shell command change, as `A path`, `M path` and `D path`. */
const seen = (folder, command, options = {}) =>
  withProbe(
    folder,
    Effect.fnUntraced(function* (probe) {
      const before = yield* probe.snapshot;
      folder.sh(command);
      const after = yield* probe.snapshot;
      expect(yield* probe.snapshot).toBe(after);
      const changes = yield* probe.changes(before, after);
      // The way back is not remembered, so git has to agree.
      expect((yield* probe.changes(after, before)).map(({ path }) => path).sort()).toEqual(
        changes.map(({ path }) => path),
      );
      return changes.map((change) => `${changeMark(change)} ${change.path}`);
    }),
    options,
  );

const FILES = { "a.txt": "one\n", "src/b.txt": "two\n", ".gitignore": "*.log\n" };

describe("what a snapshot sees", () => {
  it.live.each([
    [
      "edits, new files and deletions",
      "",
      "echo 1 > a.txt; echo n > n.txt; rm src/b.txt",
      ["M a.txt", "A n.txt", "D src/b.txt"],
    ],
    ["nothing in staging or committing", "echo dirty > a.txt", "git add -A; git commit -qm x", []],
    ["nothing in a touch", "", "touch a.txt", []],
    ["an edit that keeps size and time", "", "cp -p a.txt ../t; echo eno > a.txt; touch -r ../t a.txt", ["M a.txt"]],
    ["an edit hidden by assume-unchanged", "git update-index --assume-unchanged a.txt", "echo x > a.txt", ["M a.txt"]],
    ["an edit hidden by skip-worktree", "git update-index --skip-worktree a.txt", "echo x > a.txt", ["M a.txt"]],
    ["a mode", "", "chmod +x a.txt", ["M a.txt"]],
    [
      "past ignore rules that are new",
      "",
      "echo n.txt >> .gitignore; echo n.txt > .git/info/exclude; touch n.txt",
      ["M .gitignore", "A n.txt"],
    ],
    ["nothing that was ignored at the start", "", ": > .gitignore; touch x.log", ["M .gitignore"]],
    [
      "nested ignore rules",
      "printf '/top\\n!k.log\\nany/\\n' > src/.gitignore",
      "mkdir -p src/x/any; touch src/top src/x/top src/k.log src/x/any/f top",
      ["A src/k.log", "A src/x/top", "A top"],
    ],
    ["settings even if they are ignored", "echo conftest.py >> .gitignore", "touch conftest.py", ["A conftest.py"]],
    ["odd names", "", "touch -- -rf $'a\\nb' 'é \"q\\' '!x'", ["A !x", "A -rf", "A a\nb", 'A é "q\\']],
    ["a file that becomes a folder", "", "rm a.txt; mkdir a.txt; touch a.txt/in", ["D a.txt", "A a.txt/in"]],
    ["a folder that becomes a link", "", "mv src lib; ln -s lib src", ["A lib/b.txt", "A src", "D src/b.txt"]],
    ["a file that becomes a pipe", "", "rm a.txt; mkfifo a.txt", ["D a.txt"]],
    ["into a nested repository", "git init -q sub; echo 1 > sub/f", "echo 2 > sub/f", ["M sub/f"]],
    [
      "into a repository that the agent makes",
      "",
      "git init -q sub; git init -q sub/deep; touch sub/f sub/deep/g",
      ["A sub/deep/g", "A sub/f"],
    ],
    [
      "into a submodule",
      "git init -q ../m; echo 1 > ../m/f; git -C ../m add f; git -C ../m commit -qm m; git -c protocol.file.allow=always submodule -q add ../m m; git commit -qm m",
      "echo 2 > m/f",
      ["M m/f"],
    ],
    ["after rm -rf .git", "", "rm -rf .git; echo x > a.txt", ["M a.txt"]],
    [
      "after a stash and a prune",
      "echo dirty > a.txt",
      "git stash -q; git stash drop -q; git gc -q --prune=now",
      ["M a.txt"],
    ],
    [
      "during a merge conflict",
      "git checkout -qb o; echo o > a.txt; git commit -qam o; git checkout -q -; echo m > a.txt; git commit -qam m; git merge o || :",
      "echo r > a.txt",
      ["M a.txt"],
    ],
    ["with a split index", "git update-index --split-index", "echo x > a.txt", ["M a.txt"]],
    ["with no commit yet", "rm -rf .git; git init -q", "echo x > a.txt", ["M a.txt"]],
    ["with no git", "rm -rf .git", "echo x > a.txt; touch y.log", ["M a.txt"]],
    [
      "with SHA-256 ids",
      "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm s",
      "echo x > a.txt; rm src/b.txt; truncate -s 40M big",
      ["M a.txt", "A big", "D src/b.txt"],
    ],
    [
      "in a clone that borrows its objects",
      "mv .git ../o.git; git clone -q --shared ../o.git ../c; mv ../c/.git .git; git status",
      "echo x > a.txt",
      ["M a.txt"],
    ],
    [
      "in a linked worktree",
      "mkdir ../m; mv .git ../m; rm -rf ./* .gitignore; git -C ../m worktree add -q ../repo",
      "echo x > a.txt",
      ["M a.txt"],
    ],
    ["a large file that grows", "truncate -s 40M big", "truncate -s 41M big", ["M big"]],
    ["nothing in a large file at rest", "truncate -s 40M big", "true", []],
  ])("%s", ([, before, command, expected]) =>
    Effect.gen(function* () {
      const folder = scratch(FILES);
      folder.sh(before);
      expect(yield* seen(folder, command)).toEqual(expected);
    }),
  );

  it.live("not the temporary file of a write, and clears away one that a kill left", () =>
    Effect.gen(function* () {
      const folder = scratch(FILES);
      expect(yield* seen(folder, `touch src/.mouser-$$.tmp .mouser-${process.pid}.tmp`)).toEqual([]);
      expect(folder.sh("git status --porcelain")).toBe(`?? .mouser-${process.pid}.tmp\n`);
    }),
  );

  it.live("not Mouser's own files", () =>
    Effect.gen(function* () {
      const folder = scratch(FILES);
      const ownPaths = ["a.txt", "trace.jsonl"].map((name) => `${folder.root}/${name}`);
      expect(yield* seen(folder, "echo x >> a.txt; echo x > trace.jsonl", { ownPaths })).toEqual([]);
    }),
  );

  it.live("the whole repository from a subfolder", () =>
    Effect.gen(function* () {
      expect(yield* seen(scratch(FILES), "echo x > a.txt", { cwd: "src" })).toEqual(["M a.txt"]);
    }),
  );
});

describe("the store", () => {
  it.live("adds nothing to the repository, and is gone if no record was kept", () =>
    Effect.gen(function* () {
      const folder = scratch(FILES);
      const listing = () => folder.sh("find .git -type f | sort | xargs cksum");
      const before = listing();
      yield* seen(folder, "echo x > a.txt");
      expect(listing()).toBe(before);
      expect(folder.sh('ls "$MOUSE_HOME"/state/*/runs')).toBe("");
      expect(fs.statSync(folder.env.MOUSE_HOME).mode & 0o077).toBe(0);
    }),
  );

  it.live("gives back the very bytes of a file that git converts", () =>
    Effect.gen(function* () {
      const folder = scratch({ ".gitattributes": "*.bat text eol=crlf\n", "run.bat": "a\r\nb\r\n" });
      folder.sh("touch -t 202001010000 run.bat; git add -A");
      yield* withProbe(
        folder,
        Effect.fnUntraced(function* (probe) {
          const before = yield* probe.snapshot;
          folder.sh("rm -rf run.bat .git");
          yield* probe.apply(yield* probe.changes(yield* probe.snapshot, before));
        }),
      );
      expect(folder.read("run.bat")).toBe("a\r\nb\r\n");
    }),
  );
});

describe("a check", () => {
  const run = (command, options = {}) =>
    withProbe(scratch(FILES), (probe) =>
      probe.runCheck(
        { name: "c", command, cwd: "src", source: "policy" },
        { timeoutMs: 30_000, passEnv: [], testNames: true, ...options },
      ),
    );

  it.live("runs in its folder with CI=1, and keeps both streams in order", () =>
    Effect.gen(function* () {
      const result = yield* run("echo $CI; ls >&2; echo end; exit 7");
      expect(result).toMatchObject({ pass: false, exitCode: 7, excerpt: "1\nb.txt\nend" });
    }),
  );

  it.live("leaves Go's passing tests out of its excerpt", () =>
    Effect.gen(function* () {
      const failure = ["--- FAIL: TestB (0.00s)", "    --- FAIL: TestB/two (0.00s)"];
      const lines = ["=== RUN   TestA", "--- PASS: TestA (0.00s)", "    --- PASS: TestA/one (0.00s)", ...failure];
      const { excerpt } = yield* run(`echo '${lines.join("\n")}'; exit 1`);
      expect(excerpt).toBe(failure.join("\n"));
    }),
  );

  it.live("has no exit code after a timeout", () =>
    Effect.gen(function* () {
      expect(yield* run("sleep 30", { timeoutMs: 300 })).toMatchObject({ pass: false, exitCode: null });
    }),
  );

  it.live("keeps only the ends of a flood", () =>
    Effect.gen(function* () {
      const { excerpt } = yield* run("echo first; yes | head -c 20000000; echo last");
      expect(excerpt).toMatch(/^first\n[\s\S]*omitted[\s\S]*last$/);
      expect(excerpt.length).toBeLessThan(5000);
    }),
  );
});
