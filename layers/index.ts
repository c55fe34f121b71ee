// The library: `import { ... } from "mouser-harness"`.
export * from "../services/Approver.ts";
export * from "../services/Engine.ts";
export * from "../services/Mcp.ts";
export * from "../services/Model.ts";
export * from "../services/Policy.ts";
export * from "../services/Probe.ts";
export * from "../services/Sessions.ts";
export * from "../services/Tokens.ts";
export * from "../services/Trace.ts";
export * from "../services/UsageError.ts";
export * from "../services/Web.ts";
export * from "../services/Workspace.ts";
export type { NativeOptions } from "../src/agent/engine.ts";
export { definitionOfDone } from "../src/checks/definitionOfDone.ts";
export {
  checksFromEcosystem,
  checksFromPackageJson,
  detectEcosystem,
  detectEcosystemCommand,
  type Ecosystem,
  pytestCommand,
} from "../src/checks/detect.ts";
export { classifyInferenceFailure } from "../src/failures.ts";
export { Budget, budgetOf, MIN_ROUND_MS } from "../src/loop/budget.ts";
export { type Answer, type ConverseOptions, converse } from "../src/loop/converse.ts";
export { RunState } from "../src/loop/RunState.ts";
export { round } from "../src/loop/round.ts";
export { type LoopError, type LoopOptions, type LoopResult, runCompletionLoop } from "../src/loop/run.ts";
export { pinRun, resumeRun, type StartOptions, takeBaseline } from "../src/loop/start.ts";
export { loadPolicy } from "../src/policy/load.ts";
export { parseChecks, parsePermissions, parsePolicy } from "../src/policy/parse.ts";
export { permissionRulesForTool } from "../src/policy/permissions.ts";
export { Progress, type RunEvent } from "../src/progress.ts";
export { AGENT_PROMPT_MAX_CHARS, buildAgentPrompt } from "../src/prompts/agent.ts";
export { buildContinuePrompt } from "../src/prompts/rounds.ts";
export { parseAuditBlock } from "../src/task/audit.ts";
export {
  type AuditReport,
  applyAudit,
  auditFromSandboxProbe,
  initTaskState,
  TaskState,
} from "../src/task/taskState.ts";
export { shellPath } from "../src/text/paths.ts";
export { parseTrace } from "../src/trace.ts";
export { Finding } from "../src/verdict/Finding.ts";
export { VERIFICATION_PATH } from "../src/verdict/paths.ts";
export type { VerdictOptions } from "../src/verdict/Standard.ts";
export { type Verification, verify } from "../src/verdict/verify.ts";
export { MOUSE_VERSION } from "../src/version.ts";
export { capture, LOCAL_EXEC_TIMEOUT_CODE, runCommand } from "../src/workspace/commands.ts";
export { headSha } from "../src/workspace/repository.ts";
export { layerApprover } from "./approver/fixed.ts";
export { type AcpOptions, AGENTS_OWN_MODEL, layerAcpEngine } from "./engine/acp/index.ts";
export { layerNativeEngine } from "./engine/native.ts";
export { layerOpenCode, locateOpenCode, type OpenCodeOptions } from "./engine/opencode/index.ts";
export { mouseHome, runsDir, traceFile, workspaceSlug } from "./home.ts";
export { layerLocal, layerStandard, layerStandardEngine } from "./local.ts";
export { layerMcp, layerMcpWith } from "./mcp/live.ts";
export { layerModel, type ModelOptions } from "./model/live.ts";
export { gitProbe, layerGitProbe } from "./probe/git/probe.ts";
export { deletedVerificationFiles, fingerprint, makeProbe } from "./probe/makeProbe.ts";
export { layerJsonlSessions } from "./sessions/jsonl.ts";
export { layerTelemetry } from "./telemetry/index.ts";
export { layerJsonlTrace, openTrace } from "./trace/jsonl.ts";
export { layerWeb, layerWebWith } from "./web/live.ts";
export { type ExecWorkspaceOptions, layerWorkspaceFromExec, workspaceFromExec } from "./workspace/fromExec.ts";
export { layerLocalWorkspace, localWorkspace } from "./workspace/local.ts";
export { layerPrefixWorkspace, type PrefixWorkspaceOptions, prefixWorkspace } from "./workspace/prefix/index.ts";
export { layerSandbox, type SandboxSettings, sandboxed } from "./workspace/sandbox/index.ts";
