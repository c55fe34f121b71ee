import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { Message } from "../../services/Model.ts";
import { type Session, SessionError, SessionStatus } from "../../services/Sessions.ts";
import { MERIS } from "../meris.ts";
import { describeSchemaError } from "../text/schemaError.ts";

export const MERIS_SESSIONS: string = `${MERIS.folder}/sessions`;

const Content = Schema.optional(
  Schema.NullOr(Schema.Union([Schema.String, Schema.Array(Schema.Struct({ text: Schema.optional(Schema.String) }))])),
);

const ChatMessage = Schema.Struct({
  role: Schema.String,
  content: Content,
  tool_call_id: Schema.optional(Schema.NullOr(Schema.String)),
  tool_calls: Schema.optional(
    Schema.NullOr(
      Schema.Array(
        Schema.Struct({
          id: Schema.String,
          function: Schema.Struct({ name: Schema.String, arguments: Schema.Unknown }),
        }),
      ),
    ),
  ),
});

const MerisSession = Schema.Struct({
  task: Schema.String,
  mode: Schema.Literals(["run", "ask", "plan"]),
  status: SessionStatus,
  created_at: Schema.optional(Schema.String),
  updated_at: Schema.optional(Schema.String),
  messages: Schema.Array(ChatMessage),
});

const toMessages = ({ role, content, tool_call_id, tool_calls }: typeof ChatMessage.Type): ReadonlyArray<Message> => {
  const text = typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
  if (role === "user") return [{ role, text }];
  if (role === "tool") return [{ role, callId: tool_call_id ?? "", text, ok: true }];
  // Meris's system prompt describes Meris, so Mouser's own takes its place.
  if (role !== "assistant") return [];
  const calls = (tool_calls ?? []).map(({ id, function: { name, arguments: input } }) => ({
    id,
    name,
    arguments: typeof input === "string" ? input : JSON.stringify(input),
  }));
  return [{ role, text, calls }];
};

export const parseMerisSession = (id: string, text: string): Result.Result<Session, SessionError> =>
  Result.mapBoth(Schema.decodeUnknownResult(Schema.fromJsonString(MerisSession))(text), {
    onFailure: (error) =>
      new SessionError({
        reason: "Unreadable",
        message: `${MERIS_SESSIONS}/${id}.json: ${describeSchemaError(error)}`,
      }),
    onSuccess: ({ task, mode, status, messages, created_at = "", updated_at = "" }): Session => ({
      header: { type: "session", version: 1, id, task, mode, createdAt: Date.parse(created_at) || 0 },
      entries: [
        ...messages.flatMap(toMessages).map((message) => ({ type: "message" as const, message })),
        { type: "status", status },
      ],
      updatedAt: Date.parse(updated_at) || 0,
    }),
  });
