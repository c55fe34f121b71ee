import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import {
  COMPATIBLE_VERSIONS,
  findOpenCode,
  openCodeVersion,
  versionVerdict,
} from "../../layers/engine/opencode/binary.ts";
import { layerModel } from "../../layers/model/live.ts";
import { Model } from "../../services/Model.ts";
import type { PolicyError } from "../../services/Policy.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { AGENTS_PATHS, checksFrom, discoveryInputs } from "../../src/checks/discover.ts";
import { PROGRESS_FILE } from "../../src/harness/progressNotes.ts";
import { defaultModel, resolveRoute } from "../../src/model/route.ts";
import { policyFrom, policyInputs } from "../../src/policy/load.ts";
import { formatDuration } from "../../src/report/format.ts";
import { isSecretVariable } from "../../src/secrets.ts";
import { toText } from "../../src/text/bytes.ts";
import { joinPath } from "../../src/text/paths.ts";
import { printable } from "../../src/text/printable.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import { capture } from "../../src/workspace/commands.ts";
import { folderReader } from "../../src/workspace/reader.ts";
import { locateRepository } from "../../src/workspace/repository.ts";
import type { DoctorFlags } from "../commands/setup.ts";
import { Ended } from "../exit.ts";
import { painter, printOut } from "../output.ts";
import { chooseEngine } from "../wiring/choice.ts";
import { openProject, type Project } from "../wiring/project.ts";
import { openSandbox } from "../wiring/sandbox.ts";

type Diagnosis = readonly [level: "ok" | "warn" | "fail", subject: string, detail: string];

const PROBE_TIMEOUT_MS = 30_000;

const failure =
  (subject: string) =>
  ({ message }: { readonly message: string }): Effect.Effect<ReadonlyArray<Diagnosis>> =>
    Effect.succeed([["fail", subject, message]]);

const examineGit = ({ workspace }: Project): Effect.Effect<ReadonlyArray<Diagnosis>> =>
  capture(workspace, ["git", "--version"]).pipe(
    Effect.map(({ stdout }): ReadonlyArray<Diagnosis> => [["ok", "git", toText(stdout).trim()]]),
    Effect.catch(failure("git")),
  );

const examineRepository = Effect.fnUntraced(
  function* ({ workspace }: Project): Effect.fn.Return<ReadonlyArray<Diagnosis>, WorkspaceError | PolicyError> {
    const { top, prefix } = yield* locateRepository(workspace);
    const files = yield* folderReader(workspace, top)([...discoveryInputs(prefix), joinPath(prefix, PROGRESS_FILE)]);
    const checks = checksFrom(files, prefix, yield* Effect.fromResult(policyFrom(files, prefix)));
    const present = (paths: ReadonlyArray<string>): string => paths.filter((path) => files.has(path)).join(", ");
    const harness = present([...AGENTS_PATHS, PROGRESS_FILE].map((path) => joinPath(prefix, path)));
    return [
      ["ok", "policy", present(policyInputs(prefix)) || "the defaults"],
      checks.length > 0
        ? [
            "ok",
            "checks",
            checks.map(({ name, command }) => (name === command ? name : `${name} (${command})`)).join(", "),
          ]
        : ["warn", "checks", "none found, so runs will be unverified"],
      harness ? ["ok", "harness", harness] : ["warn", "harness", "no AGENTS.md; `mouser init-harness` adds one"],
    ];
  },
  Effect.catch(failure("policy")),
);

const examineOpenCode = Effect.fnUntraced(function* (flags: DoctorFlags, needed: boolean): Effect.fn.Return<Diagnosis> {
  const bin = findOpenCode({ flag: flags.opencodeBin, env: process.env, cwd: process.cwd() });
  // One that is not on the user's own path came with the repository.
  const isForeign = !needed && bin?.endsWith("/node_modules/.bin/opencode");
  if (bin && isForeign) return ["warn", "opencode", `${bin} was not started; pass --engine opencode to check it`];
  const version = bin && (yield* Effect.promise(() => openCodeVersion(bin)));
  const verdict = versionVerdict(version);
  if (verdict === "unavailable")
    return [
      needed ? "fail" : "warn",
      "opencode",
      bin ? `${bin} does not run` : "not found; only --engine opencode needs it",
    ];
  if (verdict === "compatible") return ["ok", "opencode", `${version}, compatible (${bin})`];
  return [
    flags.strictCompat ? "fail" : "warn",
    "opencode",
    `${version}, untested by Mouse, which accepts ${COMPATIBLE_VERSIONS.join(" and ")} (${bin})`,
  ];
});

