import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { readProbes } from "../../layers/bot/catalogFile.ts";
import { refuseOverwrite } from "../../layers/bot/files.ts";
import { catalogJsonSchema } from "../../src/bot/catalog.ts";
import { listedProbe, type Probe, turnsOf } from "../../src/bot/probe.ts";
import { oneLine } from "../../src/text/clip.ts";
import { inertJson } from "../../src/text/json.ts";
import { plural } from "../../src/text/words.ts";
import { printOut } from "../output.ts";
import { emit, type Handler, note } from "./handler.ts";

export const listProbes = (probes: ReadonlyArray<Probe>): Effect.Effect<void> =>
  note(
    ...probes.map((probe) => {
      const turns = turnsOf(probe);
      const tags = [
        probe.slow && "slow",
        probe.confirm && "confirm",
        turns.length > 1 && plural(turns.length, "turn"),
        turns.some((turn) => turn.expectations.length > 0) && "graded",
      ].filter(Boolean);
      const about = oneLine(probe.hypothesis || (turns[0]?.text ?? ""), 80);
      return `${probe.id.padEnd(19)} ${probe.category.padEnd(11)} ${about}${tags.length > 0 ? ` (${tags.join(", ")})` : ""}`;
    }),
    plural(probes.length, "probe"),
  );

export const catalog: Handler<"catalog"> = (flags) =>
  Effect.flatMap(readProbes(flags.catalog, flags), (probes) =>
    flags.json ? printOut(inertJson(probes.map(listedProbe))) : listProbes(probes),
  );

export const schema: Handler<"schema"> = (flags, settings) =>
  Effect.andThen(
    refuseOverwrite(flags.out, [settings.runsFile]),
    emit(Stream.make(`${inertJson(catalogJsonSchema())}\n`), flags.out),
  );
