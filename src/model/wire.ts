import * as Option from "effect/Option";
import * as Predicate from "effect/Predicate";
import * as Schema from "effect/Schema";
import type { AssistantMessage, Message, ToolCall } from "../../services/Model.ts";
import type { Tokens } from "../../services/Tokens.ts";
import type { Route } from "./route.ts";

/** A reply as it came off the wire. */
export interface Draft {
  readonly text: string;
  readonly calls: ReadonlyArray<ToolCall>;
  readonly reasoning: unknown;
  readonly usage: Omit<Tokens, "cost">;
  /** What the provider says that it charged. */
  readonly cost?: number | undefined;
  readonly stop: "complete" | "truncated" | "filtered" | "failed";
}

/** Gathers one reply from the JSON of its events. */
export interface ReplyReader {
  /** Gives the text that the event adds. Throws a `SchemaError` for an event that it cannot read. */
  readonly read: (event: unknown) => string;
  /** `undefined` until the provider has said that the reply is whole. */
  readonly draft: (sawEnd: boolean) => Draft | undefined;
}

/** Providers reject empty text. */
export const orPlaceholder = (text: string): string => (/\S/.test(text) ? text : "(empty)");

export const parseJson: (text: string) => Option.Option<unknown> = Option.liftThrowable(JSON.parse);

/** A call's arguments if they are a JSON object. Providers reject a history that holds any others. */
export const inputOf = (call: ToolCall): object | undefined =>
  Option.getOrUndefined(Option.filter(parseJson(call.arguments), Predicate.isObject));

/** The form that providers demand of a tool's name. */
export const legalName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";

/** Reasoning is signed by one model and rejected by others. */
export const reasoningFormat = (route: Route): string => `${route.wire}:${route.provider}/${route.model}`;

export const reasoningOf = <A>(
  message: AssistantMessage,
  route: Route,
  is: (data: unknown) => data is A,
): A | undefined =>
  message.reasoning?.format === reasoningFormat(route) && is(message.reasoning.data)
    ? message.reasoning.data
    : undefined;

/** Some servers give no id, or the same one at every step. Results are matched to calls by it. */
export const withUniqueIds = (calls: ReadonlyArray<ToolCall>, history: ReadonlyArray<Message>): Array<ToolCall> => {
  const given = new Set<string>([""]);
  const isTaken = (id: string): boolean =>
    given.has(id) || history.some((message) => message.role === "tool" && message.callId === id);
  return calls.map((call) => {
    let id = call.id;
    for (let n = given.size; isTaken(id); n++) id = `call_m${history.length}_${n}`;
    given.add(id);
    return { ...call, id };
  });
};

/** A field that servers leave out or set to null as they please. */
export const maybe = <S extends Schema.Top>(schema: S): Schema.optionalKey<Schema.NullOr<S>> =>
  Schema.optionalKey(Schema.NullOr(schema));
