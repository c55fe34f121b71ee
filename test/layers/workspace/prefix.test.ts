import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { execFiles } from "../../../layers/workspace/execFiles.ts";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { prefixWorkspace } from "../../../layers/workspace/prefix/index.ts";
import { makeSignalReader } from "../../../layers/workspace/prefix/signals.ts";
import { mouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { KEY, opened, sh } from "./contract.ts";
import { scriptedAgent } from "./verdicts.ts";

describe("signals", () => {
  it("are found wherever the stream is cut", () => {
    const stream = Buffer.from("a\x1e\x1etok\x1etoken one\n\x1eother x\n\x1etoken \n\x1etoken two words\nz");
    for (let first = 0; first <= stream.length; first++) {
      for (let second = first; second <= stream.length; second++) {
        const parts = [stream.subarray(0, first), stream.subarray(first, second), stream.subarray(second)].flatMap(
          makeSignalReader("token"),
        );
        expect(parts.map((part) => (typeof part === "string" ? `<${part}>` : part)).join("")).toBe(
          "a\x1e\x1etok<one>\x1eother x\n<><two words>z",
        );
      }
    }
  });
});

describe("a prefix", () => {
  const behind = async (script) => {
    const folder = scratch({ "../via": script }, { git: false });
    folder.env.OPENAI_API_KEY = KEY;
    return { folder, workspace: await opened(prefixWorkspace({ ...folder, prefix: `sh '${folder.base}/via'` })) };
  };

  it("may parse its words again and print a banner, and is started only a few times", async () => {
    const { folder, workspace } = await behind(
      'echo hello; echo hello >&2; echo >> "$SCRATCH/starts"; exec sh -c "$*"',
    );
    for (let n = 0; n < 10; n++)
      expect(await sh(workspace, `echo "it's  ${n}"`)).toEqual({ stdout: `it's  ${n}\n`, stderr: "", code: 0 });
    expect(folder.read("../starts")).toHaveLength(3);
  });

  it("gets no key of this side, and withholds the far side's own unless they are passed", async () => {
    const { workspace } = await behind('GROQ_API_KEY=gsk-dummy-0123456789 exec "$@"');
    const line = "echo $OPENAI_API_KEY,$GROQ_API_KEY";
    expect((await sh(workspace, line)).stdout).toBe(",\n");
    const { stdout } = await sh(workspace, line, { secrets: ["OPENAI_API_KEY", "GROQ_API_KEY"] });
    expect(workspace.redact(stdout)).toBe(",[redacted]\n");
    expect(stdout).not.toContain(KEY);
  });

  it("fails a command whose connection is lost, and connects again for the next", async () => {
    const { workspace } = await behind('exec "$@"');
    await expect(sh(workspace, "kill -9 0")).rejects.toThrow("was lost");
    expect((await sh(workspace, "echo again")).stdout).toBe("again\n");
  });

  it.each([
    [["--exec-prefix", "no-such-program box"], 1, "no-such-program"],
    [["--exec-prefix", "sh -c 'echo No such container >&2; exit 1'"], 1, "No such container"],
    [["--exec-prefix", "sh -c '\"$@\" < /dev/null' sh"], 1, "must pass standard input on"],
    [["--exec-prefix", "env 'unclosed"], 1, "did not start a shell"],
    [["--exec-prefix", "env", "--workspace", "/no/such/folder"], 2, "not a folder on the far side"],
    [["--exec-prefix", "sh -c 'cd; exec \"$@\"' sh"], 2, "--workspace"],
    [["--exec-prefix", "env", "--engine", "opencode"], 2, "cannot use a remote workspace"],
  ])("%j is refused by its cause", async (flags, exit, text) => {
    const ran = await mouser(scratch(), ["run", "task", "--model", "openai/scripted", ...flags]);
    expect(ran).toMatchObject({ exit, stderr: expect.stringContaining(text) });
    expect(ran.stderr.trim().split("\n")).toHaveLength(1);
  });
});

describe("a task in a copy of the project", () => {
  it("never runs on this machine when a prefix was asked for", async () => {
    const { env, requests } = await scriptedAgent();
    const ran = await mouser(scratch({ file: "" }), ["parallel", "--isolate", "Fix it", "--exec-prefix", "env"], {
      env,
    });
    expect(ran.stdout + ran.stderr).toContain("--exec-prefix does not go with");
    expect([ran.exit === 0, requests]).toEqual([false, []]);
  });
});

describe("a write through exec", () => {
  it("leaves the file as it was if only a part arrives", async () => {
    const folder = scratch({ file: "old" }, { git: false });
    const { exec } = await opened(localWorkspace(folder));
    const cut = execFiles(
      (argv, options) => exec(argv, { ...options, stdin: options.stdin.subarray(0, 2) }),
      folder.root,
    );
    await expect(Effect.runPromise(cut.writeFile("file", "new text"))).rejects.toThrow("only a part");
    expect([folder.read("file"), folder.sh("ls -A")]).toEqual(["old", "file\n"]);
  });
});
