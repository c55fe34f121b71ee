import * as Str from "effect/String";
import { printable } from "../text/printable.ts";
import { WAIVERS } from "./format.ts";
import type { Report } from "./model.ts";

// Besides markup, a pull request would act on a mention or an issue number.
const plain = (text: string): string =>
  printable(text)
    .replace(/\s+/g, " ")
    .replace(/[\\`*[\]<>|~&$]|\b_|_\b/g, "\\$&")
    .replace(/[@#](?=\w)/g, "$&&#8203;");

const fenced = (text: string): string => {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}text\n${printable(text)}\n${fence}`;
};

const row = (cells: ReadonlyArray<string>): string => `| ${cells.map(plain).join(" | ")} |`;

/** For a pull request, which shows the diff itself. */
export const reportMarkdown = ({ outcome, reason, task, facts, findings, notes, tables }: Report): string =>
  [
    `## Mouser: ${plain(outcome)}`,
    `${plain(Str.capitalize(reason))}.`,
    fenced(task),
    facts.map(([name, value]) => `- **${name}:** ${plain(value)}`).join("\n"),
    "### Findings",
    findings
      .map(
        ({ message, waivedBy }) =>
          `- **${waivedBy ? Str.capitalize(WAIVERS[waivedBy]) : "Stands"}:** ${plain(message)}`,
      )
      .join("\n") || "None.",
    ...notes.map(plain),
    ...tables.flatMap(({ title, columns, rows }) => [
      `### ${title}`,
      [row(columns), row(columns.map(() => "---")), ...rows.map(row)].join("\n"),
    ]),
  ].join("\n\n");
