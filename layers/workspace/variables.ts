import * as Rec from "effect/Record";
import type { ExecOptions } from "../../services/Workspace.ts";
import { isSecretVariable } from "../../src/secrets.ts";

/** Reads the output of `env`. Of a value with several lines it keeps the first. */
export const parseVariables = (listing: string): Environment =>
  Object.fromEntries(Array.from(listing.matchAll(/^([A-Za-z_]\w*)=(.*)$/gm), ([, name, value]) => [name, value]));

export type Environment = Readonly<Record<string, string | undefined>>;

/** The environment less its keys, except for those that are passed by name. */
export const withoutSecrets = (environment: Environment, passed: ExecOptions["secrets"] = []): Environment =>
  passed === "all"
    ? environment
    : Rec.filter(environment, (_, name) => !isSecretVariable(name) || passed.includes(name));
