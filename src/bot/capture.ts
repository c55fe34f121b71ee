import type { CapturedMessage, ChatUpdate, Toast } from "../../services/Telegram.ts";
import type { ProbeResult } from "./records.ts";

export interface Timing {
  /** The silence that ends a reply. */
  readonly settleMs: number;
  readonly firstReplyTimeoutMs: number;
  /** How long typing promises that more is coming. */
  readonly typingGraceMs: number;
  readonly maxMs: number;
}

/** What is known of a reply so far. */
export interface Capture {
  readonly startedAt: number;
  /** Messages up to this id were there before. */
  readonly afterId: number;
  /** The one older message whose edits are a reply: that of a pressed button. */
  readonly pressedId?: number | undefined;
  /** Whether a toast is only an acknowledgement, after which the wait for a message goes on. */
  readonly needsMessage?: boolean | undefined;
  readonly messages: ReadonlyMap<number, { readonly message: CapturedMessage; readonly firstAt: number }>;
  readonly toast?: { readonly toast: Toast; readonly at: number };
  readonly activeAt?: number;
  readonly typingAt?: number | undefined;
}

/** Takes in one update. */
export const advance = (capture: Capture, update: ChatUpdate): Capture => {
  switch (update._tag) {
    case "Typing":
      return { ...capture, typingAt: update.at };
    case "StoppedTyping":
      // The message that the typing announced may be just behind.
      return capture.typingAt === undefined ? capture : { ...capture, typingAt: undefined, activeAt: update.at };
    case "Toast":
      return { ...capture, toast: update, activeAt: update.at };
    case "Deleted": {
      const messages = new Map([...capture.messages].filter(([id]) => !update.ids.includes(id)));
      return messages.size === capture.messages.size ? capture : { ...capture, messages, activeAt: update.at };
    }
    case "Posted":
    case "Edited": {
      const { id } = update.message;
      const known = capture.messages.get(id);
      const edited = update._tag === "Edited";
      const belongs = edited ? known !== undefined || id === capture.pressedId : !known && id > capture.afterId;
      if (!belongs) return capture;
      const message = { ...update.message, editCount: (known?.message.editCount ?? 0) + (edited ? 1 : 0) };
      const messages = new Map(capture.messages).set(id, { message, firstAt: known?.firstAt ?? update.at });
      return { ...capture, messages, activeAt: update.at, typingAt: undefined };
    }
  }
};

/** When the reply is over, unless another update comes first. */
export const deadlineOf = (capture: Capture, timing: Timing): number => {
  const answered = capture.messages.size > 0 || (capture.toast !== undefined && !capture.needsMessage);
  const patientUntil = Math.max(
    answered ? capture.startedAt : capture.startedAt + timing.firstReplyTimeoutMs,
    (capture.activeAt ?? -Infinity) + timing.settleMs,
    (capture.typingAt ?? -Infinity) + timing.typingGraceMs,
  );
  return Math.min(patientUntil, capture.startedAt + timing.maxMs);
};

export type Reply = Omit<ProbeResult, "peer" | "sent">;

export const replyOf = (capture: Capture, endedAt: number): Reply => {
  const entries = [...capture.messages.values()].sort((a, b) => a.message.id - b.message.id);
  const arrivals = entries.length > 0 ? entries.map(({ firstAt }) => firstAt) : capture.toast && [capture.toast.at];
  return {
    messages: entries.map(({ message }) => message),
    ...(capture.toast && { toast: capture.toast.toast }),
    firstReplyMs: arrivals ? Math.max(0, Math.min(...arrivals) - capture.startedAt) : null,
    totalMs: endedAt - capture.startedAt,
    timedOut: arrivals === undefined,
    ts: new Date(endedAt).toISOString(),
  };
};
