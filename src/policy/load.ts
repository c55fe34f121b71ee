import * as Effect from "effect/Effect";
import * as Jsonc from "effect/encoding/Jsonc";
import * as Predicate from "effect/Predicate";
import * as Rec from "effect/Record";
import * as Result from "effect/Result";
import { DEFAULT_POLICY, type Policy, PolicyError } from "../../services/Policy.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { harnessPaths, MERIS } from "../meris.ts";
import { joinPath, upwards } from "../text/paths.ts";
import { folderReader, type TextReader } from "../workspace/reader.ts";
import { locateRepository } from "../workspace/repository.ts";
import { parsePolicy } from "./parse.ts";

type Fields = { readonly [key: PropertyKey]: unknown };

const NAMES = ["policy.json", "settings.json", "app.json"] as const;

/** Every path, from a workspace, that can hold a part of its policy. */
export const POLICY_PATHS: ReadonlyArray<string> = NAMES.flatMap(harnessPaths);

/** The files that can hold the policy of a workspace: its own, and those of the folders above it. */
export const policyInputs = (prefix: string): ReadonlyArray<string> =>
  upwards(prefix).flatMap((folder) => POLICY_PATHS.map((path) => joinPath(folder, path)));

const parseFile = (file: string, text: string): Result.Result<Fields, PolicyError> =>
  Jsonc.parse(text, { allowTrailingComma: true }).pipe(
    Result.mapError(({ message }) => `not valid JSON${text.includes("\0") ? " (save it as UTF-8)" : ""}: ${message}`),
    Result.filterOrFail(Predicate.isObject, () => "expected a JSON object"),
    Result.mapError((problem) => new PolicyError({ file, problem })),
  );

const overlay = (under: Fields, over: Fields): Fields => ({
  ...under,
  ...Rec.map(over, (value, key) => {
    const below = under[key];
    return Predicate.isObject(value) && Predicate.isObject(below) ? { ...below, ...value } : value;
  }),
});

// `app.json` belongs to a host, and lends only its checks.
const lentByApp = ({ verify }: Fields): Fields =>
  Predicate.isObject(verify)
    ? { verify: Rec.filter(verify, (_, key) => key === "checks" || key === "timeoutSec") }
    : {};

export interface PlacedPolicy {
  readonly policy: Policy;
  /** The folder whose policy it is. Its checks run there. */
  readonly folder: string;
}

/** The nearest policy at or above the workspace, from the texts of `policyInputs`. */
export const policyFrom = (
  files: ReadonlyMap<string, string>,
  prefix: string,
): Result.Result<PlacedPolicy, PolicyError> =>
  Result.gen(function* () {
    const folder = upwards(prefix).find((at) => POLICY_PATHS.some((path) => files.has(joinPath(at, path))));
    if (folder === undefined) return { policy: DEFAULT_POLICY, folder: prefix };

    const part = (name: string, pick: (fields: Fields) => Fields): Result.Result<Fields, PolicyError> => {
      const file = harnessPaths(name)
        .map((path) => joinPath(folder, path))
        .find((path) => files.has(path));
      if (file === undefined) return Result.succeed({});
      // Each file is decoded alone first, so that an error names the right one.
      return parseFile(file, files.get(file) ?? "").pipe(
        Result.map(pick),
        Result.flatMap((fields) => Result.map(parsePolicy(fields, file), () => fields)),
      );
    };
    const settings = yield* part("settings.json", (fields) => overlay({ permissions: { deny: MERIS.deny } }, fields));
    const own = overlay(settings, yield* part("policy.json", (fields) => fields));
    const app = "verify" in own ? {} : yield* part("app.json", lentByApp);
    return { policy: yield* parsePolicy({ ...app, ...own }), folder };
  });

export const readPolicy = <E>(read: TextReader<E>, prefix: string): Effect.Effect<PlacedPolicy, E | PolicyError> =>
  Effect.flatMap(read(policyInputs(prefix)), (files) => Effect.fromResult(policyFrom(files, prefix)));

/** The policy of a workspace, or the defaults where it has none. */
export const loadPolicy = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
): Effect.fn.Return<Policy, WorkspaceError | PolicyError> {
  const { top, prefix } = yield* locateRepository(workspace);
  return (yield* readPolicy(folderReader(workspace, top), prefix)).policy;
});
