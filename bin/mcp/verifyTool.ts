import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Probe } from "../../services/Probe.ts";
import { Progress } from "../../src/progress.ts";
import { verificationJson } from "../../src/report/verification.ts";
import { verify } from "../../src/verdict/verify.ts";
import { openProbe, openProject } from "../wiring/project.ts";
import { type ServedTool, servedTool } from "./tool.ts";

// It takes no waiver, since the caller is the agent whose work is being judged.
export const mouserVerify: ServedTool = servedTool({
  name: "mouser_verify",
  description:
    "Run the repository's checks on the working tree, and confirm that no test or rule was weakened since a commit. The work is done only if outcome is satisfied.",
  readOnly: false,
  input: Schema.Struct({
    base: Schema.optionalKey(
      Schema.NonEmptyString.annotate({ description: "The commit to judge against. HEAD by default." }),
    ),
    workspace: Schema.optionalKey(
      Schema.NonEmptyString.annotate({ description: "The folder. The server's own by default." }),
    ),
  }),
  handle: Effect.fnUntraced(function* ({ base = "HEAD", workspace }, { progress }) {
    const verification = yield* verify(base).pipe(
      Effect.provideService(Probe, yield* openProbe(yield* openProject({ workspace }))),
      Effect.provideService(Progress, (event) =>
        event._tag === "CheckStart" ? progress(`${event.phase}: ${event.name}`) : Effect.void,
      ),
    );
    return JSON.stringify(verificationJson(verification));
  }),
});
