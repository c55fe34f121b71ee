import { describe, expect, it } from "@effect/vitest";
import { mouser, startMouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { audit, bash, branches, changedOn, DONE, HANG, leftovers, policy, scripted, until } from "./fixtures.ts";

const TWELVE = Array.from({ length: 12 }, (_, index) => `file-${index + 1}`);
const nameIn = (prompt) => /file-\d+/.exec(prompt)[0];
const write = (prompt) => bash(`echo made > ${nameIn(prompt)}`);

describe("parallel --isolate", { timeout: 180_000 }, () => {
  it("keeps 12 tasks, run 6 at a time, on 12 branches and leaves the workspace alone", async () => {
    const repo = scratch(policy("ls file-*"));
    const { env } = await scripted((prompt) => [write(prompt), DONE]);
    const { exit, stdout, stderr } = await mouser(repo, ["parallel", "--isolate", "-j", "6", ...TWELVE], { env });
    expect(exit, stderr).toBe(0);
    expect(branches(repo).map((branch) => changedOn(repo, branch).join())).toEqual(expect.arrayContaining(TWELVE));
    expect(branches(repo)).toHaveLength(12);
    expect(stdout).toContain("12 of 12 tasks succeeded");
    expect(stderr).toContain("[parallel-12] satisfied");
    expect(repo.sh("git status --porcelain") + leftovers(repo)).toBe("");
    expect((await mouser(repo, ["session", "list"])).stdout.match(/completed/g)).toHaveLength(12);
  });

  it("keeps finished and unfinished work after a SIGINT halfway", async () => {
    const repo = scratch(policy("ls file-*"));
    let waiting = 0;
    const wait = () => waiting++ >= 0 && HANG;
    const { env } = await scripted((prompt) => [write(prompt), TWELVE.indexOf(nameIn(prompt)) < 4 ? DONE : wait]);
    const args = ["parallel", "--isolate", "-j", "6", "--format", "json", ...TWELVE];
    const { child, ended } = startMouser(repo, args, { env });
    await until(() => waiting === 6);
    child.kill("SIGINT");
    const { exit, stdout } = await ended;
    expect(exit).toBe(130);
    const { tasks } = JSON.parse(stdout);
    expect(tasks.map(({ outcome }) => outcome)).toEqual([...Array(4).fill("satisfied"), ...Array(8).fill("aborted")]);
    for (const { task, branch } of tasks.slice(0, 10)) expect(repo.sh(`git show ${branch}:${task}`)).toBe("made\n");
    expect(branches(repo)).toHaveLength(10);
    expect(leftovers(repo)).toBe("");
  });

  it("recovers the work of a killed command, and not that of a live one", async () => {
    const repo = scratch(policy("ls file-*"));
    const { env, requests } = await scripted((prompt) => [write(prompt), prompt.includes("file-1") ? HANG : DONE]);
    const first = startMouser(repo, ["parallel", "--isolate", "file-1"], { env });
    await until(() => requests.length === 2);
    await mouser(repo, ["parallel", "--isolate", "file-2"], { env });
    expect(branches(repo)).toHaveLength(1);
    first.child.kill("SIGKILL");
    await first.ended;
    const { stderr } = await mouser(repo, ["parallel", "--isolate", "file-3"], { env });
    expect(stderr).toContain("Recovered from an earlier command: file-1");
    expect(
      branches(repo)
        .flatMap((branch) => changedOn(repo, branch))
        .sort(),
    ).toEqual(["file-1", "file-2", "file-3"]);
    expect(leftovers(repo)).toBe("");
  });

  it("keeps work that is blocked or fails, and exits by the gravest", async () => {
    const repo = scratch(policy("ls file-*"));
    const ends = { "file-1": DONE, "file-2": { text: audit("blocked", "no key") }, "file-3": { status: 401 } };
    const { env } = await scripted((prompt) => [write(prompt), ends[nameIn(prompt)]]);
    expect((await mouser(repo, ["parallel", "-m", "run", "file-1", "file-2"], { env })).exit).toBe(4);
    expect((await mouser(repo, ["parallel", "-m", "run", "file-3"], { env })).exit).toBe(1);
    const log = repo.sh("git log --branches='mouser/*' --format=%B --name-only");
    expect(log).toMatch(/Outcome: blocked: .*no key\s+file-2/);
    expect(log).toMatch(/Outcome: error: .*\s+file-3/);
  });

  it("starts from a dirty tree, and commits the task's work apart from the user's", async () => {
    const repo = scratch({ ...policy("grep -q mine a && test -f new -a ! -f gone && ls file-*"), a: "old", gone: "" });
    repo.sh("echo mine > a; echo new > new; rm gone; echo staged > staged; git add staged");
    const status = repo.sh("git status --porcelain");
    const { env } = await scripted((prompt) => [write(prompt), DONE]);
    expect((await mouser(repo, ["parallel", "--isolate", "file-1"], { env })).exit).toBe(0);
    const [branch] = branches(repo);
    expect(changedOn(repo, branch)).toEqual(["file-1"]);
    expect(changedOn(repo, `${branch}~`)).toEqual(["a", "gone", "new", "staged"]);
    expect(repo.sh("git status --porcelain")).toBe(status);
  });

  it("uses ignored files, the policy and .env, and commits none of them", async () => {
    const repo = scratch({ ".gitignore": "node_modules/\nvendor/\n.mouse/\ntoken.txt\n" });
    const { env, url } = await scripted(() => [
      bash(": > .gitignore; echo more >> token.txt; echo A=1 > .env.local; touch file-1; git add -A; git commit -qm x"),
      DONE,
    ]);
    repo.write({
      ...policy(`node -e 'require("dep")' && test -f vendor/lib && ls file-* && date > by-check`),
      ".env": `MERIS_BASE_URL=${url}\nOPENAI_API_KEY=${env.OPENAI_API_KEY}\nMOUSE_MODEL=scripted\n`,
      "token.txt": "secret",
      "node_modules/dep/index.js": "",
      "vendor/lib": "",
    });
    const { exit, stdout } = await mouser(repo, ["parallel", "--isolate", "--format", "json", "file-1"]);
    const [{ branch, patch, reason }] = JSON.parse(stdout).tasks;
    expect([exit, reason]).toEqual([0, expect.stringContaining("every check passes")]);
    expect(repo.sh(`git log --format= --name-only ${branch} | sort -u`)).toBe(".gitignore\nfile-1\n");
    expect(repo.read(patch)).toContain("+A=1");
    expect(repo.read("token.txt")).toBe("secret");
  });

  it("commits through the repository's filters", async () => {
    const repo = scratch({ ".gitattributes": "*.key filter=hide\n", ...policy("ls file-*") });
    repo.sh("git config filter.hide.clean 'tr a-z b-za'; echo abc > mine.key");
    const { env } = await scripted(() => [bash("cp mine.key file-1.key"), DONE]);
    await mouser(repo, ["parallel", "--isolate", "file-1"], { env });
    const [branch] = branches(repo);
    expect(repo.sh(`git cat-file blob ${branch}:mine.key; git cat-file blob ${branch}:file-1.key`)).toBe("bcd\nbcd\n");
  });

  it("works from a subfolder of a repository with no commit and no identity", async () => {
    const repo = scratch({ "app/a": "" }, { git: false });
    repo.sh("git init -q && git config user.useConfigOnly true");
    const { env } = await scripted((prompt) => [write(prompt), DONE]);
    const nobody = Object.fromEntries(Object.keys(repo.env).flatMap((name) => (/^GIT/.test(name) ? [[name]] : [])));
    const { exit } = await mouser(repo, ["parallel", "--isolate", "-C", "app", "file-1"], {
      env: { ...env, ...nobody },
    });
    expect(exit).toBe(0);
    expect(changedOn(repo, branches(repo)[0])).toEqual(["app/file-1"]);
  });

  it("points a task and a check that name the repository's full path at the copy", async () => {
    const repo = scratch();
    repo.write(policy(`test -f ${repo.root}/file-1`));
    const { env } = await scripted((prompt) => [bash(prompt.split("\n")[0]), DONE]);
    const { exit } = await mouser(repo, ["parallel", "--isolate", `touch ${repo.root}/file-1`], { env });
    expect([exit, repo.read("file-1"), changedOn(repo, branches(repo)[0])]).toEqual([0, null, ["file-1"]]);
  });
});

describe("parallel", () => {
  it("answers the questions of a file as it is really saved", async () => {
    const repo = scratch({ "tasks.txt": "\ufeff# notes\r\n\r\n  file-1  \r\nfile-2\r\n" });
    const { env } = await scripted((prompt) => [{ text: `about \x1b[2J${nameIn(prompt)}` }]);
    const { exit, stdout } = await mouser(repo, ["parallel", "file-3", "-f", "tasks.txt"], { env });
    expect(exit).toBe(0);
    expect(stdout.match(/about .*/g)).toEqual(["about file-3", "about file-1", "about file-2"]);
  });

  it.each([
    [[], "no task was given"],
    [["a", " "], "task 2 is empty"],
    [["-f", "absent"], "absent"],
    [["--isolate", "a"], "not in a git repository"],
    [["-j", "0", "a"], "1 or more"],
  ])("refuses %j", async (args, cause) => {
    const { env, requests } = await scripted(() => [DONE]);
    const { exit, stderr } = await mouser(scratch({}, { git: false }), ["parallel", ...args], { env });
    expect([exit, stderr, requests]).toEqual([2, expect.stringContaining(cause), []]);
  });
});
