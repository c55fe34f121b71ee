import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import type { Approval, ApprovalRequest, ApproverService } from "../../services/Approver.ts";
import { oneLine } from "../../src/text/clip.ts";
import { paint, type Screen } from "./screen.ts";

const ANSWERS: ReadonlyMap<string, Approval> = new Map([
  ["y", "yes"],
  ["yes", "yes"],
  ["a", "always"],
  ["always", "always"],
]);

export const colouredDiff = (diff: string): string =>
  diff.replace(/^[-+@].*$/gm, (line) => paint(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "cyan", line));

/** What is approved must be what runs, so a control character is shown and not dropped. */
export const visible = (text: string): string =>
  text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** Asks on standard error and reads a line from standard input. Anything but yes or always is no. */
export const terminalApprover = Effect.fnUntraced(function* (
  screen: Screen,
): Effect.fn.Return<ApproverService, never, Scope.Scope> {
  const scope = yield* Effect.scope;
  const lines = yield* Effect.acquireRelease(
    Effect.promise(async () =>
      (await import("node:readline")).createInterface({ input: process.stdin, terminal: false }),
    ),
    (reader) => Effect.sync(() => reader.close()),
  ).pipe(
    Effect.map((reader) => reader[Symbol.asyncIterator]()),
    Scope.provide(scope),
    Effect.cached,
  );
  const ask = Effect.fnUntraced(function* (request: ApprovalRequest): Effect.fn.Return<Approval> {
    const answers = yield* lines;
    process.stderr.write(`${colouredDiff(visible(request.preview).trimEnd())}\n`);
    process.stderr.write(
      paint("bold", `Allow ${request.tool}? [y]es, [N]o, [a]lways for ${oneLine(visible(request.scope), 60)}: `),
    );
    const { value = "" } = yield* Effect.promise(() => answers.next());
    if (!process.stdin.isTTY) process.stderr.write("\n");
    return ANSWERS.get(String(value).trim().toLowerCase()) ?? "no";
  });
  return { ask: (request) => screen.without(ask(request)) };
});
