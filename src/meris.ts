/** Meris's names, and what each stands for in Mouser. */
export const MERIS = {
  /** `.meris/X` is read where `.mouse/X` is absent. */
  folder: ".meris",
  flags: { workspace: ["cwd", "C"], "max-steps": ["max-turns"] },
  /** What a `settings.json` denies unless it has a deny list of its own. */
  deny: ["Bash(rm -rf*)", "Bash(git push*)", "Bash(curl*)"],
} as const;

/** The places of a harness file, in the order in which they are tried. */
export const harnessPaths = (name: string): readonly [string, string] => [`.mouse/${name}`, `${MERIS.folder}/${name}`];
