import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { TestResult } from "../../services/Probe.ts";

/** A script for Node that is loaded into the processes of a check for which `when` holds. See `nodePreload.ts`. */
export interface NodeHook {
  readonly when: string;
  readonly source: string;
}

/** Reads a runner's report from a check's output, a line at a time. */
export interface OutputReader {
  /** Found in every piece of output that has a line which matters. Other pieces may be left out. */
  readonly sign: RegExp;
  readonly line: (text: string) => void;
  readonly results: () => ReadonlyArray<TestResult>;
}

/**
 * How to get the names of tests from one runner, without touching the check's command.
 * The shell parts run in the check's folder, with `$MOUSER_REPORTS` naming a new folder and `$check` the command.
 * That folder holds a file `started`, which is older than anything that the check writes.
 */
export interface Runner {
  /** Shell that runs before the check, to set variables. */
  readonly before?: string;
  /** Shell that runs after it. */
  readonly after?: string;
  /** Shell that runs first in a scratch copy, names or none: `$MOUSER_COPY` stands in for `$MOUSER_ORIGIN`. */
  readonly inCopy?: string;
  readonly nodeHook?: NodeHook;
  /** Reads each report that was left under a name ending in `.<extension>`. A relative suite starts at the check's folder. */
  readonly report?: { readonly extension: string; readonly parse: (text: string) => ReadonlyArray<TestResult> };
  readonly output?: () => OutputReader;
  /** Lines that were printed only because names were asked for. */
  readonly noise?: RegExp;
}

const decodeResults = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Array(TestResult)));

/** The report that Mouser's own hooks write: on each line, a JSON list of results. */
export const hookReports: Runner = {
  report: {
    extension: "results",
    parse: (text) => text.split("\n").flatMap((line) => Option.getOrElse(decodeResults(line), () => [])),
  },
};

export const suiteResult = (suite: string, loaded: boolean): TestResult => ({
  suite,
  name: "",
  status: loaded ? "loaded" : "unloaded",
});

export const isRed = ({ status }: TestResult): boolean => status === "failed" || status === "unloaded";

export const testRan = ({ status }: TestResult): boolean => status === "passed" || status === "failed";
