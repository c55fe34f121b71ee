import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { EngineError, type EngineEvent } from "../../services/Engine.ts";
import type { ExecEvent } from "../../services/Workspace.ts";
import { toText } from "../text/bytes.ts";
import { Clip, oneLine } from "../text/clip.ts";
import { printable } from "../text/printable.ts";
import { complaintIn, explained, type Failure, failureOf, fatal, passing } from "./failures.ts";
import { LineReader } from "./reader.ts";

const RETRY_PAUSES_MS = [2000, 4000];
/** How long OpenCode may stay after its last step. */
const LINGER_MS = 5000;
const MAX_LINE_MIB = 64;
const NEWLINE = 10;

export interface TurnOptions {
  /** Starts one OpenCode process. It and all that it started are gone when the stream ends. */
  readonly start: (session: string | undefined) => Stream.Stream<ExecEvent, EngineError>;
  /** Sees each line as it was printed, and answers those in which the plugin asks something. */
  readonly answer: (line: string) => Effect.Effect<void, EngineError>;
  /** Shared by the turns of a conversation, which learn its id from OpenCode. */
  readonly conversation: { session: string | undefined };
  readonly idleTimeoutSec: number;
  readonly redact: (text: string) => string;
}

interface Process {
  readonly reader: LineReader;
  readonly stderr: Clip;
  /** `null` if Mouser stopped it. */
  exitCode: number | null;
  silent: boolean;
}

/** Standard output as lines. The rest of what the process tells goes into `child`. */
const linesOf = (output: Stream.Stream<ExecEvent, EngineError>, child: Process): Stream.Stream<string, EngineError> => {
  let lineBytes = 0;
  const stdoutOf = (event: ExecEvent): ReadonlyArray<Uint8Array> => {
    if (event._tag === "Exit") child.exitCode = event.code;
    else if (event._tag === "Stderr") child.stderr.add(toText(event.bytes));
    else {
      lineBytes = (event.bytes.includes(NEWLINE) ? 0 : lineBytes) + event.bytes.length;
      if (lineBytes <= MAX_LINE_MIB * 2 ** 20) return [event.bytes];
      child.reader.stop(fatal("Failed", `OpenCode printed a line of more than ${MAX_LINE_MIB} MiB`));
    }
    return [];
  };
  return output.pipe(
    // Reading ahead keeps a slow consumer from losing the last lines of a process that has exited.
    Stream.buffer({ capacity: 256 }),
    Stream.map(stdoutOf),
    Stream.takeWhile(() => child.reader.phase !== "hopeless"),
    Stream.flattenIterable,
    Stream.decodeText,
    Stream.splitLines,
  );
};

/** The events of one process, until it exits, falls silent or is past hope. */
const watch = (options: TurnOptions, child: Process): Stream.Stream<EngineEvent, EngineError> => {
  const { reader } = child;
  const idleMs = options.idleTimeoutSec * 1000;
  const read = (line: string): ReadonlyArray<EngineEvent> => {
    const events = reader.read(options.redact(line));
    options.conversation.session = reader.session ?? options.conversation.session;
    return events;
  };
  const giveUp = (): Effect.Effect<never, Cause.Done> => {
    child.silent = reader.phase === "working";
    return Cause.done();
  };
  const lines = Stream.tap(linesOf(options.start(options.conversation.session), child), options.answer);
  return Stream.transformPull(Stream.map(lines, read), (pull) =>
    Effect.succeed(
      Effect.suspend(() => {
        if (reader.phase === "hopeless") return Cause.done();
        const duration = reader.phase === "over" ? Math.min(LINGER_MS, idleMs) : idleMs;
        return Effect.timeoutOrElse(pull, { duration, orElse: giveUp });
      }),
    ),
  ).pipe(Stream.flattenIterable);
};

const judge = ({ conversation, idleTimeoutSec }: TurnOptions, child: Process): Failure | undefined => {
  const { reader, exitCode } = child;
  if (reader.failure?.fatal) return reader.failure;
  if (child.silent) return passing("Transient", `OpenCode was silent for ${idleTimeoutSec} s (loop.idleTimeoutSec)`);
  if (reader.failure) return explained(reader.failure, child.stderr.render());
  if (reader.phase === "over" || (reader.overflowed && exitCode === 1)) return undefined;
  const stderr = complaintIn(child.stderr.render());
  const saidNothing = reader.session === undefined && reader.steps === 0;
  // Older versions answer an unknown session with a silent success.
  if (conversation.session && saidNothing && (exitCode === 0 || /session not found/i.test(stderr))) {
    return fatal("UnknownSession", `OpenCode has no session ${conversation.session}`);
  }
  const detail = stderr && `: ${stderr}`;
  if (exitCode !== 0) return failureOf({ message: `OpenCode exited with ${exitCode}${detail}` });
  return saidNothing ? fatal("Failed", `OpenCode exited without an answer${detail}`) : undefined;
};

/** One turn: an OpenCode process, and up to two more if it fails before its first step. */
export const runTurn = (options: TurnOptions, attempt = 1): Stream.Stream<EngineEvent, EngineError> =>
  Stream.suspend(() => {
    const stderr = new Clip({ head: 16_000, tail: 64_000 });
    const child: Process = { reader: new LineReader(), stderr, exitCode: null, silent: false };
    return Stream.concat(
      watch(options, child),
      Stream.suspend(() => conclude(options, child, attempt)),
    );
  });

const conclude = (options: TurnOptions, child: Process, attempt: number): Stream.Stream<EngineEvent, EngineError> => {
  const failure = judge(options, child);
  const { steps } = child.reader;
  const message = oneLine(options.redact(printable(failure?.message ?? "")), 500);
  const record = Stream.succeed<EngineEvent>({
    _tag: "Attempt",
    attempt: {
      attempt,
      steps,
      exitCode: child.exitCode,
      timedOut: child.silent,
      transientError: failure?.reason === "Transient" && !child.silent,
      error: failure ? message : null,
      sessionId: options.conversation.session ?? null,
    },
  });
  if (!failure) return record;
  const warning = (text: string): Stream.Stream<EngineEvent> =>
    Stream.concat(record, Stream.succeed<EngineEvent>({ _tag: "Notice", level: "warn", message: text }));
  // The work so far is worth checking, and sending the prompt again would repeat it.
  if (!failure.fatal && steps > 0) return warning(`the turn ended early: ${message}`);
  const pause = failure.fatal ? undefined : RETRY_PAUSES_MS[attempt - 1];
  if (!pause) return Stream.concat(record, Stream.fail(new EngineError({ reason: failure.reason, message })));
  return Stream.concat(
    warning(`trying again in ${pause / 1000} s: ${message}`),
    Stream.unwrap(Effect.as(Effect.sleep(pause), runTurn(options, attempt + 1))),
  );
};
