import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Printed } from "./verdict.ts";

const LONGEST_OUTPUT = 64 * 1024 * 1024;

const commandLine = (args: ReadonlyArray<string>): { readonly program: string; readonly argv: Array<string> } => {
  const [program = "mouser", ...first] = vscode.workspace.getConfiguration("mouser").get<Array<string>>("command", []);
  return { program, argv: [...first, ...args] };
};

/** Fails only if the program cannot be started. */
const capture = (
  folder: vscode.WorkspaceFolder,
  args: ReadonlyArray<string>,
  token?: vscode.CancellationToken,
): Promise<Printed> =>
  new Promise((resolve, reject) => {
    const { program, argv } = commandLine(args);
    const options = { cwd: folder.uri.fsPath, maxBuffer: LONGEST_OUTPUT };
    const child = execFile(program, argv, options, (error, stdout, stderr) =>
      child.pid === undefined
        ? reject(new Error(`${program} could not be started (${error?.code}). See the setting mouser.command.`))
        : resolve({ stdout, complaint: token?.isCancellationRequested ? "it was cancelled" : stderr }),
    );
    token?.onCancellationRequested(() => child.kill("SIGINT"));
  });

/** An editor task, unlike a plain terminal, can start a program with no shell and keep its output on view. */
const runAsTask = (folder: vscode.WorkspaceFolder, args: ReadonlyArray<string>): Promise<void> => {
  const { program, argv } = commandLine(args);
  const id = randomUUID();
  const execution = new vscode.ProcessExecution(program, argv, { cwd: folder.uri.fsPath });
  const task = new vscode.Task({ type: "mouser", id }, folder, `Mouser ${args[0]}`, "mouser", execution, []);
  task.presentationOptions = { echo: false, focus: true, clear: true, showReuseMessage: false };
  return new Promise((resolve, reject) => {
    const listener = vscode.tasks.onDidEndTask((event) => {
      if (event.execution.task.definition.id !== id) return;
      listener.dispose();
      resolve();
    });
    vscode.tasks.executeTask(task).then(undefined, reject);
  });
};

/** The task goes in a private file, since the editor would expand `${...}` in an argument. */
export const runInTerminal = async (
  folder: vscode.WorkspaceFolder,
  args: ReadonlyArray<string>,
  task: string | undefined,
): Promise<void> => {
  // The editor never reports the end of a task whose program is missing.
  await capture(folder, ["--help"]);
  if (task === undefined) return runAsTask(folder, args);
  const scratch = await mkdtemp(join(tmpdir(), "mouser-task-"));
  try {
    const file = join(scratch, "task.md");
    await writeFile(file, task);
    await runAsTask(folder, [...args, "--instruction-file", file]);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
};

/** Saves open files, as an editor task does, and runs a command for its output. The user can cancel it. */
export const runQuietly = async (folder: vscode.WorkspaceFolder, args: ReadonlyArray<string>): Promise<Printed> => {
  await vscode.workspace.saveAll();
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: `Mouser ${args[0]}`, cancellable: true },
    (_progress, token) => capture(folder, args, token),
  );
};
