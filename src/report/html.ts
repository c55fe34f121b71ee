import * as Str from "effect/String";
import { splitLines } from "../text/bytes.ts";
import { type ClipLimits, clip } from "../text/clip.ts";
import { printable } from "../text/printable.ts";
import type { Finding } from "../verdict/Finding.ts";
import { WAIVERS } from "./format.ts";
import type { Report, Table } from "./model.ts";

const LONGEST_DIFF: ClipLimits = { head: 2_000_000, tail: 0 };

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --good: light-dark(#116329, #56d364); --bad: light-dark(#b3202c, #ff7b72); --warn: light-dark(#845400, #e3b341) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h1 + p { margin-top: .25rem; font-size: 1.1rem } h2 { margin-top: 2rem; font-size: 1.15rem }
table { border-collapse: collapse; width: 100% } th, td { text-align: left; vertical-align: top; padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--line); overflow-wrap: break-word }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1.5rem } dt { font-weight: 600 } dd { margin: 0 }
pre { font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap; border: 1px solid var(--line); border-radius: 6px; padding: .75rem }
pre span { display: block } li { white-space: pre-wrap }
.good { color: var(--good) } .bad { color: var(--bad) } .warn { color: var(--warn) }
.added { background: #2ea04326 } .removed { background: #f8514926 } .file { font-weight: 700; margin-top: .5rem } .hunk { opacity: .6 }`;

const text = (raw: string): string =>
  printable(raw).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const toneOf = (word: string): string =>
  /^(?:passed|satisfied)/.test(word) ? "good" : /^(?:failed|timed out|blocked)/.test(word) ? "bad" : "";

const table = ({ title, columns, rows }: Table): string => {
  const body = rows.map(
    (cells) =>
      `<tr>${cells.map((cell, at) => `<td class="${at > 0 ? toneOf(cell) : ""}">${text(cell)}</td>`).join("")}</tr>`,
  );
  return `<h2>${text(title)}</h2><table><tr>${columns.map((name) => `<th>${text(name)}</th>`).join("")}</tr>${body.join("\n")}</table>`;
};

const DIFF_CLASSES: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "hunk", d: "file" };

const diffLines = (diff: string): string =>
  splitLines(
    clip(diff, LONGEST_DIFF)
      .replace(/^index .*\n(?:--- .*\n\+\+\+ .*\n)?/gm, "")
      .trimEnd(),
  )
    .map((line) => `<span class="${DIFF_CLASSES[line[0] ?? ""] ?? ""}">${text(line) || " "}</span>`)
    .join("");

const findingItem = ({ message, waivedBy }: Finding): string =>
  `<li><b class="${waivedBy ? "warn" : "bad"}">${waivedBy ? Str.capitalize(WAIVERS[waivedBy]) : "Stands"}:</b> ${text(message)}</li>`;

/** One page that loads nothing and runs nothing. */
export const reportHtml = ({
  outcome,
  reason,
  task,
  facts,
  findings,
  notes,
  tables,
  diff,
}: Report): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Mouser: ${text(outcome)}</title>
<style>${STYLE}</style>
<h1>Mouser: <span class="${toneOf(outcome) || "warn"}">${text(outcome)}</span></h1>
<p>${text(Str.capitalize(reason))}.</p>
<pre>${text(task)}</pre>
<dl>${facts.map(([name, value]) => `<dt>${name}</dt><dd>${text(value)}</dd>`).join("")}</dl>
<h2>Findings</h2>
${findings.length > 0 ? `<ul>${findings.map(findingItem).join("\n")}</ul>` : "<p>None.</p>"}
${notes.map((note) => `<p>${text(note)}</p>`).join("\n")}
${tables.map(table).join("\n")}
<h2>Diff</h2>
${diff ? `<pre>${diffLines(diff)}</pre>` : "<p>Nothing changed.</p>"}
</html>
`;
