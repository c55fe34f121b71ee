import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { painter } from "../output.ts";
import { areLive } from "../tty.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;
const CLEAR_LINE = "\r\x1b[2K";

/** Standard error: lines that stay and, in a terminal, one line below them that is redrawn. */
export interface Screen {
  readonly line: (text: string) => void;
  /** What the redrawn line says. */
  readonly status: (describe: (() => string) | undefined) => void;
  /** Leaves the terminal to the effect. */
  readonly without: <A>(effect: Effect.Effect<A>) => Effect.Effect<A>;
}

export const paint = painter(process.stderr);

export const openScreen: Effect.Effect<Screen, never, Scope.Scope> = Effect.gen(function* () {
  const { stderr } = process;
  const live = areLive(stderr);
  let describe: (() => string) | undefined;
  let held: Array<string> | undefined;
  let frame = 0;
  const draw = (): void => {
    if (!live || held) return;
    const text =
      describe && `${SPINNER[frame % SPINNER.length]} ${oneLine(printable(describe()), stderr.columns || 80)}`;
    // Wrapping is off meanwhile, so that wide characters cannot push the line onto a second one.
    stderr.write(text ? `${CLEAR_LINE}\x1b[?7l${paint("dim", text)}\x1b[?7h` : CLEAR_LINE);
  };
  const line = (text: string): void => {
    if (held) held.push(text);
    else stderr.write(`${live ? CLEAR_LINE : ""}${text}\n`);
    draw();
  };
  const status: Screen["status"] = (next) => {
    describe = next;
    draw();
  };
  const tick = Effect.sync(() => {
    frame += 1;
    draw();
  });
  yield* Effect.addFinalizer(() => Effect.sync(() => status(undefined)));
  if (live) yield* Effect.forkScoped(Effect.forever(Effect.delay(tick, FRAME_MS)));

  const hold = Effect.sync(() => {
    if (live) stderr.write(CLEAR_LINE);
    held = [];
  });
  const release = Effect.sync(() => {
    const lines = held ?? [];
    held = undefined;
    for (const text of lines) line(text);
  });
  return {
    line,
    status,
    without: (effect) =>
      Effect.acquireUseRelease(
        hold,
        () => effect,
        () => release,
      ),
  };
});
