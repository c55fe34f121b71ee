import * as Arr from "effect/Array";
import { splitLines } from "../text/bytes.ts";

const TITLE = /^[^a-z\p{Script=Han}]*(?:definition\s+of\s+done|完成定义)(?![a-z])/iu;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)/;
const FENCE = /^\s*(?:```+|~~~+)\s*(\S*)/;
const SHELLS = new Set(["", "sh", "bash", "shell", "zsh", "console"]);
const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(`+)(.+?)\1(?!`)/;

/** The commands of AGENTS.md's Definition of Done: the code that starts each bullet, then its first shell fence. */
export const definitionOfDone = (markdown: string): ReadonlyArray<string> => {
  const bullets: Array<string> = [];
  const fences: Array<{ readonly language: string; readonly lines: Array<string> }> = [];
  // The level of the section's heading, while inside it.
  let level = 0;
  let inFence = false;
  for (const line of splitLines(markdown.replaceAll("\u00a0", " "))) {
    const [, marks, title = ""] = HEADING.exec(line) ?? [];
    const inSection = level > 0;
    const language = FENCE.exec(line)?.[1]?.toLowerCase();
    if (language !== undefined) {
      inFence = !inFence;
      if (inFence && inSection) fences.push({ language, lines: [] });
    } else if (inFence) {
      if (inSection) fences.at(-1)?.lines.push(line);
    } else if (marks) {
      if (!inSection || marks.length <= Math.max(level, 2)) level = TITLE.test(title) ? marks.length : 0;
    } else if (inSection) {
      bullets.push(BULLET.exec(line)?.[2] ?? "");
    }
  }
  const script = fences.find(({ language }) => SHELLS.has(language))?.lines.join("\n") ?? "";
  const commands = [...bullets, ...script.replace(/\s*\\\n\s*/g, " ").split("\n")];
  return Arr.dedupe(commands.map((line) => line.trim().replace(/^\$ +/, "")).filter((line) => /^[^#]/.test(line)));
};
