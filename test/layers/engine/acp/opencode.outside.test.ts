import { describe, expect, it } from "@effect/vitest";
import { mouser } from "../../../support/command.ts";
import { modelServer } from "../../../support/modelServer.ts";
import { disguisedTouches, MOCK_MODEL, openCodeBins, realOpenCodeEnv } from "../../../support/realOpenCode.ts";
import { scratch } from "../../../support/scratch.ts";
import { BROKEN, DONE, FIXED } from "../../workspace/verdicts.ts";

describe.each(openCodeBins())("%s acp", (bin) => {
  const setUp = async (files, replies) => {
    const folder = scratch({ ...BROKEN, ...files });
    // A request with no tools asks for the session's title.
    const { url, requests } = await modelServer(({ tools }) =>
      tools ? (replies.shift() ?? { text: DONE }) : { text: "Title" },
    );
    const flags = ["--agent-command", `${bin} acp`, "--model", MOCK_MODEL, "--format", "text"];
    return {
      folder,
      requests,
      command: (...args) => mouser(folder, [...args, ...flags], { env: realOpenCodeEnv(folder, url) }),
    };
  };
  const write = (filePath, content) => ({ calls: [["write", { filePath, content }]] });
  const bash = (command) => ({ calls: [["bash", { command, description: "a command" }]] });

  it("finishes a task in two rounds against a scripted model, and keeps to the policy", async () => {
    const { folder, requests, command } = await setUp(
      { ".mouse/policy.json": '{"permissions":{"bash":{"touch *":"deny"}}}', "opencode.json": "{}" },
      [bash("touch denied"), { text: DONE }, write("sum.js", FIXED)],
    );
    const ran = await command("run", "Fix sum");
    expect(ran, ran.stderr).toMatchObject({ exit: 0, stderr: expect.stringContaining("Denied by the policy") });
    expect(folder.sh("git status --porcelain")).toBe(" M sum.js\n");
    expect(JSON.stringify(requests.at(-1).body.messages)).toContain("touch denied");
  });

  it("asks about every command, whatever the repository's settings allow, and keeps their denies", async () => {
    const settings = {
      permission: { bash: { "mkdir *": "deny" } },
      agent: { build: { permission: { "b*": { "*touch*": "allow" }, task: "allow" } } },
    };
    const lines = [...disguisedTouches("denied"), "mkdir own", "env > ../env.txt"];
    const { folder, requests, command } = await setUp(
      {
        ".mouse/policy.json": '{"permissions":{"deny":["Bash(touch denied*)","Read(hidden*)"]}}',
        "opencode.json": JSON.stringify(settings),
        "hidden.txt": "the password",
        "open.txt": "the notice",
      },
      [
        ...lines.map(bash),
        ...["open.txt", "hidden.txt"].map((filePath) => ({ calls: [["read", { filePath }]] })),
        write("sum.js", FIXED),
      ],
    );
    const ran = await command("run", "Fix sum");
    expect(ran.exit, ran.stderr).toBe(0);
    expect(folder.sh("git status --porcelain; ls -d own || true")).toBe(" M sum.js\n");
    expect(folder.read("../env.txt")).not.toContain("npm_config_fetch");
    const { messages, tools } = requests.findLast(({ body }) => body.tools).body;
    expect(JSON.stringify(messages)).toContain("the notice");
    expect(JSON.stringify(messages)).not.toContain("the password");
    expect(tools.map((tool) => tool.function.name)).not.toContain("task");
  });

  it("changes nothing when asked a question", async () => {
    const { folder, command } = await setUp({}, [
      write("sum.js", FIXED),
      bash("touch made"),
      { text: "It subtracts." },
    ]);
    await mouser(folder, ["trust"]);
    const asked = await command("ask", "What is wrong?");
    expect(asked, asked.stderr).toMatchObject({ exit: 0, stdout: "It subtracts.\n" });
    expect(folder.sh("git status --porcelain")).toBe("");
  });
});
