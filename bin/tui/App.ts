import {
  Container,
  type Editor,
  isKeyRelease,
  type KeyId,
  matchesKey,
  type TuiAltScreen,
  type TuiInputListenerResult,
} from "@earendil-works/pi-tui";
import * as Effect from "effect/Effect";
import type { Approval, ApprovalRequest } from "../../services/Approver.ts";
import type { Outcome } from "../../services/Trace.ts";
import type { SessionSummary } from "../../src/sessions/log.ts";
import { clip } from "../../src/text/clip.ts";
import { baseName } from "../../src/text/paths.ts";
import { printable } from "../../src/text/printable.ts";
import type { TuiFlags } from "../commands/tui.ts";
import { paint } from "../views/screen.ts";
import { type Request, resumption } from "../wiring/request.ts";
import { ApprovalDialog } from "./ApprovalDialog.ts";
import { Checks } from "./Checks.ts";
import { Log } from "./Log.ts";
import { layOut, makeEditor, rowsLeftBy } from "./layout.ts";
import { bar } from "./rows.ts";
import { describeSession, SessionList } from "./SessionList.ts";
import { keyHints, statusLine, WELCOME } from "./texts.ts";

export type Intent =
  { readonly _tag: "Start"; readonly request: Request } | { readonly _tag: "Interrupt" | "Reload" | "Quit" };

export interface AppOptions {
  readonly flags: Partial<TuiFlags>;
  readonly model: string | undefined;
  readonly root: string;
  readonly send: (intent: Intent) => void;
}

const NEXT_MODE = { run: "ask", ask: "plan", plan: "run" } as const;
const TASK_SHOWN = { head: 2000, tail: 0 };

/** A dialog waits for this long a pause in typing, so that a key meant for something else cannot answer it. */
const QUIET_MS = 700;

/** What is on the screen, and what each key means. It does no work itself: it sends intents. */
export class App {
  readonly log: Log;
  checks = new Checks();
  lastSummary = "";
  readonly #screen: TuiAltScreen;
  readonly #options: AppOptions;
  readonly #sessions: SessionList;
  readonly #editor: Editor;
  /** Holds the editor, or a dialog in its place. */
  readonly #input = new Container();
  #dialog: ApprovalDialog | undefined;
  #mode: Request["mode"];
  #activity: (() => string) | undefined;
  #ending = "ready";
  #lastKeyAt = 0;

