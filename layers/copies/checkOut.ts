import * as Effect from "effect/Effect";
import * as Schedule from "effect/Schedule";
import * as Semaphore from "effect/Semaphore";
import type { Snapshot } from "../../services/Probe.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { splitNul } from "../../src/text/bytes.ts";
import { script } from "../../src/workspace/commands.ts";
import { borrow, LIST_UNSTORED } from "../probe/git/borrow.ts";
import { inStore, type Store, textInStore } from "../probe/git/store.ts";
import type { Parent } from "./commit.ts";

/** The folder in a batch with what the stores of its copies have in common. */
export const SHARED = "shared";

// The objects are hard links, so that the copies outlive the run whose snapshot they started from.
const PREPARE = `
shared=$1/${SHARED}; shift
mkdir -p "$shared/objects" "$shared/settings"
cp -Rl "$store/objects/." "$shared/objects" 2>/dev/null || cp -Rf "$store/objects/." "$shared/objects"
(cd "$store" && cp -R HEAD config excludes ignore info refs "$shared/settings/")
${LIST_UNSTORED}`;

/** Readies a batch's folder, and lists what no snapshot holds: files that are ignored, or too large. */
export const prepareBatch = (
  origin: Store,
  batch: string,
  ignoreArguments: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>, WorkspaceError> =>
  Effect.map(textInStore(origin, PREPARE, [batch, ...ignoreArguments]), splitNul);

const CHECK_OUT = `
store=$1; top=$2
cp -R "\${store%/*/*}/${SHARED}/settings" "$store"
ln -s ../../${SHARED}/objects "$store/objects"
mkdir -p "$top/$5"
cd "$top"
kept -c core.splitIndex=false read-tree "$3"
kept -c core.splitIndex=false -c checkout.workers=0 checkout-index -a -f -u
if [ -z "$4" ]; then exec git init -q; fi
# Starting from this index spares git from reading every file again.
cp -p "$store/index" "$(git rev-parse --git-path index)"
git read-tree --reset HEAD`;

// Git reads every worktree's entry when it adds or removes one, and fails on one that is half written.
// The permit orders this process's own calls, and the retries get past those of another process.
const worktrees = Semaphore.makeUnsafe(1);

const worktree = (
  workspace: WorkspaceService,
  { gitDir }: Parent,
  args: ReadonlyArray<string>,
): Effect.Effect<void, WorkspaceError> =>
  script(workspace, 'exec git "$@"', [`--git-dir=${gitDir}`, "worktree", ...args]).pipe(
    Effect.retry({ times: 4, schedule: Schedule.jittered(Schedule.exponential("20 millis")) }),
    worktrees.withPermit,
  );

/** Fills a copy's work tree and its store. Without a commit to start from, it gets an empty repository of its own. */
export const checkOut = Effect.fnUntraced(function* (
  origin: Store,
  copy: Store,
  from: { readonly snapshot: Snapshot; readonly base: Parent | null; readonly unstored: ReadonlyArray<string> },
): Effect.fn.Return<void, WorkspaceError> {
  const { top } = copy.repository;
  const { snapshot, base, unstored } = from;
  if (base) yield* worktree(origin.workspace, base, ["add", "-q", "--detach", "--no-checkout", top, base.commit]);
  yield* inStore(origin, CHECK_OUT, [copy.folder, top, snapshot, base?.commit ?? "", origin.repository.prefix]);
  yield* borrow(origin, unstored, top);
});

/** Takes a deleted copy off git's list. Unlike pruning, that leaves the user's own worktrees alone. */
export const forgetWorktree = (workspace: WorkspaceService, base: Parent, top: string): Effect.Effect<void> =>
  Effect.ignore(worktree(workspace, base, ["remove", "--force", "--force", top]));
