import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Web, WebError } from "../../services/Web.ts";
import type { Resolver } from "./get.ts";

export interface WebOptions {
  /** The system's resolver by default. */
  readonly resolve?: Resolver | undefined;
  /** For all hops and the body together. 30 seconds by default. */
  readonly timeoutMs?: number | undefined;
  /** A longer body is cut here. 2 MB by default. */
  readonly maxBytes?: number | undefined;
}

export const layerWebWith = ({ resolve, timeoutMs = 30_000, maxBytes = 2_000_000 }: WebOptions): Layer.Layer<Web> =>
  Layer.succeed(Web, {
    get: (url, { allowPrivateHosts }) =>
      Effect.flatMap(
        Effect.promise(() => import("./get.ts")),
        ({ get }) =>
          Effect.timeoutOrElse(get(url, { allowPrivateHosts, resolve, maxBytes }), {
            duration: timeoutMs,
            orElse: () => new WebError({ reason: "Failed", message: `${url} did not load in ${timeoutMs / 1000} s` }),
          }),
      ),
  });

/** The real web, by GET alone. */
export const layerWeb: Layer.Layer<Web> = layerWebWith({});
