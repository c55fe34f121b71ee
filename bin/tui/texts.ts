import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import { paint } from "../views/screen.ts";

export const WELCOME = [
  `${paint("bold", "Mouser")} ${paint("dim", MOUSE_VERSION)}`,
  paint("dim", "Type a task, and the agent works until the checks pass."),
  paint("dim", "In the modes ask and plan it only reads."),
].join("\n");

const KEY_HINTS = {
  idle: "Enter send · Tab sessions · Shift+Tab mode · Ctrl+R resume · Ctrl+C quit",
  busy: "Esc interrupt · PgUp/PgDn scroll · Ctrl+L clear · Ctrl+C quit",
  choosing: "↑↓ choose · Enter resume, with the text above · Tab back · Ctrl+S reload",
} as const;

export const keyHints = (state: keyof typeof KEY_HINTS): string => paint("dim", ` ${KEY_HINTS[state]}`);

export const statusLine = (mode: string, text: string): string =>
  `${paint(["bold", "inverse"], ` ${mode} `)} ${oneLine(printable(text), 300)}`;
