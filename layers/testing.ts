// Fakes for users' tests: `import { ... } from "mouser-harness/testing"`.
export { layerApprover } from "./approver/fixed.ts";
export { type EngineScript, layerScriptedEngine, type ScriptedTurn } from "./engine/scripted.ts";
export { layerScriptedMcp } from "./mcp/scripted.ts";
export { layerScriptedModel, type ModelScript } from "./model/scripted.ts";
export { layerScriptedProbe, type ScriptedProbeOptions } from "./probe/scripted.ts";
export { layerMemorySessions } from "./sessions/memory.ts";
export { layerMemoryTrace } from "./trace/memory.ts";
export { layerScriptedWeb } from "./web/scripted.ts";
export { layerMemoryWorkspace, memoryWorkspace } from "./workspace/memory.ts";
