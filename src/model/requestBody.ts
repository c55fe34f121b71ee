import type { Message, ModelRequest } from "../../services/Model.ts";
import { toBytes } from "../text/bytes.ts";

/** A request's JSON, in parts. */
export type RequestBody = ReadonlyArray<Uint8Array>;

export type RequestWriter = (request: ModelRequest) => RequestBody;

/** JSON with no lone surrogate, which providers reject. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));

/** A request's JSON, around the contents of its `messages`, which are JSON already. */
export const withMessages = (fields: object, ...messages: ReadonlyArray<Uint8Array | string>): RequestBody =>
  [`${toJson(fields).slice(0, -1)},"messages":[`, ...messages, "]}"].map(toBytes);

interface Written {
  readonly messages: Array<Message>;
  bytes: Uint8Array;
  length: number;
}

/** Joins the pieces of a history. Histories only grow, so each message is converted and copied once. */
export const historyWriter = (
  pieceOf: (message: Message, previous: Message | undefined) => string,
): ((messages: ReadonlyArray<Message>) => Uint8Array) => {
  const byFirstMessage = new WeakMap<Message, Written>();

  const append = (written: Written, message: Message): void => {
    const piece = toBytes(pieceOf(message, written.messages.at(-1)));
    if (written.length + piece.length > written.bytes.length) {
      const larger = new Uint8Array(2 * written.length + piece.length);
      larger.set(written.bytes.subarray(0, written.length));
      written.bytes = larger;
    }
    written.bytes.set(piece, written.length);
    written.length += piece.length;
    written.messages.push(message);
  };

  return (messages) => {
    const [first] = messages;
    const known = first && byFirstMessage.get(first);
    const written = known?.messages.every((message, at) => message === messages[at])
      ? known
      : { messages: [], bytes: new Uint8Array(), length: 0 };
    if (first) byFirstMessage.set(first, written);
    for (const message of messages.slice(written.messages.length)) append(written, message);
    return written.bytes.subarray(0, written.length);
  };
};
