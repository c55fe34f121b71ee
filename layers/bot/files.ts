import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { UsageError } from "../../services/UsageError.ts";
import type { LongText, Spool } from "../../src/bot/spool.ts";
import { io, localFiles } from "../workspace/localFiles.ts";

const CHUNK_BYTES = 64 * 1024;

/** Synchronous calls are faster here, and let the library's plain functions share this code. */
export const fileIo = <A>(what: string, run: () => A): Effect.Effect<A, UsageError> =>
  Effect.mapError(io(run), (error) => new UsageError({ message: `cannot ${what}: ${error.message}` }));

const openFile = (what: string, open: () => number): Effect.Effect<number, UsageError, Scope.Scope> =>
  Effect.acquireRelease(fileIo(what, open), (descriptor) => Effect.sync(() => fs.closeSync(descriptor)));

export const openToWrite = (file: string, flags: "w" | "a+"): Effect.Effect<number, UsageError, Scope.Scope> =>
  openFile(`write ${file}`, () => {
    fs.mkdirSync(dirname(file), { recursive: true });
    return fs.openSync(file, flags);
  });

export const fileText = (noun: string, file: string): Stream.Stream<string, UsageError> =>
  Stream.unwrap(
    Effect.map(
      openFile(`read ${noun} ${file}`, () => fs.openSync(file, "r")),
      (descriptor) => {
        const buffer = new Uint8Array(CHUNK_BYTES);
        const next = fileIo(`read ${noun} ${file}`, () => buffer.subarray(0, fs.readSync(descriptor, buffer)));
        return Stream.fromEffectRepeat(next).pipe(
          Stream.takeWhile((bytes) => bytes.length > 0),
          Stream.decodeText,
        );
      },
    ),
  );

export const writeLongText = (file: string, text: LongText): Effect.Effect<void, UsageError> =>
  Effect.scoped(
    Effect.flatMap(openToWrite(file, "w"), (descriptor) =>
      Stream.runForEach(text, (piece) => fileIo(`write ${file}`, () => fs.writeFileSync(descriptor, piece))),
    ),
  );

/** Fails if writing `output` would destroy one of the inputs. */
export const refuseOverwrite = (
  output: string | undefined,
  inputs: ReadonlyArray<string | undefined>,
): Effect.Effect<void, UsageError> =>
  Effect.gen(function* () {
    if (output === undefined) return;
    const realPath = (path: string): Effect.Effect<string> =>
      Effect.orElseSucceed(localFiles(process.cwd()).realPath(path), () => path);
    const taken = yield* Effect.forEach(inputs.filter(Predicate.isString), realPath);
    if (taken.includes(yield* realPath(output))) {
      return yield* new UsageError({ message: `${output} is a run log or a catalog; choose another file to write` });
    }
  });

/** A spool in a temporary file. The file has no name, so nothing is left behind however the process ends. */
export const fileSpool: Effect.Effect<Spool, UsageError, Scope.Scope> = Effect.gen(function* () {
  const what = `use a temporary file in ${tmpdir()}`;
  const descriptor = yield* openFile(what, () => {
    const file = join(tmpdir(), `mouser-${crypto.randomUUID()}`);
    const opened = fs.openSync(file, "wx+", 0o600);
    fs.unlinkSync(file);
    return opened;
  });
  const sections = new Map<string, Array<{ readonly position: number; readonly length: number }>>();
  let end = 0;
  return {
    add: (section, text) =>
      fileIo(what, () => {
        const extents = sections.get(section) ?? [];
        const length = Buffer.byteLength(text);
        fs.writeFileSync(descriptor, text);
        extents.push({ position: end, length });
        sections.set(section, extents);
        end += length;
      }),
    read: (section) =>
      Stream.fromIterable(sections.get(section) ?? [], { chunkSize: 1 }).pipe(
        Stream.mapEffect(({ position, length }) =>
          fileIo(what, () => {
            const bytes = Buffer.allocUnsafe(length);
            fs.readSync(descriptor, bytes, 0, length, position);
            return bytes.toString();
          }),
        ),
      ),
  };
});
