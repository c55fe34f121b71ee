import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Zip from "effect/encoding/Zip";
import * as Stream from "effect/Stream";
import { onTestFinished, vi } from "vitest";
import { DEMO_FILES } from "../../../src/demo.ts";
import { BIN } from "../../support/command.ts";
import { modelServer } from "../../support/modelServer.ts";
import { scratch } from "../../support/scratch.ts";

const packed = await Stream.make(fs.readFileSync(new URL("../../../dist/mouser.vsix", import.meta.url))).pipe(
  Stream.pipeThroughChannel(Zip.decode()),
  Stream.mapEffect(({ header, body }) => Effect.map(Stream.mkString(Stream.decodeText(body)), (c) => [header.path, c])),
  Stream.runCollect,
  Effect.map(Object.fromEntries),
  Effect.runPromise,
);

/** A class whose instances hold its arguments under these names. */
const record = (...names) =>
  class {
    constructor(...values) {
      Object.assign(this, Object.fromEntries(names.map((name, index) => [name, values[index]])));
    }
  };

/** Activates the packed extension in a fake editor, whose tasks start the real command. */
const activate = (folder, { root = folder.root, env = {}, command = [process.execPath, BIN] } = {}) => {
  for (const [name, value] of Object.entries({ ...folder.env, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const editor = { commands: {}, status: { show: () => {} }, problems: [], tasks: [] };
  const listeners = new Set();
  const vscode = {
    commands: { registerCommand: (id, run) => Object.assign(editor.commands, { [id]: run }) },
    window: {
      createStatusBarItem: () => editor.status,
      createOutputChannel: () => ({ replace: () => {}, show: () => {} }),
      showInputBox: async () => undefined,
      withProgress: (_options, work) => work({}, { onCancellationRequested: () => {} }),
    },
    languages: {
      createDiagnosticCollection: () => ({
        clear: () => editor.problems.splice(0),
        set: (entries) => editor.problems.push(...entries.map(([path, [problem]]) => ({ path, ...problem }))),
      }),
    },
    workspace: {
      workspaceFolders: [{ name: "repo", uri: { fsPath: root } }],
      getConfiguration: () => ({ get: (key, fallback) => (key === "command" ? command : fallback) }),
      saveAll: async () => true,
    },
    tasks: {
      onDidEndTask: (listener) => ({ dispose: () => listeners.delete(listener), all: listeners.add(listener) }),
      executeTask: async (task) => {
        const { program, args, options } = task.execution;
        editor.tasks.push(args);
        await text(
          spawn(program, args, { ...options, env: { ...folder.env, ...env }, stdio: ["ignore", "pipe", "ignore"] })
            .stdout,
        );
        for (const listener of listeners) listener({ execution: { task } });
      },
    },
    Task: record("definition", "scope", "name", "source", "execution"),
    ProcessExecution: record("program", "args", "options"),
    Diagnostic: record("range", "message", "severity"),
    Range: record(),
    ThemeColor: record(),
    Uri: { file: (path) => path },
    DiagnosticSeverity: { Error: "error", Information: "information" },
    StatusBarAlignment: {},
    ProgressLocation: {},
  };
  const exports = {};
  const require = (name) => (name === "vscode" ? vscode : createRequire(import.meta.url)(name));
  new Function("exports", "require", packed["extension/extension.cjs"])(exports, require);
  exports.activate({ subscriptions: [] });
  return editor;
};

const scripted = async (answer) => {
  const server = await modelServer(answer);
  return { server, env: { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: "dummy", MOUSE_MODEL: "openai/scripted" } };
};

describe("the packed extension", () => {
  it("has every command of its manifest, no dependency, and stays off in an untrusted folder", () => {
    const manifest = JSON.parse(packed["extension/package.json"]);
    const { commands } = activate(scratch({}, { git: false }));
    expect(Object.keys(commands)).toEqual(expect.arrayContaining(manifest.contributes.commands.map((c) => c.command)));
    expect(manifest.dependencies).toBeUndefined();
    expect(manifest.capabilities.untrustedWorkspaces.supported).toBe(false);
    expect(manifest.contributes.configuration.properties["mouser.command"].scope).toBe("machine");
    expect(packed["extension.vsixmanifest"]).toContain(`Version="${manifest.version}"`);
  });

  it("hands over a task unchanged and in no argument, and leaves no copy", async () => {
    const { server, env } = await scripted(() => ({ text: "An answer" }));
    const editor = activate(scratch(), { env });
    const task = `--yolo "$(touch made)" \${env:HOME} '; 漢字`;
    await editor.commands["mouser.ask"](task);
    expect(server.requests[0].body.messages.at(-1).content).toContain(task);
    expect(editor.tasks).toEqual([[BIN, "ask", "--instruction-file", expect.stringMatching(/task\.md$/)]]);
    expect(fs.existsSync(editor.tasks[0][3])).toBe(false);
  });

  it("starts nothing when the input box is dismissed", async () => {
    const editor = activate(scratch({}, { git: false }));
    await editor.commands["mouser.run"]();
    expect(editor.tasks).toEqual([]);
  });

  it("puts findings on their files from a subfolder, and clears them with the next verdict", async () => {
    const folder = scratch({ ...DEMO_FILES, "sub/note.txt": "" });
    const editor = activate(folder, { root: `${folder.root}/sub` });
    folder.sh("sed -i.bak 's/, 12)/, 4)/' basket.test.mjs && rm *.bak");
    await editor.commands["mouser.verify"]();
    expect(editor.status.text).toContain("blocked");
    expect(editor.problems[0]).toMatchObject({ path: `${folder.root}/basket.test.mjs`, severity: "error" });

    folder.sh("git checkout .");
    await editor.commands["mouser.verify"]();
    expect(editor.status.text).toContain("failing");
    expect(editor.problems.map(({ message }) => message)).toEqual(["The check test is failing."]);
  });

  it("shows a run's own verdict, and never an earlier run's in its place", async () => {
    const fix = { path: "basket.mjs", old_string: "item.price,", new_string: "item.price * item.quantity," };
    const replies = [{ calls: [["edit_file", fix]] }, { text: "MOUSE_AUDIT\n- [done] req_1: fixed\nEND_MOUSE_AUDIT" }];
    const { env } = await scripted((_body, n) => replies[n - 1]);
    const folder = scratch(DEMO_FILES);
    const editor = activate(folder, { env });
    await editor.commands["mouser.run"]("Fix the total");
    expect(editor.status.text).toContain("satisfied");

    folder.write({ ".mouse/policy.json": "{ broken" });
    await editor.commands["mouser.run"]("Again");
    expect(editor.status.text).toContain("Mouser: error");
  });

  it.each(["verify", "run", "doctor"])("names the setting when %s finds no command", async (name) => {
    const folder = scratch();
    const editor = activate(folder, { command: [`${folder.base}/absent`] });
    await editor.commands[`mouser.${name}`]("A task");
    expect(editor.status.tooltip).toMatch(/absent could not be started .*mouser\.command/);
  });
});
