import type { RunEvent } from "../../src/progress.ts";
import { formatTests } from "../../src/report/format.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import { standing } from "../../src/verdict/Finding.ts";
import { PHASES } from "../views/progress.ts";
import { paint } from "../views/screen.ts";

const MARKS = { failed: paint("red", "✗"), running: paint("yellow", "…"), passed: paint("green", "✓") } as const;
const WORST_FIRST = ["failed", "running", "passed"] as const;

interface CheckState {
  readonly state: keyof typeof MARKS;
  readonly tests: string;
}

/** The latest result of each check in a run, as one line. */
export class Checks {
  readonly #checks = new Map<string, CheckState>();
  #findings = 0;
  #round = 0;
  #checkedIn = 0;
  #isStale = false;

  /** Forgets checks that began and reported no end, as after an interruption. */
  settle(): void {
    for (const [name, { state }] of this.#checks) if (state === "running") this.#checks.delete(name);
  }

  note(event: RunEvent): void {
    if (event._tag === "ReviewStart" || event._tag === "RoundEnd") this.settle();
    if (event._tag === "RoundStart") this.#round = event.round;
    if (event._tag === "Findings") this.#findings = standing(event.findings).length;
    if (event._tag === "Engine" && event.event._tag === "ToolEnd" && event.event.diff) this.#isStale = true;
    if (event._tag !== "CheckStart" && event._tag !== "CheckEnd") return;

    if (this.#checkedIn !== this.#round) this.#checks.clear();
    [this.#checkedIn, this.#findings, this.#isStale] = [this.#round, 0, false];
    const prefix = event.phase === "resit" ? `${PHASES.resit} ` : "";
    if (event._tag === "CheckStart") this.#checks.set(prefix + event.name, { state: "running", tests: "" });
    else {
      const { result } = event;
      this.#checks.set(prefix + result.name, { state: result.pass ? "passed" : "failed", tests: formatTests(result) });
    }
  }

  /** What is wrong comes first, so that a narrow terminal never cuts it off. */
  describe(): string {
    if (this.#checks.size === 0) return "";
    const when = `${this.#checkedIn === 0 ? PHASES.baseline : `round ${this.#checkedIn}`}${this.#isStale ? ", edited since" : ""}`;
    const checks = WORST_FIRST.flatMap((wanted) => [...this.#checks].filter(([, { state }]) => state === wanted)).map(
      ([name, { state, tests }]) =>
        `${MARKS[state]} ${oneLine(printable(name), 30)}${tests && paint("dim", ` ${tests}`)}`,
    );
    const findings = this.#findings > 0 ? [`${MARKS.failed} ${plural(this.#findings, "finding")}`] : [];
    return [` ${paint("bold", "Checks")} ${paint("dim", `(${when})`)}`, ...findings, ...checks].join("  ");
  }
}
