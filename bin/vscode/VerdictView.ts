import * as vscode from "vscode";
import { printable } from "../../src/text/printable.ts";
import { noVerdict, type Problem, problemsOf, type Verdict } from "./verdict.ts";

const SHOW_OUTPUT = "mouser.showVerdict";

const diagnostic = ({ message, code, isWaived }: Problem): vscode.Diagnostic => {
  const severity = isWaived ? vscode.DiagnosticSeverity.Information : vscode.DiagnosticSeverity.Error;
  return Object.assign(new vscode.Diagnostic(new vscode.Range(0, 0, 0, 0), message, severity), {
    source: "Mouser",
    code,
  });
};

/**
 * The latest verdict, in the status bar, the Problems panel and an output channel.
 * None of its text goes in a notification, where the editor would turn a `command:` link into a button.
 */
export class VerdictView {
  readonly #status = vscode.window.createStatusBarItem("verdict", vscode.StatusBarAlignment.Left);
  readonly #problems = vscode.languages.createDiagnosticCollection("mouser");
  readonly #output = vscode.window.createOutputChannel("Mouser");

  constructor(subscriptions: Array<vscode.Disposable>) {
    this.#status.name = "Mouser";
    this.#status.command = SHOW_OUTPUT;
    const command = vscode.commands.registerCommand(SHOW_OUTPUT, () => this.reveal());
    subscriptions.push(this.#status, this.#problems, this.#output, command);
  }

  reveal(): void {
    this.#output.show(true);
  }

  /** Shows `activity` while the work goes on, and then its verdict if it has one. */
  async follow(
    folder: vscode.WorkspaceFolder,
    activity: string | undefined,
    work: () => Promise<Verdict | undefined>,
  ): Promise<Verdict | undefined> {
    if (activity) this.#setStatus("sync~spin", activity, folder.name, false);
    const verdict = await work().catch((error: Error) => {
      this.reveal();
      return noVerdict(error.message);
    });
    if (verdict) await this.#show(folder, verdict);
    return verdict;
  }

  async #show(folder: vscode.WorkspaceFolder, verdict: Verdict): Promise<void> {
    const { outcome, reason, failing } = verdict;
    const problems = await problemsOf(folder.uri.fsPath, verdict);
    const headline = printable(`${folder.name}: ${outcome}: ${reason}`);
    const isGood = outcome === "satisfied";
    this.#setStatus(isGood ? "pass" : "error", outcome, headline, !isGood);
    const excerpts = failing.map(({ name, excerpt }) => printable(`\n${name}\n${excerpt}`));
    this.#output.replace([headline, ...new Set(problems.map(({ message }) => message)), ...excerpts, ""].join("\n"));
    // An error judges nothing, so what was found before still stands.
    if (outcome === "error") return;
    this.#problems.clear();
    this.#problems.set(problems.map((problem) => [vscode.Uri.file(problem.path), [diagnostic(problem)]]));
  }

  #setStatus(icon: string, text: string, tooltip: string, isBad: boolean): void {
    this.#status.text = `$(${icon}) Mouser: ${text}`;
    this.#status.tooltip = tooltip;
    this.#status.backgroundColor = isBad ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.#status.show();
  }
}
