import * as Effect from "effect/Effect";
import type { UsageError } from "../../services/UsageError.ts";
import { CATALOG } from "../../src/bot/builtIn.ts";
import { parseCatalog } from "../../src/bot/catalog.ts";
import type { Probe } from "../../src/bot/probe.ts";
import { type Selection, selectProbes } from "../../src/bot/select.ts";
import { wholeText } from "../../src/bot/spool.ts";
import { fileText } from "./files.ts";

const LARGEST = 16_000_000;

/** The probes of a file, or the built-in ones. */
export const readCatalog = (file?: string): Effect.Effect<ReadonlyArray<Probe>, UsageError> =>
  file === undefined
    ? Effect.succeed(CATALOG)
    : Effect.flatMap(
        wholeText(fileText("the catalog", file), LARGEST, `${file}: a catalog has at most 16 MB`),
        (text) => parseCatalog(file, text),
      );

export const readProbes = (
  file: string | undefined,
  selection: Selection,
): Effect.Effect<ReadonlyArray<Probe>, UsageError> =>
  Effect.flatMap(readCatalog(file), (catalog) => selectProbes(catalog, selection));
