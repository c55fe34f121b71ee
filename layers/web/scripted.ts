import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Web, WebError, type WebPage } from "../../services/Web.ts";

/** A web of these pages, by URL. Any other address answers 404. */
export const layerScriptedWeb = (
  pages: Readonly<Record<string, string | Partial<WebPage> | WebError>> = {},
): Layer.Layer<Web> =>
  Layer.succeed(Web, {
    get: (url) => {
      const page = pages[url] ?? { status: 404 };
      if (page instanceof WebError) return Effect.fail(page);
      const blank = { url, status: 200, contentType: "text/plain", text: "" };
      return Effect.succeed({ ...blank, ...(typeof page === "string" ? { text: page } : page) });
    },
  });