  constructor(screen: TuiAltScreen, options: AppOptions) {
    this.#screen = screen;
    this.#options = options;
    this.#mode = options.flags.mode ?? "run";
    this.#editor = makeEditor(screen);
    this.#sessions = new SessionList(screen.terminal, (data) => this.#editor.handleInput(data));
    this.#editor.onSubmit = (prompt) => prompt && this.#start({ mode: this.#mode, prompt, flags: options.flags });
    const below = [bar(() => this.checks.describe()), bar(() => this.#status()), this.#input, bar(() => this.#hints())];
    this.log = new Log(() => rowsLeftBy(below, screen.terminal));
    screen.setLayoutRoot(layOut(this.#sessions, this.log, below));
    screen.addInputListener((data) => this.#onKey(data));
    this.#show(undefined);
    this.log.add(WELCOME);
    if (options.model === undefined) this.warn("No model is named. Pass --model provider/model, or set MOUSE_MODEL.");
  }

  showSessions(sessions: ReadonlyArray<SessionSummary>): void {
    if (this.#sessions.sessions.length === 0)
      for (const { task } of sessions.toReversed()) this.#editor.addToHistory(printable(task));
    this.#sessions.sessions = sessions;
    this.#screen.requestRender();
  }

  reload(): void {
    this.#options.send({ _tag: "Reload" });
  }

  warn(message: string): void {
    this.log.add(paint("yellow", printable(message)));
    this.#screen.requestRender();
  }

  /** Says what the work in hand is doing. `undefined` means that there is none. */
  report(activity: (() => string) | undefined): void {
    this.#activity = activity;
    this.#editor.disableSubmit = activity !== undefined;
  }

  conclude(outcome: Outcome, summary: string): void {
    [this.#ending, this.lastSummary] = [outcome, summary];
    this.log.keepDraft();
    this.log.add(summary);
  }

  settle(): void {
    this.log.keepDraft();
    this.checks.settle();
    this.report(undefined);
    this.#screen.requestRender();
  }

  ask(request: ApprovalRequest): Effect.Effect<Approval> {
    const open = Effect.callback<Approval>((resume) =>
      this.#show(new ApprovalDialog(this.#screen.terminal, request, (approval) => resume(Effect.succeed(approval)))),
    );
    return Effect.suspend(() => {
      const wait = this.#lastKeyAt + QUIET_MS - Date.now();
      const close = Effect.sync(() => this.#show(undefined));
      return wait > 0 ? Effect.delay(this.ask(request), wait) : Effect.ensuring(open, close);
    });
  }

  #show(dialog: ApprovalDialog | undefined): void {
    this.#dialog = dialog;
    this.#input.clear();
    this.#input.addChild(dialog ?? this.#editor);
    this.#screen.setFocus(dialog ?? this.#editor);
    this.#screen.requestRender();
  }

  #start(request: Request): void {
    const { mode, prompt, flags } = request;
    const label = flags.session ? `resume ${flags.session}` : mode;
    [this.checks, this.#ending] = [new Checks(), "ready"];
    this.#editor.addToHistory(printable(prompt));
    this.log.add(`\n${paint(["bold", "cyan"], `${label} ›`)} ${printable(clip(prompt, TASK_SHOWN))}`);
    this.report(() => "starting");
    this.#screen.setFocus(this.#editor);
    this.log.viewport.toEnd();
    this.#options.send({ _tag: "Start", request });
  }

  #resume(session: SessionSummary | undefined, message: string): void {
    const request = session && resumption(session, message, this.#options.flags);
    if (this.#activity) this.warn("The agent is at work. Esc interrupts it.");
    else if (!session) this.warn("There is no session to resume.");
    else if (!request) this.warn(`Session ${session.id} is complete. To go on in it, type a message first.`);
    else {
      if (message) this.#editor.setText("");
      this.#start(request);
    }
  }

  #actionFor(data: string): (() => unknown) | undefined {
    const { send } = this.#options;
    const [sessions, editor] = [this.#sessions, this.#editor];
    const pressed = (key: KeyId): boolean => matchesKey(data, key);
    if (pressed("ctrl+c")) return () => send({ _tag: "Quit" });
    if (pressed("escape"))
      return () => (sessions.focused ? this.#screen.setFocus(editor) : send({ _tag: "Interrupt" }));
    if (this.#dialog) return undefined;
    if (pressed("ctrl+r")) return () => this.#resume(sessions.latestUnfinished, "");
    if (pressed("ctrl+s")) return () => this.reload();
    if (pressed("ctrl+l")) return () => [this.log.clear(), this.#screen.requestRender(true)];
    if (pressed("tab")) return () => this.#screen.setFocus(sessions.focused ? editor : sessions);
    if (pressed("shift+tab")) return () => (this.#mode = NEXT_MODE[this.#mode]);
    if (pressed("enter") && sessions.focused)
      return () => this.#resume(sessions.selected, editor.getExpandedText().trim());
    return this.log.viewport.actionFor(data);
  }

  #onKey(data: string): TuiInputListenerResult {
    if (isKeyRelease(data)) return undefined;
    this.#lastKeyAt = Date.now();
    const action = this.#actionFor(data);
    // The editor drops the other control characters of a paste, but would echo these.
    if (!action) return { data: data.replace(/[\x80-\x9f]/g, "") };
    action();
    this.#screen.requestRender();
    return { consume: true };
  }

  #status(): string {
    const { flags, model, root } = this.#options;
    const chosen = this.#sessions.focused ? this.#sessions.selected : undefined;
    const activity = this.#dialog ? "waiting for your answer" : this.#activity?.();
    const idle = [this.#ending, baseName(root), model, flags.approve && "asks first"].filter(Boolean).join(" · ");
    return statusLine(this.#mode, chosen ? describeSession(chosen) : (activity ?? idle));
  }

  #hints(): string {
    const state = this.#sessions.focused ? "choosing" : this.#activity ? "busy" : "idle";
    return this.#dialog ? "" : keyHints(state);
  }
}
