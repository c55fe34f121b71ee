import * as Bytes from "effect/Bytes";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Result from "effect/Result";
import * as Stream from "effect/Stream";
import { type ExecEvent, type ExecOptions, WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { toBytes, toText } from "../text/bytes.ts";
import { Clip, type ClipLimits, oneLine } from "../text/clip.ts";
import { printable } from "../text/printable.ts";

/** The code of a command that was stopped at its time limit. */
export const LOCAL_EXEC_TIMEOUT_CODE = 124;

export interface Captured {
  readonly stdout: Uint8Array;
  readonly stderr: string;
  readonly code: number;
}

/** Runs a command and keeps all of its output, so it suits Mouser's own commands and not the agent's. */
export const capture = Effect.fnUntraced(function* (
  workspace: Pick<WorkspaceService, "exec">,
  argv: ReadonlyArray<string>,
  options?: ExecOptions,
): Effect.fn.Return<Captured, WorkspaceError> {
  const events = yield* Stream.runCollect(workspace.exec(argv, { actor: "mouser", ...options }));
  const output = (tag: "Stdout" | "Stderr"): Uint8Array =>
    Bytes.concat(events.flatMap((event) => (event._tag === tag ? [event.bytes] : [])));
  const last = events.at(-1);
  return { stdout: output("Stdout"), stderr: toText(output("Stderr")), code: last?._tag === "Exit" ? last.code : 1 };
});

/** Runs one of Mouser's own POSIX scripts. Data goes in `args` or on standard input, never in the script. */
export const script = (
  workspace: Pick<WorkspaceService, "exec">,
  source: string,
  args: ReadonlyArray<string> = [],
  options?: ExecOptions,
): Effect.Effect<Uint8Array, WorkspaceError> =>
  Effect.flatMap(capture(workspace, ["sh", "-c", source, "mouser", ...args], options), ({ stdout, stderr, code }) =>
    code === 0
      ? Effect.succeed(stdout)
      : new WorkspaceError({ reason: "Io", message: oneLine(stderr, 500) || `a command exited with ${code}` }),
  );

export interface BoundedOptions extends ExecOptions {
  readonly timeoutMs: number;
  readonly keep: ClipLimits;
  /** Sees all of the output, piece by piece. */
  readonly onText?: ((text: string, stream: "Stdout" | "Stderr") => void) | undefined;
  readonly advice?: string | undefined;
}

export interface BoundedResult {
  /** Both streams as they arrived, with keys masked and terminal codes removed. */
  readonly output: string;
  readonly code: number;
  readonly timedOut: boolean;
}

/** Runs a command that may print or run without end, in bounded time and memory. */
export const runBounded = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  argv: ReadonlyArray<string>,
  { timeoutMs, keep, onText, advice, ...options }: BoundedOptions,
): Effect.fn.Return<BoundedResult, WorkspaceError> {
  const kept = new Clip(keep);
  const decoders = { Stdout: new TextDecoder(), Stderr: new TextDecoder() };
  let code = LOCAL_EXEC_TIMEOUT_CODE;
  const take = (event: ExecEvent): void => {
    if (event._tag === "Exit") code = event.code;
    else {
      const text = decoders[event._tag].decode(event.bytes, { stream: true });
      // Masked before the cut, which could leave half of a key, and after it, for one that came in two pieces.
      kept.add(workspace.redact(text));
      onText?.(text, event._tag);
    }
  };
  const finished = yield* workspace.exec(argv, options).pipe(
    Stream.runForEach((event) => Effect.sync(() => take(event))),
    Effect.timeoutOption(timeoutMs),
  );
  return { output: workspace.redact(printable(kept.render(advice))), code, timedOut: Option.isNone(finished) };
});

/** The arguments that run a command line of the user's or the agent's. It is not a login shell. */
export const bashArgv = (command: string): ReadonlyArray<string> => ["bash", "-c", command];

export const stdinStream = (stdin: NonNullable<ExecOptions["stdin"]>): Stream.Stream<Uint8Array> =>
  typeof stdin === "string" || stdin instanceof Uint8Array ? Stream.succeed(toBytes(stdin)) : stdin;

export const stdoutLines = <E>(events: Stream.Stream<ExecEvent, E>): Stream.Stream<string, E> =>
  events.pipe(
    Stream.filterMap((event) => (event._tag === "Stdout" ? Result.succeed(event.bytes) : Result.failVoid)),
    Stream.decodeText(),
    Stream.splitLines,
  );

/** Runs a command line and returns its output as text. At the time limit, the code is 124. */
export const runCommand = (
  workspace: WorkspaceService,
  command: string,
  { timeoutMs = Infinity, ...options }: ExecOptions & { readonly timeoutMs?: number | undefined } = {},
): Effect.Effect<{ readonly stdout: string; readonly stderr: string; readonly code: number }, WorkspaceError> =>
  capture(workspace, bashArgv(command), { actor: "agent", ...options }).pipe(
    Effect.map((captured) => ({ ...captured, stdout: toText(captured.stdout) })),
    Effect.timeoutOrElse({
      duration: timeoutMs,
      orElse: () => Effect.succeed({ stdout: "", stderr: "", code: LOCAL_EXEC_TIMEOUT_CODE }),
    }),
  );
