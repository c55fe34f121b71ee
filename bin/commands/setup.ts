import * as Command from "effect/cli/Command";
import * as Effect from "effect/Effect";
import {
  engineFlags,
  lazily,
  modelFlag,
  optionalArgument,
  type Parsed,
  switchFlag,
  textFlag,
  workspaceFlags,
} from "../flags.ts";
import { printOut } from "../output.ts";
import { versionLine } from "../version.ts";

const handlers = (): Promise<typeof import("../handlers/setup.ts")> => import("../handlers/setup.ts");

export const initCommand = Command.make(
  "init",
  workspaceFlags,
  lazily(async () => (await handlers()).init),
).pipe(Command.withDescription("Create .mouse/policy.json"));

const initHarnessConfig = {
  folder: optionalArgument("dir", "The folder (default: the current one)"),
  workspace: workspaceFlags.workspace,
};
export type InitHarnessFlags = Parsed<typeof initHarnessConfig>;

export const initHarnessCommand = Command.make(
  "init-harness",
  initHarnessConfig,
  lazily(async () => (await handlers()).initAll),
).pipe(Command.withDescription("Add AGENTS.md, PROGRESS.md, a policy and a sample skill, where they are missing"));

const trustConfig = { ...workspaceFlags, revoke: switchFlag("revoke", "Take the trust back") };
export type TrustFlags = Parsed<typeof trustConfig>;

export const trustCommand = Command.make(
  "trust",
  trustConfig,
  lazily(async () => (await handlers()).trust),
).pipe(Command.withDescription("Let ask and plan start this folder's hooks, linter and MCP servers"));

const configConfig = {
  ...workspaceFlags,
  model: modelFlag,
  profile: engineFlags.profile,
  configHome: engineFlags.configHome,
  out: textFlag("out", "FILE", "Where the bench profile is written"),
};
export type ConfigFlags = Parsed<typeof configConfig>;

export const configCommand = Command.make(
  "config",
  configConfig,
  lazily(async () => (await import("../handlers/config.ts")).config),
).pipe(Command.withDescription("Print the settings that OpenCode gets, or write the bench profile"));

const doctorConfig = {
  ...workspaceFlags,
  model: modelFlag,
  engine: engineFlags.engine,
  agentCommand: engineFlags.agentCommand,
  opencodeBin: engineFlags.opencodeBin,
  strictCompat: switchFlag("strict-compat", "Fail unless OpenCode is a version that Mouse accepts"),
  noProbe: switchFlag("no-probe", "Send no request to the model"),
};
export type DoctorFlags = Parsed<typeof doctorConfig>;

export const doctorCommand = Command.make(
  "doctor",
  doctorConfig,
  lazily(async () => (await import("../handlers/doctor.ts")).doctor),
).pipe(Command.withDescription("Check the engine, the model, the policy and the checks"));

export const versionCommand = Command.make("version", { opencodeBin: engineFlags.opencodeBin }, ({ opencodeBin }) =>
  Effect.flatMap(
    Effect.promise(() => versionLine(opencodeBin)),
    printOut,
  ),
).pipe(Command.withDescription("Print the versions of Mouser and OpenCode (also --version, -v)"));

export const mcpListCommand = Command.make(
  "list",
  workspaceFlags,
  lazily(async () => (await import("../handlers/mcpList.ts")).mcpList),
).pipe(Command.withDescription("Start the policy's MCP servers, and list their tools, resources and prompts"));
