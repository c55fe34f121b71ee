import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import type { Exec, ExecEvent, ExecOptions, WorkspaceError } from "../../services/Workspace.ts";
import { joinPath } from "../../src/text/paths.ts";
import { type Child, startChild } from "./child.ts";
import { makeReaper } from "./reaper.ts";
import { type Environment, withoutSecrets } from "./variables.ts";

const feed = (child: Child, stdin: ExecOptions["stdin"]): Effect.Effect<void, never, Scope.Scope> => {
  if (Stream.isStream(stdin))
    return Effect.forkScoped(Effect.ensuring(Stream.runForEach(stdin, child.write), child.endInput));
  if (stdin !== undefined) child.send(stdin);
  return child.endInput;
};

/** Runs commands on this machine, each in a process group of its own that dies with Mouser. */
export const makeLocalExec = Effect.fnUntraced(function* (
  root: string,
  environment: Environment,
): Effect.fn.Return<Exec, WorkspaceError, Scope.Scope> {
  const reaper = yield* makeReaper;
  const publicEnvironment = withoutSecrets(environment);
  const scopeMarks = new WeakMap<Scope.Scope, string>();
  let marks = 0;

  // Marks nest, so one sweep at the end of a scope covers every command that ran in it.
  const markOf = Effect.fnUntraced(function* (background: Scope.Scope): Effect.fn.Return<string> {
    const known = scopeMarks.get(background);
    if (known) return known;
    const mark = `${++marks}:`;
    scopeMarks.set(background, mark);
    yield* Scope.addFinalizer(background, reaper.sweep(mark));
    return mark;
  });

  const start = Effect.fnUntraced(function* (
    argv: ReadonlyArray<string>,
    { actor, background, cwd = "", env, secrets, stdin }: ExecOptions,
  ): Effect.fn.Return<Stream.Stream<ExecEvent>, WorkspaceError, Scope.Scope> {
    const mark = `${background ? yield* markOf(background) : ""}${++marks}:`;
    const child = yield* startChild(argv, {
      cwd: joinPath(root, cwd),
      env: {
        ...(secrets?.length ? withoutSecrets(environment, secrets) : publicEnvironment),
        ...env,
        [reaper.variable]: mark,
      },
      takesInput: stdin !== undefined,
      mayLeaveStragglers: actor !== "mouser",
    });
    const forget = reaper.watch(child.pid);
    const stop = Effect.map(child.stop, forget);
    let finished = false;
    yield* Effect.addFinalizer(() => (finished ? Effect.void : Effect.andThen(stop, reaper.sweep(mark))));
    yield* feed(child, stdin);

    const exit = Effect.gen(function* () {
      const code = yield* child.exitCode;
      yield* background && child.hasSurvivors() ? Scope.addFinalizer(background, stop) : stop;
      finished = true;
      return { _tag: "Exit", code } as const;
    });
    return Stream.concat(child.output, Stream.fromEffect(exit));
  }, Effect.uninterruptible);

  return (argv, options = {}) => Stream.unwrap(start(argv, options));
});
