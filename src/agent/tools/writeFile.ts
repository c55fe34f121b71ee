import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { guardPath } from "./guard.ts";
import { diffOf, readTextFile } from "./textFile.ts";
import { defineTool, refuse, type Tool } from "./tool.ts";

export const writeFileTool: Tool = defineTool({
  name: "write_file",
  description: "Create or overwrite a file.",
  category: "write",
  effect: "writes",
  input: { path: Schema.String, content: Schema.String },
  prepare: Effect.fnUntraced(function* ({ path: given, content }, context) {
    const { workspace } = context;
    const { path, subjects } = yield* guardPath(context, given, "write");
    const [stat] = yield* workspace.stat([path]);
    if (stat && stat.kind !== "file") return yield* refuse(`${given} exists and is not a file.`);
    const preview = readTextFile(workspace, path).pipe(
      Effect.match({ onFailure: () => "", onSuccess: ({ text }) => text }),
      Effect.map((before) => diffOf(path, before, content)),
    );
    const run = Effect.flatMap(preview, (diff) =>
      Effect.as(workspace.writeFile(path, content), { text: `Wrote ${path}.`, diff }),
    );
    return { subjects, saves: path, preview, run };
  }),
});
