/** Meris's names, and what each stands for in Mouser. */
export const MERIS = {
  /** `.meris/X` is read where `.mouse/X` is absent. */
  folder: ".meris",
  flags: { workspace: ["cwd", "C"], "max-steps": ["max-turns"] },
  variables: { model: "MERIS_MODEL", provider: "MERIS_PROVIDER", baseUrl: "MERIS_BASE_URL", key: "LLM_API_KEY" },
  defaultModels: { openai: "gpt-4o-mini", anthropic: "claude-sonnet-4-20250514" },
  /** What a `settings.json` denies unless it has a deny list of its own. */
  deny: ["Bash(rm -rf*)", "Bash(git push*)", "Bash(curl*)"],
} as const;

/** The places of a harness file, in the order in which they are tried. */
export const harnessPaths = (name: string): readonly [string, string] => [`.mouse/${name}`, `${MERIS.folder}/${name}`];
