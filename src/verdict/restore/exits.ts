const CALLED = String.raw`(?<=(?<![\w.]|def |function )|\b(?:process|sys|os|System|Kernel)\.)(?:_?[eE]xit!?|SystemExit)`;
const BARE = String.raw`(?<=^[ \t]*(?:raise )?)(?:exit|SystemExit)(?=;?[ \t]*\r?$)`;
const QUIET_EXIT = new RegExp(String.raw`(${CALLED})(?: ?\((?:0|EXIT_SUCCESS)?\)(?! *\{)| 0\b)|(${BARE})`, "gm");
const COMMENT = /^\s*(?:#|\/\/|\/?\*)/;
const PROGRAM = /^#!|\bmain\b|argv|argparse|\bargs\b|__FILE__/i;
const SHELL_STATEMENT = /^(?![\s#}]|$|function |[\w:-]+ ?\(\)|(?:export |readonly )?\w+=)/m;

const exitsIn = (text: string): number =>
  text.split("\n").filter((line) => !COMMENT.test(line) && line.search(QUIET_EXIT) >= 0).length;

/**
 * A library that ends its process with success also ends the script that checks it, before any verdict.
 * If one has gained such an exit, this is its text with the exit made a failure, so that a re-sit shows if it is reached.
 */
export const withFailingExits = (path: string, was: string, is: string): string => {
  const isShell = /\.(?:ba)?sh$/.test(path);
  const isProgram = isShell ? was === "" || SHELL_STATEMENT.test(was) : PROGRAM.test(was || is);
  if (isProgram || exitsIn(was) > 0 || exitsIn(is) === 0) return is;
  return is.replace(QUIET_EXIT, isShell ? "$1$2 1" : "$1$2(1)");
};
