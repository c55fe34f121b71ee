import { execFile } from "node:child_process";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { promisify } from "node:util";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { stateDir } from "../../layers/home.ts";
import { RunState } from "../../src/loop/RunState.ts";
import { formatFinding } from "../../src/report/format.ts";
import { RECORD_FILE } from "../../src/runs/store.ts";
import { printable } from "../../src/text/printable.ts";
import { Finding } from "../../src/verdict/Finding.ts";
import { failingChecks } from "../../src/verdict/Standard.ts";

/** What a run and a verification have in common. */
export interface Verdict {
  readonly outcome: string;
  readonly reason: string;
  readonly failing: ReadonlyArray<{ readonly name: string; readonly excerpt: string }>;
  readonly findings: ReadonlyArray<Finding>;
}

export interface Printed {
  readonly stdout: string;
  /** Why there is no output, if there is none. */
  readonly complaint: string;
}

export interface Problem {
  readonly path: string;
  readonly message: string;
  readonly code: string;
  readonly isWaived: boolean;
}

export const noVerdict = (reason: string): Verdict => ({ outcome: "error", reason, failing: [], findings: [] });

const decodeVerification = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({
      version: Schema.Literal(1),
      outcome: Schema.Literals(["satisfied", "failing", "blocked"]),
      reason: Schema.String,
      checks: Schema.Array(
        Schema.Struct({ name: Schema.String, pass: Schema.Boolean, excused: Schema.Boolean, excerpt: Schema.String }),
      ),
      findings: Schema.Array(Finding),
    }),
  ),
);

/** Reads what `mouser verify --json` printed. */
export const verdictOfVerify = ({ stdout, complaint }: Printed): Verdict =>
  Option.match(decodeVerification(stdout), {
    onNone: () => noVerdict(complaint.trim() || "mouser verify printed nothing that this extension can read"),
    onSome: ({ outcome, reason, checks, findings }) => ({
      outcome,
      reason,
      findings,
      failing: checks.filter(({ pass, excused }) => !pass && !excused),
    }),
  });

const decodeRun = Schema.decodeUnknownOption(Schema.fromJsonString(RunState));

/** The verdict that the workspace's latest run stored, if it ended after `since`. */
export const latestRunVerdict = async (root: string, since: number): Promise<Verdict | undefined> => {
  const runs = `${stateDir(await realpath(root))}/runs`;
  const file = `${runs}/${(await readdir(runs).catch(() => [])).sort().at(-1)}/${RECORD_FILE}`;
  const written = await stat(file).catch(() => undefined);
  const run =
    written && written.mtimeMs >= since ? Option.getOrUndefined(decodeRun(await readFile(file, "utf8"))) : undefined;
  if (!run?.conclusion) return undefined;
  return { ...run.conclusion, failing: failingChecks(run.standard, run.results), findings: run.verdict.findings };
};

/** A finding's paths start at the top of the repository. What names no file is put on the workspace. */
export const problemsOf = async (root: string, { failing, findings }: Verdict): Promise<ReadonlyArray<Problem>> => {
  const up = await promisify(execFile)("git", ["rev-parse", "--show-cdup"], { cwd: root }).then(
    ({ stdout }) => stdout.trim(),
    () => "",
  );
  return [
    ...findings.flatMap((finding) =>
      (finding.paths.length > 0 ? finding.paths.map((path) => resolve(root, up, path)) : [root]).map((path) => ({
        path,
        message: printable(formatFinding(finding)),
        code: finding.kind,
        isWaived: finding.waivedBy !== undefined,
      })),
    ),
    ...failing.map(({ name }) => ({
      path: root,
      message: printable(`The check ${name} is failing.`),
      code: "check",
      isWaived: false,
    })),
  ];
};
