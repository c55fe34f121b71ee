import * as vscode from "vscode";
import { runInTerminal, runQuietly } from "./launch.ts";
import { VerdictView } from "./VerdictView.ts";
import { latestRunVerdict, noVerdict, type Verdict, verdictOfVerify } from "./verdict.ts";

const PROMPTS = {
  ask: "A question about this repository",
  plan: "The task to make a plan for",
  run: "The task to work on until the checks pass",
} as const;

/** `given` is the argument of a key binding or of another extension, which stands in for the input box. */
type Action = (folder: vscode.WorkspaceFolder, given: unknown) => Promise<unknown>;

const chooseFolder = async (): Promise<vscode.WorkspaceFolder | undefined> => {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) void vscode.window.showWarningMessage("Open a folder for Mouser to work in.");
  return folders.length > 1 ? vscode.window.showWorkspaceFolderPick() : folders[0];
};

const modelArguments = (folder: vscode.WorkspaceFolder): ReadonlyArray<string> => {
  const model = vscode.workspace.getConfiguration("mouser", folder).get("model", "").trim();
  return model ? [`--model=${model}`] : [];
};

export const activate = (context: vscode.ExtensionContext): void => {
  const view = new VerdictView(context.subscriptions);

  /** Runs a command in a terminal, and then shows the verdict of the run that it made, if it made one. */
  const launch = async (folder: vscode.WorkspaceFolder, args: ReadonlyArray<string>, task?: string): Promise<void> => {
    const startedAt = Date.now();
    const work = async (): Promise<Verdict | undefined> => {
      await runInTerminal(folder, [...args, ...modelArguments(folder)], task);
      if (args[0] !== "run" && args[0] !== "tui") return undefined;
      const verdict = await latestRunVerdict(folder.uri.fsPath, startedAt);
      return (
        verdict ?? (args[0] === "run" ? noVerdict("the run came to no verdict; its terminal says why") : undefined)
      );
    };
    await view.follow(folder, args[0] === "run" ? "running" : undefined, work);
  };

  const withTask =
    (mode: keyof typeof PROMPTS, ...flags: ReadonlyArray<string>): Action =>
    async (folder, given) => {
      const task =
        typeof given === "string"
          ? given
          : await vscode.window.showInputBox({ title: `Mouser: ${mode}`, prompt: PROMPTS[mode], ignoreFocusOut: true });
      if (task?.trim()) await launch(folder, [mode, ...flags], task);
    };

  const actions: Readonly<Record<string, Action>> = {
    ask: withTask("ask"),
    plan: withTask("plan"),
    run: withTask("run"),
    runApprove: withTask("run", "--approve"),
    doctor: (folder) => launch(folder, ["doctor"]),
    tui: (folder) => launch(folder, ["tui"]),
    verify: async (folder) => {
      const verify = (): Promise<Verdict> => runQuietly(folder, ["verify", "--json"]).then(verdictOfVerify);
      // There is no terminal in which the user could have seen what went wrong.
      if ((await view.follow(folder, "verifying", verify))?.outcome === "error") view.reveal();
    },
  };

  for (const [name, action] of Object.entries(actions)) {
    const command = async (given: unknown): Promise<void> => {
      const folder = await chooseFolder();
      if (folder) await action(folder, given);
    };
    context.subscriptions.push(vscode.commands.registerCommand(`mouser.${name}`, command));
  }
};
