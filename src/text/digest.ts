import * as Fnv1a from "effect/encoding/Fnv1a";
import { toBytes } from "./bytes.ts";

/** A short, stable name for a text. It is not cryptographic. */
export const digest = (text: string): string => Fnv1a.hash64(toBytes(text)).toString(16).padStart(16, "0");
