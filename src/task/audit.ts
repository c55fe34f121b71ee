import * as Arr from "effect/Array";
import type { Audit } from "../../services/Trace.ts";
import { splitLines } from "../text/bytes.ts";
import type { Requirement } from "./taskState.ts";

// Models dress the markers in Markdown: a heading, bold or code.
const OPENS = /^[\s#*_`>]*MOUSE_AUDIT[\s*_`:]*$/i;
const CLOSES = /^[\s#*_`>]*END_MOUSE_AUDIT\b/i;
const ITEM = /^\s*(?:[-*+•]|\d+[.)])\s*[*`]*\[([^\]]*)\](?!\()[*`]*(.*)$/;

const listFor = (marker: string): keyof Audit => {
  const word = marker.trim().toLowerCase();
  if (word === "done" || word === "x") return "done";
  return /^blocked\b/.test(word) ? "blocked" : "todo";
};

/** The last audit block of a reply, or `null` if it has none or that has no items. An unknown marker is open. */
export const parseAuditBlock = (text: string): Audit | null => {
  const lines = splitLines(text);
  const start = lines.findLastIndex((line) => OPENS.test(line));
  if (start < 0) return null;
  const lists: Record<keyof Audit, Array<string>> = { done: [], todo: [], blocked: [] };
  for (const line of Arr.takeWhile(lines.slice(start + 1), (next) => !CLOSES.test(next))) {
    const [, marker, item = ""] = ITEM.exec(line) ?? [];
    if (marker !== undefined) lists[listFor(marker)].push(item.trim());
  }
  const { done, todo, blocked } = lists;
  if (blocked.length > 0) return lists;
  return done.length + todo.length > 0 ? { done, todo } : null;
};

/** Whether an audit has an item for each requirement, and all are done. Items that cite ids must cite them all. */
export const auditIsComplete = (audit: Audit | null, requirements: ReadonlyArray<Requirement>): boolean => {
  if (audit === null || audit.todo.length > 0 || audit.blocked) return false;
  const cited = new Set(audit.done.flatMap((item) => item.toLowerCase().match(/\breq_\d+\b/g) ?? []));
  return cited.size > 0 && requirements.length > 1
    ? requirements.every(({ id }) => cited.has(id))
    : new Set(audit.done).size >= requirements.length;
};
