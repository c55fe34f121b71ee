import * as fs from "node:fs";
import type * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import type { UsageError } from "../../services/UsageError.ts";
import { fileIo } from "./files.ts";

// The file is handled byte for byte, so that nothing else in it changes. It may start with a byte order mark.
const SESSION_LINE = /(?<=^|^\xef\xbb\xbf)[ \t]*(?:export[ \t]+)?TG_SESSION[ \t]*=.*$/gm;

/** Puts the session in the folder's `.env`, keeps the rest of that file, and makes it private to the user. */
export const saveSession = (folder: string, session: Redacted.Redacted): Effect.Effect<void, UsageError> =>
  fileIo("write .env", () => {
    const link = `${folder}/.env`;
    const exists = fs.existsSync(link);
    const file = exists ? fs.realpathSync(link) : link;
    const before = exists ? fs.readFileSync(file, "latin1") : "";
    const line = `TG_SESSION=${Redacted.value(session)}`;
    const after =
      before.search(SESSION_LINE) >= 0
        ? before.replace(SESSION_LINE, () => line)
        : `${before}${/(?:^|\n)$/.test(before) ? "" : "\n"}${line}\n`;
    // A new file is private from its first byte, and a crash cannot leave half of the old one.
    const draft = `${file}.${process.pid}.tmp`;
    try {
      fs.writeFileSync(draft, after, { encoding: "latin1", mode: 0o600, flag: "wx" });
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  });
