export interface Provider {
  /** The prefix of its models' names. */
  readonly name: string;
  readonly wire: "openai" | "anthropic";
  readonly baseUrl: string;
  readonly baseUrlVariable: string;
  readonly keyVariable: string;
}

const provider = (name: string, variable: string, baseUrl: string): Provider => ({
  name,
  wire: name === "anthropic" ? "anthropic" : "openai",
  baseUrl,
  baseUrlVariable: `${variable}_BASE_URL`,
  keyVariable: `${variable}_API_KEY`,
});

export const OPENAI: Provider = provider("openai", "OPENAI", "https://api.openai.com/v1");
export const ANTHROPIC: Provider = provider("anthropic", "ANTHROPIC", "https://api.anthropic.com");

export const PROVIDERS: ReadonlyArray<Provider> = [
  OPENAI,
  ANTHROPIC,
  provider("openrouter", "OPENROUTER", "https://openrouter.ai/api/v1"),
  provider("deepseek", "DEEPSEEK", "https://api.deepseek.com"),
  provider("fireworks-ai", "FIREWORKS", "https://api.fireworks.ai/inference/v1"),
  provider("groq", "GROQ", "https://api.groq.com/openai/v1"),
  provider("ollama", "OLLAMA", "http://127.0.0.1:11434/v1"),
];

export const providerNamed = (name: string): Provider | undefined =>
  PROVIDERS.find((known) => known.name === name.toLowerCase());

export const providerAt = (url: URL): Provider | undefined =>
  PROVIDERS.find((known) => new URL(known.baseUrl).origin === url.origin);
