import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { UsageError } from "../../services/UsageError.ts";
import { CATALOG } from "../../src/bot/builtIn.ts";
import { parseCatalog } from "../../src/bot/catalog.ts";
import type { Probe } from "../../src/bot/probe.ts";
import { type Selection, selectProbes } from "../../src/bot/select.ts";
import { fileText } from "./files.ts";

/** The probes of a file, or the built-in ones. */
export const readCatalog = (file?: string): Effect.Effect<ReadonlyArray<Probe>, UsageError> =>
  file === undefined
    ? Effect.succeed(CATALOG)
    : Effect.flatMap(Stream.mkString(fileText("read the catalog", file)), (text) => parseCatalog(file, text));

export const readProbes = (
  file: string | undefined,
  selection: Selection,
): Effect.Effect<ReadonlyArray<Probe>, UsageError> =>
  Effect.flatMap(readCatalog(file), (catalog) => selectProbes(catalog, selection));
