import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { PolicyError } from "../../services/Policy.ts";
import { Probe, type ProbeError } from "../../services/Probe.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { Progress } from "../../src/progress.ts";
import { verificationJson } from "../../src/report/verification.ts";
import { jsonLine } from "../../src/text/json.ts";
import { verify } from "../../src/verdict/verify.ts";
import type { VerifyFlags } from "../commands/verdict.ts";
import { Ended } from "../exit.ts";
import { painter, printOut } from "../output.ts";
import { showProgress } from "../views/progress.ts";
import { openScreen } from "../views/screen.ts";
import { verificationSummary } from "../views/summary.ts";
import { openProbe, openProject } from "../wiring/project.ts";

export const verifyTree = Effect.fnUntraced(function* (
  flags: VerifyFlags,
): Effect.fn.Return<void, WorkspaceError | ProbeError | PolicyError | UsageError | Ended, Scope.Scope> {
  const probe = yield* openProbe(yield* openProject(flags));
  const screen = yield* openScreen;
  const verification = yield* verify(flags.base, flags).pipe(
    Effect.provideService(Probe, probe),
    Effect.provideService(
      Progress,
      process.stderr.isTTY ? showProgress(screen, { detailed: false }) : () => Effect.void,
    ),
  );
  screen.status(undefined);
  yield* printOut(
    flags.json || flags.format === "json"
      ? jsonLine(verificationJson(verification))
      : verificationSummary(verification, painter(process.stdout)),
  );
  return yield* new Ended({ ending: verification.outcome });
}, Effect.scoped);
