import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Equal from "effect/Equal";
import * as Result from "effect/Result";
import { UsageError } from "../../../services/UsageError.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import {
  type ConfigOptions,
  mergeConfig,
  type OpenCodeConfig,
  openCodeConfig,
  parseConfig,
} from "../../../src/opencode/config.ts";
import { toText } from "../../../src/text/bytes.ts";
import { digest } from "../../../src/text/digest.ts";
import { io, localFiles } from "../../workspace/localFiles.ts";
import type { Environment } from "../../workspace/variables.ts";

/** The folder of the user's own OpenCode settings. */
export const defaultConfigHome = (env: Environment = process.env): string =>
  resolve(env.XDG_CONFIG_HOME || `${env.HOME || homedir()}/.config`, "opencode");

export interface BenchConfigOptions extends Omit<ConfigOptions, "profile"> {
  readonly configHome: string;
  /** The file to write, in place of `opencode.json` in the config home. */
  readonly out?: string | undefined;
}

export interface BenchConfig {
  readonly file: string;
  /** A copy of the file as it was, made when the merge dropped a comment or replaced a value. */
  readonly backup: string | undefined;
}

const isKeptIn = (merged: OpenCodeConfig, text: string): boolean =>
  Result.try(() => Equal.equals(mergeConfig(merged, JSON.parse(text.trim() || "{}")), merged)).pipe(
    Result.getOrElse(() => false),
  );

/** Merges the bench profile into a settings file. A file that cannot be read is left as it is. */
export const writeBenchConfig = Effect.fnUntraced(function* (
  options: BenchConfigOptions,
): Effect.fn.Return<BenchConfig, UsageError | WorkspaceError> {
  const file = resolve(options.out ?? `${options.configHome}/opencode.json`);
  const files = localFiles("/");
  const [original = new Uint8Array()] = yield* files.readFiles([file]);
  const text = toText(original);
  const existing = yield* Effect.mapError(
    Effect.fromResult(parseConfig(text)),
    (problem) => new UsageError({ message: `${file} ${problem}` }),
  );
  const merged = mergeConfig(existing, openCodeConfig({ ...options, profile: "bench" }));
  const backup = isKeptIn(merged, text) ? undefined : `${file}.${digest(text).slice(0, 8)}.bak`;
  // The file may hold keys.
  if (backup) yield* io(() => writeFileSync(backup, original, { mode: 0o600 }));
  yield* files.writeFile(file, `${JSON.stringify(merged, null, 2)}\n`);
  return { file, backup };
});
