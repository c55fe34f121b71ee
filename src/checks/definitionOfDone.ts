import * as Arr from "effect/Array";
import { splitLines } from "../text/bytes.ts";

const HEADING = /^ {0,3}##[ \t]+(?:definition\s+of\s+done|完成定义)(?![a-z])/i;
const FENCE = /^\s*(?:```+|~~~+)\s*(\S*)/;
const SHELLS = new Set(["", "sh", "bash", "shell", "zsh", "console"]);
const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(`+)(.+?)\1(?!`)/;

/** The commands of AGENTS.md's Definition of Done: the code that starts each bullet, then its first shell fence. */
export const definitionOfDone = (markdown: string): ReadonlyArray<string> => {
  const bullets: Array<string> = [];
  const fences: Array<{ readonly language: string; readonly lines: Array<string> }> = [];
  let inSection = false;
  let inFence = false;
  for (const line of splitLines(markdown)) {
    const language = FENCE.exec(line)?.[1]?.toLowerCase();
    if (language !== undefined) {
      inFence = !inFence;
      if (inFence && inSection) fences.push({ language, lines: [] });
    } else if (inFence) {
      if (inSection) fences.at(-1)?.lines.push(line);
    } else if (/^ {0,3}##?[ \t]/.test(line)) {
      inSection = HEADING.test(line);
    } else if (inSection) {
      bullets.push(BULLET.exec(line)?.[2] ?? "");
    }
  }
  const script = fences.find(({ language }) => SHELLS.has(language))?.lines.join("\n") ?? "";
  const commands = [...bullets, ...script.replace(/\s*\\\n\s*/g, " ").split("\n")];
  return Arr.dedupe(commands.map((line) => line.trim().replace(/^\$ +/, "")).filter((line) => /^[^#]/.test(line)));
};
