import * as Arr from "effect/Array";
import * as Option from "effect/Option";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { Mode } from "../../services/Engine.ts";
import {
  type Session,
  SessionEntry,
  SessionError,
  SessionHeader,
  type SessionStatus,
} from "../../services/Sessions.ts";
import type { Outcome } from "../../services/Trace.ts";

const decodeHeader = Schema.decodeUnknownOption(Schema.fromJsonString(SessionHeader));
const decodeEntry = Schema.decodeUnknownOption(Schema.fromJsonString(SessionEntry));

/** A line that a kill tore is passed over. What it was to record had not yet been acted on. */
export const parseSessionLog = (
  file: string,
  text: string,
  updatedAt: number,
): Result.Result<Session, SessionError> => {
  const [first = "", ...lines] = text.split("\n");
  return Result.fromOption(
    Option.map(decodeHeader(first), (header) => ({
      header,
      entries: Arr.getSomes(lines.map((line) => decodeEntry(line))),
      updatedAt,
    })),
    () =>
      new SessionError({
        reason: "Unreadable",
        message: `${file} is damaged, or was written by a later version of Mouser`,
      }),
  );
};

export interface SessionSummary {
  readonly id: string;
  readonly task: string;
  readonly mode: Mode;
  readonly model: string | undefined;
  readonly status: SessionStatus;
  readonly steps: number;
  readonly updatedAt: number;
}

export const summariseSession = ({ header, entries, updatedAt }: Session): SessionSummary => {
  const turn = entries.findLast((entry) => entry.type === "turn");
  const last = entries.at(-1);
  return {
    id: header.id,
    task: header.task,
    mode: turn?.mode ?? header.mode,
    model: turn?.model,
    status: last?.type === "status" ? last.status : "running",
    steps: entries.filter((entry) => entry.type === "message" && entry.message.role === "assistant").length,
    updatedAt,
  };
};

export const STATUS_BY_OUTCOME: Readonly<Record<Outcome, SessionStatus>> = {
  satisfied: "completed",
  stalled: "dod_failed",
  blocked: "dod_failed",
  wall_clock: "max_turns",
  step_budget: "max_turns",
  token_budget: "max_turns",
  cost_budget: "max_turns",
  aborted: "cancelled",
};
