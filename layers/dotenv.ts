import { parseEnv } from "node:util";
import * as Effect from "effect/Effect";
import { splitLines, toText } from "../src/text/bytes.ts";
import { localFiles } from "./workspace/localFiles.ts";
import type { Environment } from "./workspace/variables.ts";

// Node's parser lets a stray space swallow the next line, which may hold a secret.
const trimLines = (text: string): string =>
  splitLines(text)
    .map((line) => line.trim())
    .join("\n");

/** The variables of a folder's `.env` file. They are data: nothing here changes this process's environment. */
export const readDotenv = (folder: string): Effect.Effect<Environment> =>
  localFiles(folder)
    .readFiles([".env"])
    .pipe(
      Effect.map(([bytes]) => (bytes ? parseEnv(trimLines(toText(bytes))) : {})),
      // An unreadable file belongs to someone else's tooling.
      Effect.orElseSucceed(() => ({})),
    );
