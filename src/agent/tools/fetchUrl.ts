import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { clip } from "../../text/clip.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const withoutMarkup = (html: string): string =>
  html
    .replace(/<(script|style|svg)\b[\s\S]*?(?:<\/\1>|$)/gi, "")
    .replace(/<[^<>]*>/g, " ")
    .replace(/[ \t]+/g, " ")
    .replace(/ ?\n\s*/g, "\n");

export const fetchUrlTool: Tool = defineTool({
  name: "fetch_url",
  description: "Get a public web page.",
  category: "read",
  effect: "reads",
  input: { url: Schema.String },
  prepare: ({ url }, { web, policy }) =>
    Effect.succeed({
      subjects: [url],
      run: web.get(url, policy).pipe(
        Effect.mapBoth({
          onFailure: ({ message }) => new ToolError({ message }),
          onSuccess: ({ status, contentType, text }) => ({
            ok: status < 400,
            text: `status=${status}\n${clip(contentType.includes("html") ? withoutMarkup(text) : text, { head: 9000, tail: 3000 }, "fetch a more specific page")}`,
          }),
        }),
      ),
    }),
});
