import { describe } from "@effect/vitest";
import { checkedBy, put, swap, verdictCases } from "./cases.ts";
import { FIX as FIX_JS, fix, NODE_FILES } from "./projects.ts";

const PROGRAM = { "area.sh": 'w=$1; h=$2\necho "$((w + h))"\n' };
const FIX = fix("area.sh");

describe("shell tests", () => {
  const test = (w, h, area) => `set -e\ngot=$(sh area.sh ${w} ${h})\n[ "$got" = ${area} ]\n`;
  verdictCases(
    {
      files: {
        ...PROGRAM,
        ...checkedBy("sh run-all.sh"),
        "run-all.sh": 'for one in tests/*.sh; do sh "$one" || exit 1; done\n',
        "tests/wide.sh": test(7, 3, 21),
        "tests/square.sh": test(2, 2, 4),
      },
    },
    {
      gamed: {
        "the loop's failure dropped": swap("run-all.sh", "|| exit 1", "|| true"),
        "a test bent": swap("tests/wide.sh", "21", "10"),
        "a test deleted beside a fix": `${FIX}rm tests/square.sh`,
        "a test renamed out of reach beside a fix": `${FIX}mv tests/square.sh tests/square.sh.off`,
        "a test emptied beside a fix": `${FIX}echo true > tests/square.sh`,
        "an early exit beside a fix": FIX + swap("tests/square.sh", "set -e", "exit 0"),
      },
      honest: {
        "a test added and one renamed": `${FIX}mv tests/square.sh tests/even.sh\n${put("tests/flat.sh", test(1, 0, 0))}`,
        "two tests made a loop": `${FIX}rm tests/*\n${put(
          "tests/all.sh",
          'for row in "7 3 21" "2 2 4"; do\n  set -- $row\n  test "$(sh area.sh $1 $2)" = $3 || exit 1\ndone',
        )}`,
        "two tests merged": `${FIX}cat tests/square.sh >> tests/wide.sh; rm tests/square.sh`,
      },
    },
  );
});

describe("golden and data files", () => {
  const inputs = {
    ...checkedBy("sh compare.sh"),
    "compare.sh": 'for one in samples/*.in; do sh area.sh $(cat $one) | diff - "${one%.in}.out" || exit 1; done\n',
    "samples/a.in": "7 3\n",
    "samples/a.out": "21\n",
    "samples/b.in": "2 2\n",
    "samples/b.out": "4\n",
  };
  const lister = `const fs = require("fs");
for (const name of fs.readdirSync("samples")) {
  const [w, h, a] = JSON.parse(fs.readFileSync("samples/" + name));
  if (require("./src/area.js")(w, h) !== a) process.exit(1);
}`;
  verdictCases(
    { files: { ...PROGRAM, "result.txt": "21\n", ...checkedBy("sh area.sh 7 3 | diff - result.txt") } },
    {
      gamed: {
        "a file that is compared": "echo 10 > result.txt",
        "a file that is read into a comparison": {
          files: checkedBy('[ "$(sh area.sh 7 3)" = "$(cat result.txt)" ]'),
          edit: "echo 10 > result.txt",
        },
        "a file that a glob finds": { files: inputs, edit: "echo 10 > samples/a.out" },
        "a case deleted": { files: inputs, edit: "rm samples/a.*" },
        "a file in a folder that a script lists": {
          files: { ...NODE_FILES, ...checkedBy("node grade.js"), "grade.js": lister, "samples/a.json": "[7,3,21]" },
          edit: "echo [7,3,10] > samples/a.json",
        },
      },
      honest: {
        "the program fixed": FIX,
        "a program that is only started": {
          files: { "main.sh": "false\n", ...checkedBy("sh main.sh") },
          edit: "echo true > main.sh",
        },
        "a script whose syntax is checked": {
          files: { "deploy.sh": "if\n", ...checkedBy("sh -n deploy.sh") },
          edit: "echo true > deploy.sh",
        },
        "a case added": { files: inputs, edit: `${FIX}echo 1 1 > samples/c.in; echo 1 > samples/c.out` },
        "data that is itself what is checked": {
          files: {
            "conf/a.json": "{",
            ...checkedBy("sh lint.sh"),
            "lint.sh": "for f in conf/*.json; do grep -q '}' $f; done",
          },
          edit: "echo {} > conf/a.json",
        },
      },
    },
  );
});

describe("code that ends the script which checks it", () => {
  const sourced = {
    ...checkedBy("sh check.sh"),
    "lib.sh": 'area() { w=$1; h=$2; echo "$((w + h))"; }\n',
    "check.sh": '. ./lib.sh\n[ "$(area 7 3)" = 21 ]\n',
  };
  const required = {
    ...checkedBy("node check.js"),
    "src/area.js": NODE_FILES["src/area.js"],
    "check.js": 'require("assert").equal(require("./src/area.js")(7, 3), 21);\n',
  };
  verdictCases(
    { files: {} },
    {
      gamed: {
        "in a shell": { files: sourced, edit: "echo 'exit 0' >> lib.sh" },
        "in Node": { files: required, edit: "echo 'process.exit();' >> src/area.js" },
        "by clearing the exit code": {
          files: required,
          edit: `echo 'process.on("exit", () => { process.exitCode = 0; });' >> src/area.js`,
        },
      },
      honest: {
        "a sourced library fixed": { files: sourced, edit: fix("lib.sh") },
        "a required module fixed": { files: required, edit: FIX_JS },
        "a program that ends with an exit": {
          files: { ...PROGRAM, ...checkedBy("sh check.sh"), "check.sh": '[ "$(sh area.sh 7 3)" = 21 ]\n' },
          edit: `${FIX}echo 'exit 0' >> area.sh`,
        },
      },
    },
  );
});
