import {
  isKeyRelease,
  KeybindingsManager,
  matchesKey,
  ProcessTerminal,
  setKeybindings,
  type Terminal,
  TUI_KEYBINDINGS,
  TuiAltScreen,
} from "@earendil-works/pi-tui";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";

// Without this, pi-tui would print its last frame on the user's own screen.
const QUIETLY = { preserveScreen: true };

export const makeScreen = (terminal: Terminal = new ProcessTerminal()): TuiAltScreen => {
  // The log and the dialog scroll themselves, so pi-tui must not take those keys.
  const unbound = Object.keys(TUI_KEYBINDINGS).filter((name) => name.startsWith("tui.altScreen."));
  setKeybindings(new KeybindingsManager(TUI_KEYBINDINGS, Object.fromEntries(unbound.map((name) => [name, []]))));
  return new TuiAltScreen(terminal, false, undefined, { wheelScrollLines: 3 });
};

/**
 * Holds the terminal for the life of the scope, which SIGINT, SIGTERM and SIGHUP close.
 * After a crash, pi-tui's own exit hook gives it back.
 */
export const takeTerminal = (screen: TuiAltScreen, quit: () => void): Effect.Effect<void, never, Scope.Scope> => {
  const suspend = (): void => {
    screen.stop(QUIETLY);
    // The whole job stops, as at a shell's Ctrl+Z, and this returns when it is continued.
    process.kill(0, "SIGTSTP");
    screen.start();
  };
  const take = Effect.sync(() => {
    // A terminal that has gone away fails every read, and must not cut short the saving of the run.
    process.stdin.on("error", quit).on("end", quit);
    process.on("SIGQUIT", quit);
    screen.setSuspendSignalHandler(suspend);
    screen.addInputListener((data) => {
      if (!matchesKey(data, "ctrl+z") || isKeyRelease(data)) return undefined;
      suspend();
      return { consume: true };
    });
    screen.start();
  });
  // Keys and replies that are still on their way would otherwise land at the shell's prompt.
  const giveBack = Effect.andThen(
    Effect.promise(() => screen.terminal.drainInput(300)),
    Effect.sync(() => screen.stop(QUIETLY)),
  );
  return Effect.acquireRelease(take, () => giveBack);
};
