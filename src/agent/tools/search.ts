import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import { toText } from "../../text/bytes.ts";
import { refuse, type ToolFailure, type ToolOutput } from "./tool.ts";

export interface Search {
  readonly ripgrep: ReadonlyArray<string>;
  /** The same search for `git grep`, where there is no ripgrep. */
  readonly gitGrep: ReadonlyArray<string>;
  /** What ends a record of the output. */
  readonly separator: string;
  /** Makes a line of the result from a record, or leaves it out. */
  readonly take: (record: string) => string | undefined;
  readonly limit: number;
}

// Neither program follows links. Both honour ignore files, with or without a repository.
const RIPGREP = ["--no-config", "--hidden", "--no-require-git", "--no-messages", "--null", "--glob=!.git"];
const GIT_GREP = ["git", "grep", "--no-index", "--exclude-standard", "-z"];
const NOT_FOUND = 127;

/** Searches with the best program there is, and stops it as soon as there are more results than are shown. */
export const search = Effect.fnUntraced(
  function* (
    workspace: WorkspaceService,
    { ripgrep, gitGrep, separator, take, limit }: Search,
  ): Effect.fn.Return<ToolOutput, ToolFailure> {
    const found: Array<string> = [];
    let problem = "";
    const attempt = Effect.fnUntraced(function* (
      argv: ReadonlyArray<string>,
    ): Effect.fn.Return<number, WorkspaceError> {
      const decoder = new TextDecoder();
      let partial = "";
      let code = 0;
      problem = "";
      yield* Stream.runForEachWhile(workspace.exec(argv, { actor: "mouser" }), (event) =>
        Effect.sync(() => {
          if (event._tag === "Exit") code = event.code;
          else if (event._tag === "Stderr") problem ||= toText(event.bytes);
          else {
            const records = (partial + decoder.decode(event.bytes, { stream: true })).split(separator);
            partial = records.pop() ?? "";
            found.push(...records.flatMap((record) => take(record.replace(/^\.\//, "")) ?? []));
          }
          return found.length <= limit;
        }),
      );
      return code;
    });
    const code = yield* attempt([(yield* workspace.ripgrep) ?? "rg", ...RIPGREP, ...ripgrep]).pipe(
      Effect.catchIf(
        (error) => error.reason === "NotFound",
        () => Effect.succeed(NOT_FOUND),
      ),
    );
    if (code === NOT_FOUND) yield* attempt([...GIT_GREP, ...gitGrep]);
    if (found.length === 0) return problem ? yield* refuse(problem.trim()) : { text: "No matches." };
    const shown = found.slice(0, limit).sort(new Intl.Collator("en", { numeric: true }).compare);
    return {
      text:
        shown.join("\n") + (found.length > limit ? `\n[only ${limit} are shown; narrow the search for the rest]` : ""),
    };
  },
  Effect.timeoutOrElse({ duration: "60 seconds", orElse: () => refuse("The search took over 60 s. Narrow it.") }),
);
