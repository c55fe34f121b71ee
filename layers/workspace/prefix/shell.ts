import { randomUUID } from "node:crypto";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { WorkspaceError } from "../../../services/Workspace.ts";
import { toText } from "../../../src/text/bytes.ts";
import { oneLine } from "../../../src/text/clip.ts";
import { type Output, startChild } from "../child.ts";
import type { Environment } from "../variables.ts";
import { makeSignalReader, printSignal } from "./signals.ts";

/** `Done` comes last, with what the source left in `$report`. */
export type ShellEvent = Output | { readonly _tag: "Done"; readonly report: string };

export interface Errand {
  /** Its standard error is descriptor 3, since the shell's own would mix in remarks such as "Killed". */
  readonly source: string;
  /** Follows the source on the shell's standard input, once the shell has stopped reading ahead. */
  readonly input?: Stream.Stream<Uint8Array> | undefined;
  /** The input ends with the shell's own, so the shell takes no more errands. */
  readonly last?: boolean | undefined;
}

export interface FarShell {
  /** One errand at a time. A shell whose errand was interrupted is of no more use. */
  readonly run: (errand: Errand) => Stream.Stream<ShellEvent, WorkspaceError>;
  /** Drops what is printed between errands, until the shell ends. */
  readonly drain: Effect.Effect<void>;
  readonly isOpen: () => boolean;
  readonly close: Effect.Effect<void>;
}

export interface Route {
  readonly argv: ReadonlyArray<string>;
  /** The prefix as the user wrote it. */
  readonly label: string;
  readonly environment: Environment;
}

const CONNECT_SECONDS = 60;

// A command may signal its whole group, and the shell has to live to report how that ended.
const opening = (variable: string): string => `
[ ! -t 0 ] && [ -n "$${variable}" ] || exit
exec 3>&2 2> /dev/null
trap : HUP INT PIPE TERM
`;

/**
 * Starts `sh` behind the prefix, with a variable that marks it and all that it starts. Everything else travels on
 * standard input, so it makes no difference whether the prefix passes words on or, like ssh, parses them again.
 */
export const openShell = Effect.fnUntraced(function* (
  { argv, label, environment }: Route,
  [variable, mark]: readonly [string, string],
  setup: string,
): Effect.fn.Return<FarShell, WorkspaceError, Scope.Scope> {
  const scope = yield* Scope.fork(yield* Effect.scope);
  const close = Scope.close(scope, Exit.void);
  const child = yield* Effect.acquireRelease(
    startChild([...argv, "env", `${variable}=${mark}`, "sh"], { env: environment, takesInput: true }),
    ({ endInput, exitCode, stop }) =>
      endInput.pipe(Effect.andThen(Effect.timeoutOption(exitCode, "5 seconds")), Effect.andThen(stop)),
  ).pipe(Scope.provide(scope));

  const follow = Effect.fnUntraced(function* (
    errand: Errand,
    before: string,
    explain: (said: string) => string,
  ): Effect.fn.Return<Stream.Stream<ShellEvent, WorkspaceError>, never, Scope.Scope> {
    const errandScope = yield* Effect.scope;
    const token = randomUUID();
    const onBoth = (text: string): string => `${printSignal(token, text)}; ${printSignal(token, text)} >&3`;
    const rest = errand.last ? "cat > /dev/null; exit" : "";
    const source = `{ ${before}report=; ${onBoth("")}\n${errand.source}\n${onBoth("$report")}; ${rest}\n}\n`;
    child.send(source);
    const feed = Stream.runForEach(errand.input ?? Stream.empty, child.write).pipe(
      Effect.andThen(errand.last ? child.endInput : Effect.void),
    );

    // What comes before a stream's first signal is a login banner, and what comes after its second is a straggler's.
    const readers = { Stdout: makeSignalReader(token), Stderr: makeSignalReader(token) };
    const signals = { Stdout: 0, Stderr: 0 };
    let said = "";
    const take = Effect.fnUntraced(function* ({ _tag, bytes }: Output): Effect.fn.Return<Array<ShellEvent>> {
      const events: Array<ShellEvent> = [];
      for (const part of readers[_tag](bytes)) {
        if (typeof part !== "string") {
          if (signals[_tag] === 1) events.push({ _tag, bytes: part });
          if (_tag === "Stderr") said = toText(part.subarray(-500));
        } else if (++signals[_tag] === 1 && _tag === "Stdout") yield* Effect.forkIn(feed, errandScope);
        else if (signals.Stdout + signals.Stderr === 4) events.push({ _tag: "Done", report: part });
      }
      return events;
    });
    const cut = Effect.suspend(() => new WorkspaceError({ reason: "Spawn", message: explain(oneLine(said, 500)) }));
    return child.output.pipe(
      Stream.mapEffect(take),
      Stream.flattenIterable,
      Stream.concat(Stream.fromEffect(cut)),
      Stream.takeUntil((event) => event._tag === "Done"),
    );
  });

  const noShell = (said: string): string =>
    `\`${label}\` did not start a shell: ${said || "it must pass standard input on, with no terminal (docker exec -i)"}`;
  yield* Stream.runDrain(Stream.unwrap(follow({ source: setup }, opening(variable), noShell))).pipe(
    Effect.timeoutOrElse({
      duration: `${CONNECT_SECONDS} seconds`,
      orElse: () => new WorkspaceError({ reason: "Spawn", message: noShell(`no answer in ${CONNECT_SECONDS} s`) }),
    }),
    Effect.onError(() => close),
  );
  const lost = (said: string): string => `the connection through \`${label}\` was lost${said && `: ${said}`}`;
  return {
    run: (errand) => Stream.unwrap(follow(errand, "", lost)),
    drain: Stream.runDrain(child.output),
    isOpen: child.isRunning,
    close,
  };
});
