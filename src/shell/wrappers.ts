import { baseName } from "../text/paths.ts";

/** Programs that run their operands as a command, each with its options that take a value. */
const WRAPPERS: ReadonlyMap<string, ReadonlyArray<string>> = new Map(
  Object.entries({
    builtin: [],
    busybox: [],
    "cross-env": [],
    command: [],
    doas: ["-u", "-C"],
    env: ["-u", "-C", "--unset", "--chdir"],
    exec: ["-a"],
    flock: ["-w", "-E"],
    ionice: ["-c", "-n"],
    nice: ["-n"],
    nohup: [],
    npx: ["-p", "--package"],
    setsid: [],
    stdbuf: ["-i", "-o", "-e"],
    sudo: ["-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U"],
    time: ["-f", "-o"],
    timeout: ["-s", "-k", "--signal", "--kill-after"],
    watch: ["-n"],
    xargs: ["-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"],
  }),
);

// These take one operand, a time limit or a lock file, before the command.
const TAKES_OPERAND = new Set(["timeout", "flock"]);
const SHELL = /^(?:ba|da|z|k|a|fi)?sh$/;

export const isShell = (program: string): boolean => SHELL.test(baseName(program));

/** The positions of the words that this command runs as commands of their own. */
export const wrappedRanges = (words: ReadonlyArray<string>): ReadonlyArray<readonly [number, number]> => {
  const program = baseName(words[0] ?? "");
  if (program === "find") {
    return words.flatMap((word, at) => {
      const end = words.findIndex((next, index) => index > at && (next === ";" || next === "+"));
      return /^-(?:exec|ok)(?:dir)?$/.test(word) ? [[at + 1, end < 0 ? words.length : end] as const] : [];
    });
  }
  const valueOptions = WRAPPERS.get(program);
  if (!valueOptions || (program === "command" && /^-[vV]$/.test(words[1] ?? ""))) return [];
  let at = 1;
  while (/^-|^\w+=/.test(words[at] ?? "")) at += valueOptions.includes(words[at] ?? "") ? 2 : 1;
  if (TAKES_OPERAND.has(program)) at += 1;
  return at < words.length ? [[at, words.length]] : [];
};

/** The position of the first word that this command runs as a line of shell, if there is one. */
export const scriptPosition = (words: ReadonlyArray<string>): number | undefined => {
  const program = baseName(words[0] ?? "");
  if (program === "eval" || program === "trap") return 1;
  const option = program === "env" ? /^(?:-S|--split-string)$/ : /^-[a-zA-Z]*c[a-zA-Z]*$/;
  const takesScript = isShell(program) || ["env", "su", "flock", "npx", "script"].includes(program);
  const at = takesScript ? words.findIndex((word) => option.test(word)) : -1;
  if (at < 0 || (program === "env" && at !== 1)) return undefined;
  return words[at + 1] === "--" ? at + 2 : at + 1;
};
