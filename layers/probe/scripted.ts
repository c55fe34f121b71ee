import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import {
  type Change,
  type Check,
  type CheckResult,
  type FileVersion,
  type Override,
  Probe,
  ProbeError,
  type ProbeService,
  type Snapshot,
} from "../../services/Probe.ts";
import { diffOf } from "../../src/agent/tools/textFile.ts";
import { digest } from "../../src/text/digest.ts";

/** Files by path. A test changes the map, as an agent would the workspace. */
export type ScriptedFiles = Map<string, string>;

export interface ScriptedProbeOptions {
  readonly files: ScriptedFiles;
  /** Decides a check on some files: the workspace's, or a re-sit's. */
  readonly check?: (
    check: Check,
    files: ScriptedFiles,
  ) => boolean | Partial<CheckResult> | Effect.Effect<boolean | Partial<CheckResult>>;
  /** The commits that `revision` knows. */
  readonly revisions?: Readonly<Record<string, ReadonlyMap<string, string>>> | undefined;
  readonly prefix?: string | undefined;
  readonly onKeep?: ((record: string) => void) | undefined;
}

/** A probe on files in memory, whose checks are decided by a function. */
export const scriptedProbe = ({
  files,
  check = () => true,
  revisions = {},
  prefix = "",
  onKeep,
}: ScriptedProbeOptions): ProbeService => {
  const blobs = new Map<string, string>();
  const trees = new Map<string, ScriptedFiles>();
  const copies = new Map<string, ScriptedFiles>();

  const versionOf = (text: string | undefined): FileVersion | null => {
    if (text === undefined) return null;
    blobs.set(digest(text), text);
    return { kind: "file", id: digest(text) };
  };
  const save = (tree: ReadonlyMap<string, string>): Snapshot => {
    const id = digest(JSON.stringify([...tree].sort()));
    trees.set(id, new Map(tree));
    return id;
  };
  const treeOf = (snapshot: Snapshot): ScriptedFiles => trees.get(snapshot) ?? new Map();
  const changes = (from: Snapshot, to: Snapshot): Array<Change> =>
    [...new Set([...treeOf(from).keys(), ...treeOf(to).keys()])]
      .filter((path) => treeOf(from).get(path) !== treeOf(to).get(path))
      .sort()
      .map((path) => ({ path, before: versionOf(treeOf(from).get(path)), after: versionOf(treeOf(to).get(path)) }));
  const put = (tree: ScriptedFiles, path: string, override: Override): void => {
    if (override === null) tree.delete(path);
    else tree.set(path, typeof override === "string" ? override : (blobs.get(override.id) ?? ""));
  };
  const textAt = (tree: ScriptedFiles, path: string): string | undefined =>
    path.endsWith("/") && [...tree.keys()].some((known) => known.startsWith(path)) ? "" : tree.get(path);

  return {
    runId: "scripted",
    top: "/workspace",
    prefix,
    head: null,
    snapshot: Effect.sync(() => save(files)),
    revision: (ref) =>
      revisions[ref]
        ? Effect.succeed(save(revisions[ref]))
        : new ProbeError({ reason: "UnknownRevision", message: `there is no commit named ${ref}` }),
    changes: (from, to) => Effect.sync(() => changes(from, to)),
    patch: (from, to) =>
      Effect.sync(() =>
        changes(from, to)
          .map(({ path }) => diffOf(path, treeOf(from).get(path) ?? "", treeOf(to).get(path) ?? ""))
          .join(""),
      ),
    read: (snapshot, paths) =>
      Effect.sync(
        () =>
          new Map(
            paths.flatMap((path) =>
              Arr.fromNullishOr(textAt(treeOf(snapshot), path)).map((text) => [path, text] as const),
            ),
          ),
      ),
    texts: (versions) => Effect.sync(() => new Map(versions.map(({ id }) => [id, blobs.get(id) ?? ""]))),
    runCheck: Effect.fnUntraced(function* (pinned, { copy = "" }) {
      const decided = check(pinned, copies.get(copy) ?? files);
      const outcome = Effect.isEffect(decided) ? yield* decided : decided;
      const { pass = true, ...rest } = typeof outcome === "boolean" ? { pass: outcome } : outcome;
      return {
        name: pinned.name,
        command: pinned.command,
        pass,
        exitCode: pass ? 0 : 1,
        excerpt: "",
        durationMs: 0,
        tests: [],
        ...rest,
      };
    }),
    scratchCopy: (snapshot, overrides) =>
      Effect.sync(() => {
        const [folder, copy] = [`/scratch/${copies.size}`, new Map(treeOf(snapshot))];
        for (const [path, override] of overrides) put(copy, path, override);
        copies.set(folder, copy);
        return folder;
      }),
    apply: (wanted) =>
      Effect.forEach(wanted, ({ path, after }) => Effect.sync(() => put(files, path, after)), { discard: true }),
    keep: (record) => Effect.sync(() => onKeep?.(record)),
  };
};

export const layerScriptedProbe = (options: ScriptedProbeOptions): Layer.Layer<Probe> =>
  Layer.sync(Probe, () => scriptedProbe(options));