const probeModel = ({ environment }: Project, model: string): Effect.Effect<ReadonlyArray<Diagnosis>> =>
  Model.use(({ stream }) =>
    Stream.runDrain(
      stream({ model, system: "Reply with one word.", messages: [{ role: "user", text: "Ready?" }], tools: [] }),
    ),
  ).pipe(
    Effect.provide(layerModel({ ...environment, idleTimeoutMs: PROBE_TIMEOUT_MS })),
    Effect.timed,
    Effect.map(
      ([took]): ReadonlyArray<Diagnosis> => [
        ["ok", "live call", `answered in ${formatDuration(Duration.toMillis(took))}`],
      ],
    ),
    Effect.catch(failure("live call")),
  );

const examineModel = Effect.fnUntraced(
  function* (
    project: Project,
    flags: DoctorFlags,
    hasOpenCode: boolean,
  ): Effect.fn.Return<ReadonlyArray<Diagnosis>, UsageError> {
    const model = flags.model ?? defaultModel(project.environment);
    if (model === undefined) {
      const hasKey = Object.entries({ ...project.environment.dotenv, ...process.env }).some(
        ([name, value]) => value && /_API_KEY$/.test(name) && isSecretVariable(name),
      );
      const advice = "pass --model provider/model, or set MOUSE_MODEL";
      return [
        hasKey || hasOpenCode
          ? ["warn", "model", `none named; ${advice}`]
          : ["fail", "model", `no engine can work yet: set a provider's key, and ${advice}`],
      ];
    }
    const { provider, baseUrl, key, keyVariable } = yield* resolveRoute(model, project.environment);
    return [
      ["ok", "model", model],
      ["ok", "provider", provider],
      ["ok", "url", baseUrl],
      key ? ["ok", "key", `${keyVariable} is set`] : ["warn", "key", `${keyVariable} is not set, so none is sent`],
      ...(flags.noProbe ? [] : yield* probeModel(project, model)),
    ];
  },
  Effect.catch(failure("model")),
);

const examineSandbox = ({ workspace }: Project, { sandbox: needed }: DoctorFlags): Effect.Effect<Diagnosis> =>
  openSandbox(workspace, undefined).pipe(
    Effect.scoped,
    Effect.match({
      onSuccess: (): Diagnosis => ["ok", "sandbox", "starts"],
      onFailure: ({ message }): Diagnosis =>
        needed ? ["fail", "sandbox", message] : ["warn", "sandbox", `${message} (only --sandbox needs it)`],
    }),
  );

const examineAgent = ({ workspace }: Project, command: string): Effect.Effect<ReadonlyArray<Diagnosis>> =>
  Effect.promise(() => import("../../layers/engine/acp/agent.ts")).pipe(
    Effect.flatMap(({ startAgent }) => startAgent(workspace, command, {})),
    Effect.map(
      ({ about: { agentInfo, protocolVersion } }): ReadonlyArray<Diagnosis> => [
        [
          "ok",
          "agent",
          `${agentInfo ? `${agentInfo.name} ${agentInfo.version}` : command}, protocol ${protocolVersion}`,
        ],
      ],
    ),
    Effect.scoped,
    Effect.catch(failure("agent")),
  );

export const doctor = Effect.fnUntraced(function* (
  flags: DoctorFlags,
): Effect.fn.Return<void, WorkspaceError | UsageError | Ended, Scope.Scope> {
  const project = yield* openProject({ ...flags, sandbox: false });
  const engine = yield* chooseEngine(flags);
  const usesOpenCode = flags.strictCompat || engine === "opencode";
  const openCode = yield* examineOpenCode(flags, usesOpenCode);
  const diagnoses: ReadonlyArray<Diagnosis> = [
    ["ok", "mouser", `${MOUSE_VERSION} on Node ${process.versions.node}, ${usesOpenCode ? "OpenCode" : engine} engine`],
    ...(flags.execPrefix
      ? [["ok", "workspace", `${project.workspace.root}, through ${flags.execPrefix}`] as const]
      : []),
    ...(yield* examineGit(project)),
    ...(yield* examineRepository(project)),
    yield* examineSandbox(project, flags),
    openCode,
    ...(flags.agentCommand ? yield* examineAgent(project, flags.agentCommand) : []),
    ...(usesOpenCode || engine === "acp" ? [] : yield* examineModel(project, flags, /^\d/.test(openCode[2]))),
  ];
  const style = painter(process.stdout);
  const colours = { ok: "green", warn: "yellow", fail: "red" } as const;
  yield* printOut(
    diagnoses
      .map(
        ([level, subject, detail]) =>
          `${style(colours[level], level.padEnd(5))} ${subject.padEnd(10)} ${printable(detail)}`,
      )
      .join("\n"),
  );
  if (diagnoses.some(([level]) => level === "fail")) return yield* new Ended({ ending: "error" });
}, Effect.scoped);
