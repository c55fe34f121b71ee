import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { readDotenv } from "../../layers/dotenv.ts";
import { scratch } from "../support/scratch.ts";

it.effect("a .env file reads the same however it is spaced, and no value swallows the next line", () =>
  Effect.gen(function* () {
    const { root } = scratch(
      { ".env": "\uFEFFEMPTY= \r\nA=1\r\n   \r\nB=2\r\n  # a note\r\n  export C='3 4'\r\n" },
      { git: false },
    );
    expect({ ...(yield* readDotenv(root)) }).toEqual({ EMPTY: "", A: "1", B: "2", C: "3 4" });
  }),
);
