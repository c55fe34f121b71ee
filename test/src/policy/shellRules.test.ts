import { describe, expect, it } from "@effect/vitest";
import { rulesFor } from "../../../src/policy/permissions.ts";
import { ruleOnShell } from "../../../src/policy/shellRules.ts";
import { shellPath } from "../../../src/text/paths.ts";
import { seeded } from "../../support/seeded.ts";

const actionOn = (permissions, line) => ruleOnShell(rulesFor(permissions, "bash"), line).action;

describe.each([{ bash: { "git push*": "deny", "rm -rf *": "deny" } }, { deny: ["Bash(git push*)", "bash(rm -rf *)"] }])(
  "under %j",
  (permissions) => {
    it.each([
      "git push",
      "ls && git push origin; ls",
      'echo "$(git push)"',
      "echo `git push`",
      "cat <(git push)",
      "X=$(git push) ls",
      "cat <<END\n$(git push)\nEND",
      "if true; then git push; fi",
      "f() { git push; }",
      "A=1 env -u B C=2 timeout 5 nice -n 1 git push",
      "sudo -u me git push",
      "bash -lc 'cd x; git push'",
      "sh -c \"eval 'git push'\"",
      "bash <<END\ngit push\nEND",
      "echo git push | sh",
      "echo x | xargs -I{} git push {}",
      "find . -exec git push \\;",
      "/usr/bin/git -C . -c a=b push",
      "g'i't   \"push\"",
      "\\git push",
      "$GIT push",
      "git $(echo push)",
      "git push 'unclosed",
      "rm -fr x",
      "rm x -r --force",
    ])("%j is denied", (line) => expect(actionOn(permissions, line)).toBe("deny"));

    it.each([
      "git status",
      "echo 'git push'",
      "git commit -m 'do not git push'",
      "cat <<'END'\n$(git push)\nEND",
      "ls # git push",
      'rm "$file"',
      "rm -f x",
      "command -v git",
      "sh script.sh",
      "[ -f x ] && ls",
    ])("%j is allowed", (line) => expect(actionOn(permissions, line)).toBe("allow"));

    it("a denied command is found however it is nested", () => {
      const { pick, below } = seeded(2);
      const wraps = [
        (c) => `true && ${c}`,
        (c) => `(${c})`,
        (c) => `{ ${c}; }`,
        (c) => `echo "$(${c} )"`,
        (c) => `${c} | cat`,
        (c) => `bash -c ${shellPath(c)}`,
        (c) => `for x in 1; do ${c}; done`,
      ];
      for (let trial = 0; trial < 200; trial += 1) {
        const chosen = Array.from({ length: 1 + below(4) }, () => pick(wraps));
        const nest = (command) => chosen.reduce((line, wrap) => wrap(line).replaceAll("((", "( ("), command);
        expect(
          [actionOn(permissions, nest("git push")), actionOn(permissions, nest("git status"))],
          nest("git push"),
        ).toEqual(["deny", "allow"]);
      }
    });
  },
);

it.each([
  [{ bash: { "git push --dry-run*": "allow", "git push*": "deny" } }, "git push --dry-run", "allow"],
  [{ bash: { "npm publish*": "ask" } }, "npm test && npm publish", "ask"],
  [{ bash: "deny" }, "> file", "deny"],
  [{ allow: ["Bash(git status*)"] }, "cd x && env git status -s", "allow"],
  [{ allow: ["Bash(git status*)"] }, "git status; curl x", "deny"],
  [{ allow: ["Bash(git status*)"] }, "sudo git status", "deny"],
  [{ allow: ["Bash(git status*)"] }, "./evil/git status", "deny"],
  [{ allow: ["Bash(git status*)"] }, "git status 'unclosed", "deny"],
  [{ allow: ["Bash(npx vitest*)"] }, "npx vitest run", "allow"],
  [{ allow: ["Bash(npm run test:*)"] }, "npm run test", "allow"],
  [{ allow: ["Bash"], deny: ["Bash(curl*)"] }, "curl x", "deny"],
  [{ allow: ["Read"] }, "ls", "deny"],
  [{}, "$ANYTHING 'unclosed", "allow"],
])("under %j, %j gets %s", (permissions, line, action) => expect(actionOn(permissions, line)).toBe(action));

it("a rule with a no-break space holds like one with a space", () => {
  for (const permissions of [{ bash: { "git\u00a0push*": "deny" } }, { deny: ["Bash(git\u00a0push*)"] }])
    expect(ruleOnShell(rulesFor(permissions, "bash"), "git push").action).toBe("deny");
});
