import { spawnSync } from "node:child_process";
import { expect, it } from "@effect/vitest";
import { isBranchName, repositoryProblem } from "../../../src/cluster/address.ts";
import { withoutCredentials } from "../../../src/secrets.ts";
import { seeded } from "../../support/seeded.ts";

it.each([
  "https://example.com/team/app.git",
  "ssh://git@example.com:2222/app.git",
  "git@example.com:team/app.git",
  "example.com:app",
  "file:///srv/my app.git",
  "/srv/a:b/$(app).git",
  "../app",
])("takes %s for a repository", (repo) => expect(repositoryProblem(repo)).toBeUndefined());

it.each([
  ["https://user:t0ken@example.com/app.git", "credentials"],
  ["HTTPS://t0ken@example.com/app.git", "credentials"],
  ["https://example.com/app.git?private_token=t0ken", "credentials"],
  ["ssh://git:t0ken@example.com/app.git", "credentials"],
  ["git:t0ken@example.com:app.git", "credentials"],
  ["https://user:t0ken/more@example.com/app.git", "valid URL"],
  ["https://user:1234/t0ken@example.com/app.git", "credentials"],
  ["--upload-pack=t0ken", "dash"],
  ["ssh://-oProxyCommand=t0ken/app", "dash"],
  ["ext::sh -c t0ken", "remote helpers"],
  ["t0ken://example.com/app", "scheme"],
  ["/srv/app\nt0ken", "control character"],
])("refuses %j without repeating it", (repo, cause) => {
  expect(repositoryProblem(repo)).toContain(cause);
  expect(repositoryProblem(repo)).not.toContain("t0ken");
});

it("takes the same names for branches as git does", () => {
  const { text } = seeded(7);
  const pieces = ["a", "b1", "é", "a", "/", ".", "-", ".lock", "@", "{", " ", "~", ":", "*", "\\", "$", ";", "HEAD"];
  for (let round = 0; round < 150; round += 1) {
    const name = `${text(pieces, 4)}`;
    const valid = spawnSync("git", ["check-ref-format", `refs/heads/${name}`]).status === 0;
    expect(isBranchName(name), name).toBe(valid && !/^-|^HEAD$|^@$/.test(name));
  }
});

it("takes credentials out of git's messages", () => {
  expect(withoutCredentials("unable to access 'https://me:p@ss@example.com/a@b'")).toBe(
    "unable to access 'https://example.com/a@b'",
  );
});
