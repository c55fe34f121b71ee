const decoder = new TextDecoder();
const encoder = new TextEncoder();

/** Reads UTF-8 and drops a byte order mark. */
export const toText = (bytes: Uint8Array): string => decoder.decode(bytes);

export const toBytes = (content: Uint8Array | string): Uint8Array =>
  typeof content === "string" ? encoder.encode(content) : content;

export const splitLines = (text: string): Array<string> => text.split(/\r\n|\r|\n/);

/** The fields of NUL-terminated output, as git's `-z` and `find -print0` write it. */
export const splitNul = (text: string): Array<string> => text.split("\0").slice(0, -1);

export const joinNul = (fields: Iterable<string>): string => Array.from(fields, (field) => `${field}\0`).join("");
