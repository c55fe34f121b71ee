const STEERS_A_TERMINAL = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** JSON that is safe to show: it also escapes the control characters that `JSON.stringify` lets through. */
export const inertJson = (value: unknown, indent = 2): string =>
  JSON.stringify(value, null, indent).replace(
    STEERS_A_TERMINAL,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export const jsonLine = (value: unknown): string => inertJson(value, 0);
