// `mouser --version` loads this module alone, so it imports nothing but Node's own modules.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";

export interface Lookup {
  /** The value of `--opencode-bin`. */
  readonly flag?: string | undefined;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
}

/** The versions that `doctor --strict-compat` accepts. */
export const COMPATIBLE_VERSIONS: ReadonlyArray<string> = ["1.18.27", "1.14.22"];

const VERSION_TIMEOUT_MS = 20_000;

const isExecutable = (path: string): boolean => {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
};

const packageBins = (folder: string): Array<string> => [
  resolve(folder, "node_modules/.bin"),
  ...(dirname(folder) === folder ? [] : packageBins(dirname(folder))),
];

/** The executable that the user named, if any. */
export const namedOpenCode = ({ flag, env }: Lookup): string | undefined =>
  flag?.trim() || env.MOUSE_OPENCODE_BIN?.trim() || undefined;

/** An absolute path. A named executable that is missing is never replaced by another. */
export const findOpenCode = (lookup: Lookup): string | undefined => {
  const name = namedOpenCode(lookup);
  const cwd = resolve(lookup.cwd);
  const onPath = (lookup.env.PATH ?? "").split(delimiter).filter(Boolean);
  const folders = name?.includes("/") ? [cwd] : [...onPath, ...packageBins(cwd), ...(name ? [cwd] : [])];
  return folders.map((folder) => resolve(cwd, folder, name ?? "opencode")).find(isExecutable);
};

/** What `bin --version` says, or `undefined` if it does not work. */
export const openCodeVersion = async (bin: string, env?: Lookup["env"]): Promise<string | undefined> => {
  const { execFile } = await import("node:child_process");
  return new Promise<string | undefined>((done) => {
    execFile(bin, ["--version"], { env, timeout: VERSION_TIMEOUT_MS, killSignal: "SIGKILL" }, (error, stdout) =>
      done(error ? undefined : /\d+\.\d+\.\d+[\w.+-]*/.exec(stdout)?.[0]),
    ).stdin?.end();
  }).catch(() => undefined);
};

export type VersionVerdict = "compatible" | "untested" | "unavailable";

/** `doctor` fails on `unavailable`, and with `--strict-compat` on `untested` too. */
export const versionVerdict = (version: string | undefined): VersionVerdict => {
  if (version === undefined) return "unavailable";
  return COMPATIBLE_VERSIONS.includes(version) ? "compatible" : "untested";
};
