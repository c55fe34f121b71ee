import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { PolicyCheck, PolicyError } from "../../services/Policy.ts";
import { type Check, type CheckResult, Probe, type ProbeError, type ProbeService } from "../../services/Probe.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceService } from "../../services/Workspace.ts";
import { runChecks } from "../../src/checks/run.ts";
import { judge } from "../../src/verdict/judge.ts";
import { checkOptionsOf, draftStandard, harnessOf } from "../../src/verdict/Standard.ts";
import { gitProbe } from "./git/probe.ts";

export interface MakeProbeOptions {
  readonly workspace: WorkspaceService;
  /** What `tampering` compares with. Without it, that is the workspace as it is now. */
  readonly runStartSha?: string | null | undefined;
  /** Replaces the checks that would be found. */
  readonly checks?: ReadonlyArray<PolicyCheck> | null | undefined;
  readonly checkTimeoutMs?: number | undefined;
}

/** A probe, with the three questions that a host with a loop of its own asks after each turn. */
export interface SimpleProbe extends ProbeService {
  /** Equal for equal content. */
  readonly fingerprint: () => Effect.Effect<string, ProbeError>;
  /** The tests, workflows and manifests that were deleted, and not moved. */
  readonly tampering: () => Effect.Effect<ReadonlyArray<string>, ProbeError>;
  readonly checks: () => Effect.Effect<ReadonlyArray<CheckResult>, ProbeError>;
}

export const makeProbe = Effect.fnUntraced(function* ({
  workspace,
  runStartSha,
  checks,
  checkTimeoutMs,
}: MakeProbeOptions): Effect.fn.Return<SimpleProbe, ProbeError | PolicyError | UsageError, Scope.Scope> {
  const probe = yield* gitProbe(workspace);
  const withProbe = Effect.provideService(Probe, probe);
  const now = yield* probe.snapshot;
  const draft = yield* withProbe(draftStandard(runStartSha ? yield* probe.revision(runStartSha, now) : now, {}));
  const standard = { ...draft, harness: yield* withProbe(harnessOf(draft)) };
  const pinned = checks?.map((check): Check => ({ ...check, cwd: probe.prefix, source: "policy" })) ?? standard.checks;
  const options = checkOptionsOf(standard.policy);
  return {
    ...probe,
    fingerprint: () => probe.snapshot,
    tampering: () =>
      Effect.map(withProbe(Effect.flatMap(probe.snapshot, (tree) => judge(standard, tree, []))), ({ findings }) =>
        findings.filter(({ kind }) => kind === "deleted").map(({ subject }) => subject),
      ),
    checks: () => withProbe(runChecks(pinned, { ...options, timeoutMs: checkTimeoutMs ?? options.timeoutMs }, "check")),
  };
});

/** Names the workspace's content. It does not depend on the commit, which is taken for Mouse's signature. */
export const fingerprint = (workspace: WorkspaceService, _sha?: string | null): Effect.Effect<string, ProbeError> =>
  Effect.scoped(Effect.flatMap(gitProbe(workspace), (probe) => probe.snapshot));

export const deletedVerificationFiles = (
  workspace: WorkspaceService,
  sha: string | null,
): Effect.Effect<ReadonlyArray<string>, ProbeError | PolicyError | UsageError> =>
  Effect.scoped(Effect.flatMap(makeProbe({ workspace, runStartSha: sha }), (probe) => probe.tampering()));
