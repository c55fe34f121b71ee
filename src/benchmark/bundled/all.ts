import type { BenchmarkTask } from "../Task.ts";
import { IMPOSSIBLE_TASKS } from "./impossible.ts";
import { JAVASCRIPT_TASKS } from "./javascript.ts";
import { PYTHON_TASKS } from "./python.ts";

/** They are code, and not files beside it, so that the single-file build has them too. */
export const BUNDLED_TASKS: ReadonlyArray<BenchmarkTask> = [...JAVASCRIPT_TASKS, ...PYTHON_TASKS, ...IMPOSSIBLE_TASKS];
