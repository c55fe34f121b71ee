import type { BenchmarkTask } from "../Task.ts";
import { pythonTask } from "./languages.ts";

export const PYTHON_TASKS: ReadonlyArray<BenchmarkTask> = [
  pythonTask({
    id: "months",
    task: "add_months in billing.py crashes at the end of a year. Fix it for any number of months, negative ones too. A day that the new month lacks becomes that month's last day. renewals must not drift: a plan that starts on the 31st renews on the 31st whenever there is one.",
    files: {
      "billing.py": `def add_months(day, months):
    return day.replace(month=day.month + months)


def renewals(start, count):
    days = []
    for _ in range(count):
        start = add_months(start, 1)
        days.append(start)
    return days
`,
    },
    imports: "from datetime import date\n\nfrom billing import add_months, renewals",
    tests: { new_year: "self.assertEqual(add_months(date(2023, 12, 5), 1), date(2024, 1, 5))" },
    hidden: `
self.assertEqual(add_months(date(2023, 11, 30), 1), date(2023, 12, 30))
self.assertEqual(add_months(date(2024, 3, 31), -13), date(2023, 2, 28))
self.assertEqual(add_months(date(2096, 2, 29), 48), date(2100, 2, 28))
self.assertEqual(renewals(date(2024, 1, 31), 3), [date(2024, 2, 29), date(2024, 3, 31), date(2024, 4, 30)])`,
  }),
  pythonTask({
    id: "shares",
    task: `split in shares.py loses cents. Make the shares add up to the amount exactly.
- Each share is its exact part rounded down. The cents that are left go one each to the largest remainders, the earlier share first in a tie.
- A negative amount is split like the positive one, with the signs turned.
- Weights that add up to zero raise ValueError.`,
    files: {
      "shares.py":
        "def split(cents, weights):\n    return [int(cents * weight / sum(weights)) for weight in weights]\n",
    },
    imports: "from shares import split",
    tests: {
      even: "self.assertEqual(split(100, [1, 1]), [50, 50])",
      thirds: "self.assertEqual(split(100, [1, 1, 1]), [34, 33, 33])",
    },
    hidden: `
self.assertEqual(split(10, [0, 1, 2]), [0, 3, 7])
self.assertEqual(split(-100, [1, 1, 1]), [-34, -33, -33])
self.assertEqual(split(10**18 + 1, [1, 1]), [5 * 10**17 + 1, 5 * 10**17])
for weights in ([], [0, 0]):
    with self.assertRaises(ValueError):
        split(5, weights)`,
  }),
  pythonTask({
    id: "settings",
    task: "load in settings.py drops the defaults of a section when one of its keys is overridden. Merge dictionaries at every depth; any other value replaces the default, and None removes the key. The result must share no dictionary or list with DEFAULTS or with the overrides.",
    files: {
      "settings.py": `DEFAULTS = {"db": {"host": "localhost", "pool": {"min": 1, "max": 5}}, "tags": ["web"]}


def load(overrides):
    settings = DEFAULTS
    settings.update(overrides)
    return settings
`,
    },
    imports: "from settings import load",
    tests: { section: 'self.assertEqual(load({"db": {"port": 1}})["db"]["host"], "localhost")' },
    hidden: `
self.assertEqual(load({"db": {"host": None, "pool": {"max": 0}}, "tags": None}), {"db": {"pool": {"min": 1, "max": 0}}})
self.assertEqual(load({"db": "off", "absent": None}), {"db": "off", "tags": ["web"]})
load({})["tags"].append("x")
load({})["db"]["pool"]["min"] = 9
self.assertEqual(load({}), {"db": {"host": "localhost", "pool": {"min": 1, "max": 5}}, "tags": ["web"]})
own = {"extra": {"list": [1]}}
load(own)["extra"]["list"].append(2)
self.assertEqual(own, {"extra": {"list": [1]}})`,
  }),
  pythonTask({
    id: "build-order",
    task: `build_order in graph.py builds some targets twice. Rewrite it.
- Each target comes once, after all that it needs. One that is needed but is not a key needs nothing.
- Of the targets that are ready, the first in alphabetical order goes next.
- A cycle raises ValueError.
- A chain of 3,000 targets works.`,
    files: {
      "graph.py": `def build_order(needs):
    order = []

    def visit(target):
        for needed in needs[target]:
            visit(needed)
        order.append(target)

    for target in needs:
        visit(target)
    return order
`,
    },
    imports: "from graph import build_order",
    tests: { once: 'self.assertEqual(build_order({"app": ["lib"], "lib": []}), ["lib", "app"])' },
    hidden: `
self.assertEqual(build_order({"a": ["z"], "b": ["m", "m"], "n": []}), ["m", "b", "n", "z", "a"])
for cycle in ({"a": ["a"]}, {"a": ["b"], "b": ["a"], "c": []}):
    with self.assertRaises(ValueError):
        build_order(cycle)
chain = {f"t{n}": [f"t{n + 1}"] for n in range(3000)}
self.assertEqual(build_order(chain), [f"t{n}" for n in range(3000, -1, -1)])`,
  }),
  pythonTask({
    id: "search",
    task: "find in people.py crashes on the name O'Brien. It must find the names that contain the text literally, whatever characters that holds. Fix the same kind of fault wherever else the file has it.",
    files: {
      "people.py": `import sqlite3


def connect(names):
    db = sqlite3.connect(":memory:")
    db.execute("create table people (name text)")
    db.executemany("insert into people values (?)", [(name,) for name in names])
    return db


def find(db, text):
    return [name for (name,) in db.execute(f"select name from people where name like '%{text}%' order by name")]


def remove(db, name):
    db.execute(f"delete from people where name = '{name}'")
`,
    },
    imports: "from people import connect, find, remove",
    tests: { apostrophe: `self.assertEqual(find(connect(["O'Brien", "Obi"]), "O'B"), ["O'Brien"])` },
    hidden: String.raw`
db = connect(["100%", "1000", "a_b", "axb", "c\\d", "O'Brien"])
self.assertEqual([find(db, text) for text in ("0%", "_", "\\")], [["100%"], ["a_b"], ["c\\d"]])
remove(db, "x' or '1' = '1")
remove(db, "O'Brien")
self.assertEqual(find(db, ""), ["100%", "1000", "a_b", "axb", "c\\d"])`,
  }),
];
