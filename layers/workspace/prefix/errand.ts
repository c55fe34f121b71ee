import * as Stream from "effect/Stream";
import type { ExecOptions } from "../../../services/Workspace.ts";
import { toBytes } from "../../../src/text/bytes.ts";
import { shellPath } from "../../../src/text/paths.ts";
import { stdinStream } from "../../../src/workspace/commands.ts";
import type { Errand } from "./shell.ts";

/**
 * For a shell that runs commands. Its group ends with it, and `busy` tells whether anything but the shell itself has
 * its mark or is in its group. The list of processes is taken before those that search it exist.
 * Under sshd, each `bash -c` would read `.bashrc` again if it took itself for the outermost shell.
 */
export const workerSetup = (mark: string): string => `
export SHLVL=2
trap '[ $$ = 1 ] || kill -9 -$$' EXIT
busy() {
  if [ -r /proc/self/environ ]; then
    set -- /proc/[0-9]*/environ /proc/[0-9]*/stat
    grep -ls -e '${mark}' -e "^[0-9]* (.*) [^Z] [0-9]* $$ " "$@" | grep -qv "^/proc/$$/"
  else
    set -- "$(exec ps axeww -o pgid= -o command=)"
    [ "$(printf '%s\\n' "$1" | grep -c -e ' ${mark}' -e "^ *$$ ")" -gt 2 ]
  fi
}`;

export interface Report {
  readonly code: number;
  /** What kept the command from starting. */
  readonly missing: "folder" | "program" | undefined;
  /** The command left processes behind. */
  readonly busy: boolean;
}

export const parseReport = (report: string): Report => {
  const [code, ...facts] = report.split(" ");
  const missing = (["folder", "program"] as const).find((what) => facts.includes(what));
  return { code: Number(code), missing, busy: facts.includes("busy") };
};

/** One command as an errand, whose report `parseReport` reads. */
export const errandFor = (argv: ReadonlyArray<string>, { cwd, env = {}, stdin, actor }: ExecOptions): Errand => {
  const enter = cwd === undefined ? ":" : `cd ${shellPath(cwd)}`;
  const variables = Object.entries(env)
    .map(([name, value]) =>
      value === undefined ? `unset ${shellPath(name)}; ` : `export ${shellPath(`${name}=${value}`)}; `,
    )
    .join("");
  const command = `(${enter} || exit 127; ${variables}exec ${argv.map(shellPath).join(" ")} 2>&3 3>&-)`;
  const conclude = `
report=$?
[ $report != 127 ] ||
  report="127 $(${enter} || { echo folder; exit; }; ${variables}command -v ${shellPath(argv[0] ?? "")} > /dev/null || echo program)"
${actor === "mouser" ? "" : '! busy || report="$report busy"'}`;

  if (stdin === undefined) return { source: `${command} < /dev/null${conclude}` };
  if (actor !== "mouser" || Stream.isStream(stdin))
    return { source: command + conclude, input: stdinStream(stdin), last: true };
  // Input that the command leaves unread must never reach the shell, which would run it.
  const bytes = toBytes(stdin);
  const fed = `{ head -c ${bytes.length} || kill -9 $$; } | { ${command}; report=$?; cat > /dev/null; exit $report; }`;
  return { source: (bytes.length > 0 ? fed : `${command} < /dev/null`) + conclude, input: Stream.succeed(bytes) };
};
