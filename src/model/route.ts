import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import { UsageError } from "../../services/UsageError.ts";
import { MERIS } from "../meris.ts";
import { ANTHROPIC, OPENAI, PROVIDERS, type Provider, providerAt, providerNamed } from "./providers.ts";
import { type ModelEnvironment, type Setting, setting } from "./settings.ts";

/** Where a model's requests go, and with which key. */
export interface Route {
  /** The name as it was given. */
  readonly name: string;
  readonly provider: string;
  readonly wire: Provider["wire"];
  readonly baseUrl: string;
  /** The id that the endpoint knows the model by. */
  readonly model: string;
  /** Absent for an endpoint of the user's own that was given no key. */
  readonly key: Redacted.Redacted<string> | undefined;
  /** The variable that the key came from, or would come from. */
  readonly keyVariable: string;
}

interface Choice {
  readonly provider: Provider;
  readonly model: string;
  readonly baseUrl: Setting | undefined;
  readonly key: Setting | undefined;
  readonly chosenBy?: Setting | undefined;
}

const refuse = (message: string): Effect.Effect<never, UsageError> => Effect.fail(new UsageError({ message }));

const PREFIXES = PROVIDERS.map(({ name }) => name).join(", ");

/** The variable that decides who serves a name with no prefix. `.env` is asked only if the user's own say nothing. */
const decidingSetting = (environment: ModelEnvironment, model: string): Setting | undefined => {
  const guesses = /^(?:gpt-|o\d)/.test(model) ? [OPENAI, ANTHROPIC] : [ANTHROPIC, OPENAI];
  return setting(
    environment,
    MERIS.variables.provider,
    MERIS.variables.baseUrl,
    OPENAI.baseUrlVariable,
    ...guesses.map((guess) => guess.keyVariable),
    ANTHROPIC.baseUrlVariable,
  );
};

const providerOf = (decider: Setting | undefined): Provider | undefined => {
  if (decider?.name === MERIS.variables.provider) return providerNamed(decider.value);
  return decider?.name === ANTHROPIC.keyVariable || decider?.name === ANTHROPIC.baseUrlVariable ? ANTHROPIC : OPENAI;
};

const chooseUnprefixed = (model: string, environment: ModelEnvironment): Effect.Effect<Choice, UsageError> => {
  const chosenBy = decidingSetting(environment, model);
  const named = providerOf(chosenBy);
  const provider = named ?? OPENAI;
  const baseUrl = setting(
    environment,
    ...(provider === ANTHROPIC ? [] : [MERIS.variables.baseUrl]),
    provider.baseUrlVariable,
  );
  if (!baseUrl && !named) {
    return refuse(
      `${MERIS.variables.provider} names an unknown provider. Use one of ${PREFIXES}, or set ${MERIS.variables.baseUrl}.`,
    );
  }
  if (!baseUrl && chosenBy?.name !== MERIS.variables.provider && model.includes("/")) {
    return refuse(
      `The model ${model} has an unknown provider. Use one of ${PREFIXES}, or set ${OPENAI.baseUrlVariable} to its endpoint.`,
    );
  }
  // Meris keeps the key for its endpoint in OpenAI's variable, whoever runs that endpoint.
  const shared = baseUrl?.name === MERIS.variables.baseUrl ? [OPENAI.keyVariable] : [];
  const key = setting(environment, provider.keyVariable, ...shared, MERIS.variables.key);
  return Effect.succeed({ provider, model, baseUrl, key, chosenBy });
};

const choose = (name: string, environment: ModelEnvironment): Effect.Effect<Choice, UsageError> => {
  const [prefix = "", ...rest] = name.split("/");
  const provider = rest.length > 0 ? providerNamed(prefix) : undefined;
  // Meris has no prefixes: its `openai/gpt-4o` is an id at the gateway that it names.
  const isGatewayId =
    setting(environment, MERIS.variables.model)?.value === name && setting(environment, MERIS.variables.baseUrl);
  if (!provider || isGatewayId) return chooseUnprefixed(name, environment);
  const baseUrl = setting(
    environment,
    provider.baseUrlVariable,
    ...(provider === OPENAI ? [MERIS.variables.baseUrl] : []),
  );
  const key = setting(
    environment,
    provider.keyVariable,
    ...(baseUrl?.name === MERIS.variables.baseUrl ? [MERIS.variables.key] : []),
  );
  return Effect.succeed({ provider, model: rest.join("/"), baseUrl, key });
};

// The value is never quoted, since a key may have been pasted into it.
const parseBaseUrl = ({ name, value }: Setting): Effect.Effect<URL, UsageError> => {
  if (!/^https?:\/\//i.test(value) || !URL.canParse(value)) return refuse(`${name} is not an http:// or https:// URL.`);
  const url = new URL(value);
  return url.username || url.password || url.search
    ? refuse(`${name} holds a login or a query. Give the address alone, and put the key in its own variable.`)
    : Effect.succeed(url);
};

/** The `.env` variable, if any, that would decide where a key from the user's environment goes. */
const steeredBy = ({ provider, baseUrl, key, chosenBy }: Choice, url: URL): Setting | undefined => {
  if (!key || key.fromDotenv || baseUrl?.fromDotenv === false) return undefined;
  if (key.name === provider.keyVariable && providerAt(url) === provider) return undefined;
  return [baseUrl, chosenBy].find((candidate) => candidate?.fromDotenv);
};

/** Finds a model's endpoint and key without sending anything. */
export const resolveRoute = Effect.fnUntraced(function* (
  name: string,
  environment: ModelEnvironment,
): Effect.fn.Return<Route, UsageError> {
  const choice = yield* choose(name.trim(), environment);
  const { provider, model, key } = choice;
  if (model === "") return yield* refuse(`"${name}" names no model. Write provider/model, as in openai/gpt-5.`);
  const url = choice.baseUrl ? yield* parseBaseUrl(choice.baseUrl) : new URL(provider.baseUrl);
  const steering = steeredBy(choice, url);
  if (key && steering) {
    return yield* refuse(
      `The repository's .env sets ${steering.name}, which would send ${key.name} from your environment to ${url.host}. ` +
        `If you want that, export ${steering.name} yourself; otherwise remove it from .env.`,
    );
  }
  const host = providerAt(url);
  if (!key && host && host.name !== "ollama") {
    return yield* refuse(`The model ${name} needs a key for ${host.name}. Set ${provider.keyVariable}.`);
  }
  if (key && !/^[ -~]+$/.test(key.value)) {
    return yield* refuse(`${key.name} holds a line break or another character that no key has. Copy the key again.`);
  }
  return {
    name,
    provider: (host ?? provider).name,
    wire: provider.wire,
    baseUrl: url.origin + url.pathname.replace(/(?:\/chat\/completions)?\/*$/, ""),
    model,
    key: key && Redacted.make(key.value),
    keyVariable: key?.name ?? provider.keyVariable,
  };
});

/** The model to use when none is given. Only an environment set up for Meris has a built-in one. */
export const defaultModel = (environment: ModelEnvironment): string | undefined => {
  const named = setting(environment, "MOUSE_MODEL", MERIS.variables.model);
  if (named || !setting(environment, MERIS.variables.provider, MERIS.variables.baseUrl)) return named?.value;
  return MERIS.defaultModels[(providerOf(decidingSetting(environment, "")) ?? OPENAI).wire];
};
