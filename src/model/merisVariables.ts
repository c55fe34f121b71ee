/** Meris's names for the model's settings, and its default models. */
export const MERIS_MODEL_SETTINGS = {
  model: "MERIS_MODEL",
  provider: "MERIS_PROVIDER",
  baseUrl: "MERIS_BASE_URL",
  key: "LLM_API_KEY",
  defaultModels: { openai: "gpt-4o-mini", anthropic: "claude-sonnet-4-20250514" },
} as const;
