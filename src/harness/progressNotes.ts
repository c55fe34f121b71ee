import * as Bytes from "effect/Bytes";
import * as DateTime from "effect/DateTime";
import * as Effect from "effect/Effect";
import { Probe, type ProbeError } from "../../services/Probe.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { decodeTextFile } from "../agent/tools/textFile.ts";
import type { LoopResult } from "../loop/ending.ts";
import { checkpoint } from "../loop/records.ts";
import { toBytes } from "../text/bytes.ts";
import { clip, oneLine } from "../text/clip.ts";

export const PROGRESS_FILE = "PROGRESS.md";

const NOTE = /^## Session note \(.*\)\n(?:[ \t]*\n|[-*] \*\*.*\n?)*/gm;
const NOTES_SHOWN = 3;

/** The user's own text, wherever in the file it stands, and then the last three notes. */
export const progressForPrompt = (text: string): string =>
  [
    clip(text.replace(NOTE, "").trim(), { head: 5000, tail: 2000 }),
    ...(text.match(NOTE) ?? []).slice(-NOTES_SHOWN).map((note) => note.trim()),
  ]
    .filter(Boolean)
    .join("\n\n");

/** Appends a note on an unsuccessful run to an existing PROGRESS.md, and keeps every byte before it. */
export const noteProgress = Effect.fnUntraced(function* ({
  run,
  outcome,
  reason,
}: LoopResult): Effect.fn.Return<void, WorkspaceError | ProbeError, Workspace | Probe> {
  const workspace = yield* Workspace;
  const [stat] = outcome === "satisfied" ? [] : yield* workspace.stat([PROGRESS_FILE]);
  const [bytes] = stat?.kind === "file" ? yield* workspace.readFiles([PROGRESS_FILE]) : [];
  const file = bytes && decodeTextFile(bytes);
  if (!file) return;
  const time = DateTime.formatIso(yield* DateTime.now)
    .slice(0, 16)
    .replace("T", " ");
  const lines = [
    ...(file.text.endsWith("\n") ? [""] : ["", ""]),
    `## Session note (${time} UTC)`,
    `- **Task**: ${oneLine(run.task.objective, 200)}`,
    `- **Status**: ${outcome}: ${oneLine(reason, 200)}`,
    "",
  ];
  const note = workspace.redact(lines.join(file.text.includes("\r\n") ? "\r\n" : "\n"));
  yield* workspace.writeFile(PROGRESS_FILE, file.encode(file.text + note) ?? Bytes.concat([bytes, toBytes(note)]));
  // The note belongs to the run: `undo` takes it back, and a resumed run does not mistake it for work.
  yield* checkpoint({ ...run, tree: yield* (yield* Probe).snapshot });
});
