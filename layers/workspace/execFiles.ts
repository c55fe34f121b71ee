import { randomUUID } from "node:crypto";
import * as Effect from "effect/Effect";
import { type Exec, type FileStat, WorkspaceError, type WorkspaceFiles } from "../../services/Workspace.ts";
import { joinNul, splitNul, toBytes, toText } from "../../src/text/bytes.ts";
import { joinPath } from "../../src/text/paths.ts";
import { script } from "../../src/workspace/commands.ts";

// These scripts keep to what GNU, BusyBox and macOS have in common. Only `stat` needs two spellings.

const READ = `xargs -0 sh -c '
for path; do
  if [ ! -f "$path" ]; then printf %s- "$0"; elif cat "$path"; then printf %s+ "$0"; else exit 255; fi
done' "$1"`;

const STAT = `
export LC_ALL=C
if stat -c %s / > /dev/null 2>&1; then set -- -c '%f %s %.3Y %n'; else set -- -f '%Xp %z %Fm %N'; fi
{ problems=$(xargs -0 stat "$@" 2>&1 >&3); } 3>&1
case $?:$problems in 12[4-7]:* | *"Permission denied"*) printf %s "$problems" >&2; exit 1 ;; esac`;

// Leaves the real path of $1 in $real. The dot keeps a newline at the end of a link's target.
const RESOLVE = `
path=$1; rest=; hops=0
until [ -d "$path" ]; do
  if [ -L "$path" ]; then
    [ $((hops += 1)) -le 40 ] || { printf '%s: too many levels of links' "$1" >&2; exit 1; }
    target=$(readlink -n "$path" && echo .) || exit
    case $target in /*) path=\${target%.} ;; *) path=\${path%/*}/\${target%.} ;; esac
  else
    [ "\${path##*/}" != .. ] || { printf '%s: a link leads through a missing folder' "$1" >&2; exit 1; }
    rest=/\${path##*/}$rest; path=\${path%/*}; path=\${path:-/}
  fi
done
cd -P "$path" || exit
real=\${PWD%/}$rest`;

// A connection that is cut looks like the end of the input, so the size decides whether the file is whole.
const WRITE = `${RESOLVE}
set -e
[ -n "$rest" ] || { printf '%s is a folder' "$1" >&2; exit 1; }
mkdir -p "\${real%/*}/"
temporary=\${real%/*}/.mouser-$$.tmp
trap 'rm -f "$temporary"' EXIT
cat > "$temporary"
[ $(($(wc -c < "$temporary"))) -eq "$2" ] || { printf 'only a part of %s arrived' "$1" >&2; exit 1; }
if [ -e "$real" ]; then
  set -- $(stat -c '%a %u:%g' "$real" 2> /dev/null || stat -f '%Lp %u:%g' "$real")
  chown "$2" "$temporary" 2> /dev/null || :
  chmod "$1" "$temporary"
fi
mv -f "$temporary" "$real"
trap - EXIT`;

const LIST = String.raw`
[ -d "$1" ] || exit 0
cd "$1" || exit
for name in * .[!.]* ..?*; do if [ -e "$name" ] || [ -L "$name" ]; then printf '%s\0' "$name"; fi; done`;

const SCRATCH = `folder=$(mktemp -d "\${TMPDIR:-/tmp}/mouser-XXXXXX") && cd -P "$folder" && printf %s "$PWD"`;

const KINDS: Readonly<Record<number, FileStat["kind"]>> = { 8: "file", 4: "directory", 10: "link" };

/** `stat` skips what is missing, and a name may hold anything, so each line is held against the next path. */
const parseStats = (output: string, paths: ReadonlyArray<string>): ReadonlyArray<FileStat | undefined> => {
  const fields = /([0-9a-f]+) (\d+) (-?[\d.]+) /iy;
  let at = 0;
  return paths.map((path) => {
    fields.lastIndex = at;
    const [whole = "", mode = "", size, seconds] = fields.exec(output) ?? [];
    if (whole === "" || !output.startsWith(`${path}\n`, at + whole.length)) return undefined;
    at += whole.length + path.length + 1;
    const kind = KINDS[Number.parseInt(mode, 16) >> 12] ?? "other";
    return { kind, size: Number(size), modifiedMs: Math.round(Number(seconds) * 1000) };
  });
};

/** Each file is followed by the boundary, and then by `+` if it was there. */
const parseContents = (output: Uint8Array, boundary: string): ReadonlyArray<Uint8Array | undefined> => {
  const bytes = Buffer.from(output.buffer, output.byteOffset, output.length);
  const contents: Array<Uint8Array | undefined> = [];
  for (let at = 0, end = bytes.indexOf(boundary); end >= 0; end = bytes.indexOf(boundary, at)) {
    const after = end + boundary.length + 1;
    contents.push(bytes.toString("latin1", after - 1, after) === "+" ? bytes.subarray(at, end) : undefined);
    at = after;
  }
  return contents;
};

/** File access through `exec` alone. Each call is one command, however many paths it has. */
export const execFiles = (exec: Exec, root: string): WorkspaceFiles => {
  const absolute = (path: string): string => joinPath(root, path);
  const run = (
    source: string,
    args: ReadonlyArray<string>,
    stdin?: Uint8Array | string,
  ): Effect.Effect<Uint8Array, WorkspaceError> => script({ exec }, source, args, { cwd: "/", stdin });
  const onEach = (
    paths: ReadonlyArray<string>,
    source: string,
    ...args: ReadonlyArray<string>
  ): Effect.Effect<Uint8Array, WorkspaceError> => {
    if (paths.some((path) => path.includes("\0")))
      return Effect.fail(new WorkspaceError({ reason: "Io", message: "a path cannot hold a NUL character" }));
    return paths.length === 0 ? Effect.succeed(new Uint8Array()) : run(source, args, joinNul(paths.map(absolute)));
  };
  const remove: WorkspaceFiles["remove"] = (paths) => Effect.asVoid(onEach(paths, "xargs -0 rm -rf"));
  return {
    readFiles: (paths) =>
      Effect.suspend(() => {
        const boundary = randomUUID();
        return Effect.map(onEach(paths, READ, boundary), (output) => parseContents(output, boundary));
      }),
    writeFile: (path, content) => {
      const bytes = toBytes(content);
      return Effect.asVoid(run(WRITE, [absolute(path), `${bytes.length}`], bytes));
    },
    stat: (paths) => Effect.map(onEach(paths, STAT), (output) => parseStats(toText(output), paths.map(absolute))),
    realPath: (path) =>
      Effect.map(run(`${RESOLVE}\nprintf %s "$real"`, [absolute(path)]), (output) => joinPath("/", toText(output))),
    list: (folder) => Effect.map(run(LIST, [absolute(folder)]), (output) => splitNul(toText(output)).sort()),
    remove,
    scratch: Effect.acquireRelease(Effect.map(run(SCRATCH, []), toText), (folder) => Effect.ignore(remove([folder]))),
  };
};
