import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { EMPTY_TALLY, type Tally, tallyEvent } from "../../src/parallel/tally.ts";
import type { Observer } from "../../src/progress.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { areLive } from "../tty.ts";
import { showProgress } from "./progress.ts";
import { FRAME_MS, paint, type Screen } from "./screen.ts";

/** One job on the board. */
export interface Lane {
  readonly observe: Observer;
  readonly tally: () => Tally;
  /** Takes the job off the board, and leaves this line in its place. */
  readonly end: (text: string) => void;
}

export interface Board {
  readonly lane: (tag: string, title: string) => Lane;
}

/** Standard error, for jobs that run at once: a live line for each in a terminal, and tagged lines elsewhere. */
export const openBoard: Effect.Effect<Board, never, Scope.Scope> = Effect.gen(function* () {
  const { stderr } = process;
  const live = areLive(stderr);
  const rows = new Set<() => string>();
  let drawn = 0;

  const redraw = (above = ""): void => {
    const room = Math.max(1, (stderr.rows || 24) - 2);
    const all = live ? [...rows] : [];
    const more = all.length > room ? [`and ${all.length - room} more`] : [];
    const lines = [...all.slice(0, room).map((row) => row()), ...more];
    // Wrapping is off meanwhile, so that wide characters cannot push a line onto a second one.
    const text = lines.length > 0 ? `\x1b[?7l${lines.join("\n")}\n\x1b[?7h` : "";
    // Line by line, since tmux keeps a screen that is erased at once in its scrollback.
    const erase = "\r\x1b[A\x1b[2K".repeat(drawn);
    if (erase || above || text) stderr.write(erase + above + text);
    drawn = lines.length;
  };
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      rows.clear();
      redraw();
    }),
  );
  if (live) yield* Effect.forkScoped(Effect.forever(Effect.delay(Effect.sync(redraw), FRAME_MS)));

  const lane: Board["lane"] = (name, title) => {
    const tag = `[${name}]`;
    const tagged = (text: string): void => redraw(`${text.replace(/^/gm, () => `${paint("cyan", tag)} `)}\n`);
    let describe: (() => string) | undefined;
    const row = (): string => {
      const width = Math.max(20, (stderr.columns || 80) - tag.length - 4);
      const subject = oneLine(printable(title), Math.ceil(width / 3));
      const status = oneLine(printable(describe?.() ?? ""), width - subject.length);
      return `${paint("cyan", tag)} ${subject}  ${paint("dim", status)}`;
    };
    let [isShown, tally] = [!live, EMPTY_TALLY];
    const screen: Screen = {
      line: (text) => isShown && tagged(text),
      status: (next) => {
        describe = next;
      },
      without: (effect) => effect,
    };
    const show = showProgress(screen, { detailed: false });
    rows.add(row);
    if (!live) tagged(oneLine(printable(title), 200));
    return {
      // The live line stands for everything but warnings and findings.
      observe: (event) =>
        Effect.suspend(() => {
          const inner = event._tag === "Engine" ? event.event : event;
          isShown = !live || inner._tag === "Findings" || (inner._tag === "Notice" && inner.level === "warn");
          tally = tallyEvent(tally, event);
          return show(event);
        }),
      tally: () => tally,
      end: (text) => {
        rows.delete(row);
        tagged(text);
      },
    };
  };
  return { lane };
});
