import { homedir } from "node:os";
import { resolve } from "node:path";
import { digest } from "../src/text/digest.ts";
import { baseName } from "../src/text/paths.ts";

/** Where traces, sessions and snapshots live. */
export const mouseHome = (env: Readonly<Record<string, string | undefined>> = process.env): string =>
  resolve(env.MOUSE_HOME?.trim() || `${env.HOME || homedir()}/.mouse`);

export const workspaceSlug = (cwd: string): string =>
  resolve(cwd)
    .replace(/[/\\:]+/g, "-")
    .replace(/^-+|-+$/g, "") || "root";

// File names end at 255 bytes, and a character takes up to four.
const fitting = (slug: string): string => (Buffer.byteLength(slug) > 250 ? Array.from(slug).slice(-60).join("") : slug);

export const runsDir = (cwd: string, home: string = mouseHome()): string =>
  `${home}/runs/--${fitting(workspaceSlug(cwd))}--`;

export const traceFile = (cwd: string, home: string = mouseHome(), now: Date = new Date()): string =>
  `${runsDir(cwd, home)}/${now.toISOString().replace(/[:.]/g, "-")}-${process.pid}.jsonl`;

/** Snapshots and sessions of one workspace. Unlike a slug, the name tells `/a/b` from `/a-b`. */
export const stateDir = (root: string, home: string = mouseHome()): string =>
  `${home}/state/${baseName(root).slice(0, 50)}-${digest(root)}`;

export const sessionsDir = (root: string): string => `${stateDir(root)}/sessions`;
