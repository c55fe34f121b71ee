const PROVIDERS =
  "OPENAI|AZURE_OPENAI|AZURE|ANTHROPIC|OPENROUTER|DEEPSEEK|FIREWORKS|GROQ|OLLAMA|LLM|MERIS|OPENCODE|GEMINI|GOOGLE_GENERATIVE_AI|MISTRAL|XAI|TOGETHER|CEREBRAS|MOONSHOT|ZHIPU|DASHSCOPE";
const SECRET_NAME = new RegExp(`^(?:(?:${PROVIDERS})_(?:API_KEY|ADMIN_KEY|AUTH_TOKEN)|TG_SESSION|TG_API_HASH)$`);

// Placeholders such as "dummy" or "ollama" are ordinary words, and masking them would garble output.
const SHORTEST_SECRET = 12;

/** Whether a variable holds a provider's key or a Telegram credential. */
export const isSecretVariable = (name: string): boolean => SECRET_NAME.test(name);

/** Masks the values of the secret variables in these environments. */
export const makeRedact = (
  ...environments: ReadonlyArray<Readonly<Record<string, string | undefined>>>
): ((text: string) => string) => {
  const secrets = environments
    .flatMap((environment) => Object.entries(environment))
    .flatMap(([name, value = ""]) => (isSecretVariable(name) ? [value.trim()] : []))
    .filter((value) => value.length >= SHORTEST_SECRET);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, "[redacted]"), text);
};

/** Drops the login from each address in a text, as a message may repeat one that holds a password. */
export const withoutCredentials = (text: string): string => text.replace(/(?<=:\/\/)[^/\s]*@/g, "");
