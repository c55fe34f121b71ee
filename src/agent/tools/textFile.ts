import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as TextDiff from "effect/TextDiff";
import type { WorkspaceService } from "../../../services/Workspace.ts";
import { toBytes } from "../../text/bytes.ts";
import { refuse, type ToolFailure } from "./tool.ts";

const LARGEST_BYTES = 32 * 1024 * 1024;

/** A file's text, and the way back to the very same bytes. A byte order mark stays in the text. */
export interface TextFile {
  readonly text: string;
  /** `undefined` if the file's encoding cannot hold the text. */
  readonly encode: (text: string) => Uint8Array | undefined;
}

const strictly = (encoding: string, bytes: Uint8Array): string | undefined =>
  Result.getOrUndefined(Result.try(() => new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes)));

const codeUnits = (text: string): Uint16Array =>
  Uint16Array.from({ length: text.length }, (_, at) => text.charCodeAt(at));

/** `undefined` for a binary file. What is not Unicode is read a byte to a character, so that no byte is lost. */
export const decodeTextFile = (bytes: Uint8Array): TextFile | undefined => {
  const wide = bytes[0] === 0xff && bytes[1] === 0xfe ? strictly("utf-16le", bytes) : undefined;
  if (wide !== undefined) return { text: wide, encode: (text) => new Uint8Array(codeUnits(text).buffer) };
  if (bytes.includes(0)) return undefined;
  const text = strictly("utf-8", bytes);
  if (text !== undefined) return { text, encode: toBytes };
  return {
    text: Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""),
    encode: (next) => (/[\u0100-\uffff]/.test(next) ? undefined : Uint8Array.from(codeUnits(next))),
  };
};

export const readTextFile = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  path: string,
): Effect.fn.Return<TextFile, ToolFailure> {
  const [stat] = yield* workspace.stat([path]);
  if (stat === undefined) return yield* refuse(`${path} does not exist. Use glob to find it.`);
  if (stat.kind !== "file") return yield* refuse(`${path || "."} is not a file. Use glob to list a folder.`);
  if (stat.size > LARGEST_BYTES) return yield* refuse(`${path} is over 32 MiB. Use bash to work on a part of it.`);
  const [bytes = new Uint8Array()] = yield* workspace.readFiles([path]);
  return decodeTextFile(bytes) ?? (yield* refuse(`${path} is a binary file.`));
});

export const diffOf = (path: string, before: string, after: string): string =>
  TextDiff.unified(TextDiff.lines(before, after, { maxEdits: 1000 }), { fromFile: `a/${path}`, toFile: `b/${path}` });
