import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { type Exec, type ExecEvent, WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { toBytes } from "../../src/text/bytes.ts";
import { workspaceFromExec } from "../workspace/fromExec.ts";
import { localWorkspace } from "../workspace/local.ts";
import { prefixWorkspace } from "../workspace/prefix/index.ts";
import type { Environment } from "../workspace/variables.ts";
import { type Answer, streamOf } from "./iterate.ts";

export interface HostCommand {
  /** Absolute. Without it, the command starts wherever the host starts commands. */
  readonly cwd: string | undefined;
  /** To lay over the far side's environment. `undefined` removes a variable. */
  readonly env: Environment;
  /** All of the input. */
  readonly stdin: Uint8Array;
  /** When it is aborted, the command and all that it started must stop. */
  readonly signal: AbortSignal;
}

const Output = Schema.optional(Schema.Union([Schema.String, Schema.Uint8Array]));
const HostOutput = Schema.Struct({ stdout: Output, stderr: Output, code: Schema.optional(Schema.Int) });
/** All of a command's output, or a piece of it. Only the last piece has a `code`. */
export type HostOutput = typeof HostOutput.Type;

export interface HostWorkspace {
  readonly root: string;
  readonly exec: (argv: ReadonlyArray<string>, command: HostCommand) => Answer<HostOutput, HostOutput>;
}

/** A folder on this machine, one behind a command prefix, or one that the host reaches in its own way. */
export type WorkspaceChoice =
  string | { readonly root: string; readonly prefix: string | ReadonlyArray<string> } | HostWorkspace;

const failed = (why: string): WorkspaceError =>
  new WorkspaceError({ reason: "Spawn", message: `the workspace's exec failed: ${why}` });

const decodeOutput = Schema.decodeUnknownEffect(HostOutput);

const eventsOf = ({ stdout, stderr, code }: HostOutput): ReadonlyArray<ExecEvent> => [
  ...(stdout?.length ? [{ _tag: "Stdout", bytes: toBytes(stdout) } as const] : []),
  ...(stderr?.length ? [{ _tag: "Stderr", bytes: toBytes(stderr) } as const] : []),
  ...(code === undefined ? [] : [{ _tag: "Exit", code } as const]),
];

const execOf =
  (host: HostWorkspace): Exec =>
  (argv, { cwd, env = {}, stdin = "" } = {}) => {
    if (Stream.isStream(stdin))
      return Stream.fail(failed("it takes all of its input at once, so it cannot run an MCP server or an ACP agent"));
    let exited = false;
    return streamOf(
      (signal) => host.exec(argv, { cwd, env, stdin: toBytes(stdin), signal }),
      (whole) => [whole],
      failed,
    ).pipe(
      Stream.mapEffect((piece) => Effect.mapError(decodeOutput(piece), ({ message }) => failed(message))),
      Stream.map((piece) => {
        exited = piece.code !== undefined;
        return eventsOf(piece);
      }),
      Stream.flattenIterable,
      Stream.concat(Stream.suspend(() => (exited ? Stream.empty : Stream.fail(failed("it gave no exit code"))))),
    );
  };

/** `mask` holds keys that are not in this process's environment. */
export const openWorkspace = (
  choice: WorkspaceChoice,
  mask: Environment | undefined,
): Effect.Effect<WorkspaceService, WorkspaceError, Scope.Scope> => {
  if (typeof choice === "string") return localWorkspace({ root: choice, mask });
  return "exec" in choice
    ? workspaceFromExec({ root: choice.root, exec: execOf(choice), mask })
    : prefixWorkspace({ ...choice, mask });
};
