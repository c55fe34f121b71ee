import * as Glob from "effect/Glob";
import { joinPath } from "./paths.ts";

/** Globs are relative to the workspace. One without wildcards also covers the folder of that name. */
export const matchesAny = (globs: ReadonlyArray<string>): ((path: string) => boolean) => {
  const compiled = globs.flatMap((glob) => {
    const anywhere = glob.includes("/") ? [] : [`**/${glob}`];
    return [joinPath(glob), `${joinPath(glob)}/**`, ...anywhere].map((pattern) => Glob.make(pattern, { dot: true }));
  });
  return (path) => compiled.some(Glob.match(path));
};
