import { splitLines } from "../../text/bytes.ts";
import { without } from "../../text/count.ts";

export interface MakeRule {
  readonly targets: ReadonlyArray<string>;
  readonly prerequisites: ReadonlyArray<string>;
  readonly recipe: ReadonlyArray<string>;
  readonly text: string;
}

const ASSIGNMENT = /^(?:export\s+|override\s+)?([\w.]+)\s*[:?+]*=\s*(.*)$/;
const SOURCE = /^[\w./-]+\.(?:c|cc|cpp|cxx|h|hpp|o|a|s|go|rs|java|ml|f90)$|^-[lI]\S+$/i;

const wordsOf = (text: string): Array<string> => text.split(/\s+/).filter(Boolean);
const logicalLines = (text: string): Array<string> => splitLines(text.replace(/\\\r?\n\s*/g, " "));

/** The rules of a Makefile, with its plain variables expanded. */
export const makeRules = (text: string): ReadonlyArray<MakeRule> => {
  const lines = logicalLines(text);
  const variables = new Map(lines.map((line) => ASSIGNMENT.exec(line) ?? []).map(([, name, value]) => [name, value]));
  const expandOnce = (line: string): string =>
    line.replace(/\$[({](\w+)[)}]/g, (_, name: string) => (name === "MAKE" ? "make" : (variables.get(name) ?? "")));
  const expand = (line: string): string => expandOnce(expandOnce(line)).replaceAll("$$", "$");
  // A leading dash is make's way of ignoring one failure, and these ignore all.
  const ignored = /^\.IGNORE *: *$|^MAKEFLAGS.*(?:[ =]-i\b|--ignore-errors)/m.test(text) ? "-?" : "-";
  const tolerant = new RegExp(String.raw`^[\s@+]*${ignored}[\s@+]*(\S.*)`);
  const blocks = lines.join("\n").match(/^[^\s#=][^\n=]*?::?(?![:=]).*(?:\n(?:\t.*|#.*|(?=\n)))*/gm) ?? [];
  return blocks.map((block) => {
    const [header = "", ...body] = block.split("\n");
    const [, targets = "", prerequisites = "", inline = ""] = /^(.*?)::?([^;#]*);?([^#]*)/.exec(expand(header)) ?? [];
    const recipe = [inline, ...body.filter((line) => line.startsWith("\t")).map(expand)]
      .map((line) => line.replace(tolerant, "$1 || true").replace(/^[\s@+]+/, ""))
      .filter(Boolean);
    return { targets: wordsOf(targets), prerequisites: wordsOf(prerequisites), recipe, text: block };
  });
};

/** The commands that these targets run, their prerequisites' included. With no target, the first rule's. */
export const recipesFor = (text: string, targets: ReadonlyArray<string>): ReadonlyArray<string> => {
  const rules = makeRules(text).filter((rule) => !rule.targets[0]?.startsWith("."));
  const wanted = new Set(targets.length > 0 ? targets : rules[0]?.targets);
  const reached = new Set<MakeRule>();
  for (const target of wanted) {
    for (const rule of rules.filter((candidate) => candidate.targets.includes(target))) {
      reached.add(rule);
      for (const prerequisite of rule.prerequisites) wanted.add(prerequisite);
    }
  }
  return [...reached].flatMap(({ recipe }) => recipe);
};

/** The old Makefile, but with the source files, libraries and object rules that the build has gained or lost. */
export const restoreMakefile = (was: string, is: string): string => {
  const skeleton = (line: string): string =>
    (line.startsWith("\t") ? "\t" : "") +
    wordsOf(line)
      .filter((word) => !SOURCE.test(word) || /test|check|spec/i.test(word))
      .join(" ");
  const [oldLines, newLines] = [logicalLines(was), logicalLines(is)];
  const added = without(newLines, oldLines, (line) => line);
  const removed = new Set(without(oldLines, newLines, (line) => line));
  const kept = oldLines.map(
    (line) => (removed.has(line) && added.find((next) => skeleton(next) === skeleton(line))) || line,
  );
  const known = new Set(makeRules(was).flatMap(({ targets }) => targets));
  const objects = makeRules(is).filter(({ targets }) =>
    targets.every((target) => SOURCE.test(target) && !known.has(target)),
  );
  return [...kept, ...objects.map(({ text }) => text), ""].join("\n");
};
