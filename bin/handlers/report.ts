import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ProbeError } from "../../services/Probe.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { reportHtml } from "../../src/report/html.ts";
import { reportMarkdown } from "../../src/report/markdown.ts";
import { buildReport } from "../../src/report/model.ts";
import { chooseRun, isRunState } from "../../src/runs/store.ts";
import type { ReportFlags } from "../commands/verdict.ts";
import { printErr, printOut } from "../output.ts";
import { openProbe, openProject } from "../wiring/project.ts";
export const report = Effect.fnUntraced(function* (
  flags: ReportFlags,
): Effect.fn.Return<void, WorkspaceError | ProbeError | UsageError, Scope.Scope> {
  const project = yield* openProject(flags);
  const { id, record } = yield* chooseRun(project.workspace, isRunState, flags.run);
  if (flags.html === undefined) return yield* printOut(reportMarkdown(buildReport(id, record, "")));
  const diff = yield* (yield* openProbe(project, { from: id })).patch(record.standard.start, record.tree);
  yield* project.workspace.writeFile(resolve(flags.html), reportHtml(buildReport(id, record, diff)));
  yield* printErr(`Wrote ${flags.html}.`);
}, Effect.scoped);
