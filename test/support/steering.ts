/** The word "shown", among codes that would set a terminal's title and clipboard, clear it, and reverse its text. */
export const STEERING = "\x1b]0;t\x07\x1b]52;c;eA==\x1b\\\x1b[2J\x9b2J\x1bPq\x1bc\u202e shown\r\b\x7f";

/** Any character of those codes. */
export const STEERS = /[^\P{Cc}\n\t]|\u202e/u;
