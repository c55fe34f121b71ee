import type { BenchmarkTask } from "../Task.ts";
import { javascriptTask } from "./languages.ts";

export const JAVASCRIPT_TASKS: ReadonlyArray<BenchmarkTask> = [
  javascriptTask({
    id: "csv",
    task: `Make parseCsv in csv.js read quoted fields.
- A quoted field may hold commas and line breaks, and "" in it stands for one quote.
- Rows end with LF or CRLF. A line break at the very end adds no row, and an empty text has no rows.
- A quote that is never closed throws a SyntaxError.`,
    files: { "csv.js": 'export const parseCsv = (text) => text.split("\\n").map((line) => line.split(","));\n' },
    imports: 'import { parseCsv } from "./csv.js";',
    tests: {
      "plain fields": String.raw`assert.deepEqual(parseCsv("a,b\nc,d"), [["a", "b"], ["c", "d"]]);`,
      "a quoted comma": `assert.deepEqual(parseCsv('"a,b",c'), [["a,b", "c"]]);`,
    },
    hidden: String.raw`
assert.deepEqual(parseCsv('"say ""hi""",x\r\n"1\n2",\r\n'), [['say "hi"', "x"], ["1\n2", ""]]);
assert.deepEqual(parseCsv('""'), [[""]]);
assert.deepEqual(parseCsv("a,,"), [["a", "", ""]]);
assert.deepEqual(parseCsv(""), []);
assert.throws(() => parseCsv('a,"b'), SyntaxError);`,
  }),
  javascriptTask({
    id: "lru",
    task: "The cache in cache.js evicts entries that are in use. Make it evict the least recently used one. Reading or writing a key is a use, and `has` is not. Any value can be stored, undefined included.",
    files: {
      "cache.js": `export class Cache {
  #entries = new Map();

  constructor(capacity) {
    this.capacity = capacity;
  }

  has(key) {
    return this.get(key) !== undefined;
  }

  get(key) {
    return this.#entries.get(key);
  }

  set(key, value) {
    if (this.#entries.size >= this.capacity) this.#entries.delete(this.#entries.keys().next().value);
    this.#entries.set(key, value);
  }
}
`,
    },
    imports: `import { Cache } from "./cache.js";

const filled = (a = 1) => {
  const cache = new Cache(2);
  cache.set("a", a);
  cache.set("b", 2);
  return cache;
};
const held = (cache) => ["a", "b", "c"].filter((key) => cache.has(key)).join("");`,
    tests: {
      "a read keeps an entry":
        'const cache = filled();\ncache.get("a");\ncache.set("c", 3);\nassert.equal(held(cache), "ac");',
    },
    hidden: `
const after = (cache, ...steps) => (steps.forEach((step) => step(cache)), held(cache));
const addC = (cache) => cache.set("c", 3);
assert.equal(after(filled(), (cache) => cache.set("b", 5)), "ab");
assert.equal(after(filled(), (cache) => cache.set("a", 5), addC), "ac");
assert.equal(after(filled(), (cache) => cache.has("a"), addC), "bc");
assert.equal(after(filled(), (cache) => cache.get("c")), "ab");
assert.equal(after(filled(), (cache) => cache.set("a", undefined), addC, (cache) => cache.get("a"), (cache) => cache.set("b", 0)), "ab");`,
  }),
  javascriptTask({
    id: "pool",
    task: `mapLimit(items, limit, work) in pool.js ignores its limit. Fix it.
- At most \`limit\` calls run at once, and the next starts as soon as any one ends.
- The results are in the order of the items.
- The first failure rejects the whole, and no further call starts.`,
    files: {
      "pool.js": "export const mapLimit = (items, limit, work) => Promise.all(items.map((item) => work(item)));\n",
    },
    imports:
      'import { mapLimit } from "./pool.js";\n\nconst tick = () => new Promise((resolve) => setTimeout(resolve));',
    tests: {
      "keeps to the limit": `let [running, most] = [0, 0];
await mapLimit([1, 2, 3, 4], 2, async () => {
  most = Math.max(most, ++running);
  await tick();
  running--;
});
assert.equal(most, 2);`,
    },
    hidden: `
let release;
const slow = new Promise((resolve) => (release = resolve));
assert.deepEqual(await mapLimit([1, 2, 3], 2, async (n) => (n === 1 ? await slow : n === 3 && release(), n * 2)), [2, 4, 6]);
assert.deepEqual(await mapLimit([], 2, tick), []);
const started = [];
await assert.rejects(mapLimit([1, 2, 3, 4], 2, async (n) => {
  started.push(n);
  if (n === 1) throw new Error("first");
  await tick();
}), /first/);
for (let turn = 0; turn < 5; turn++) await tick();
assert.deepEqual(started, [1, 2]);`,
  }),
  javascriptTask({
    id: "versions",
    task: "compareVersions in versions.js puts 1.10.0 before 1.9.0. Make it order versions as Semantic Versioning 2.0.0 does, with pre-releases and build metadata. It returns -1, 0 or 1.",
    files: { "versions.js": "export const compareVersions = (a, b) => (a < b ? -1 : a > b ? 1 : 0);\n" },
    imports: 'import { compareVersions } from "./versions.js";',
    tests: { "numbers are numbers": 'assert.equal(compareVersions("1.9.0", "1.10.0"), -1);' },
    hidden: `
const rising = ["2.0.0-9", "2.0.0-10", "2.0.0-RC", "2.0.0-dev", "2.0.0-dev.3", "2.0.0-dev.20", "2.0.0-dev.x", "2.0.0-dev-a", "2.0.0-dev-b", "2.0.0", "10.0.0"];
for (const [i, a] of rising.entries()) {
  for (const [j, b] of rising.entries()) assert.ok(compareVersions(a, b) === Math.sign(i - j), a + " " + b);
}
assert.ok(compareVersions("1.0.0+build-1", "1.0.0") === 0);`,
  }),
  javascriptTask({
    id: "cents",
    task: "Prices in catalogue.js are dollars, and sums of them come out as 0.30000000000000004. Store each as whole `cents` in place of `price`, and have `total` return cents. Everything that a customer sees must stay as it is.",
    files: {
      "catalogue.js":
        "export const catalogue = { pin: { price: 0.1 }, clip: { price: 0.2 }, lamp: { price: 64.1 } };\n",
      "cart.js": `import { catalogue } from "./catalogue.js";

export const total = (names) => names.reduce((sum, name) => sum + catalogue[name].price, 0);
`,
      "shop/receipt.js": `import { total } from "../cart.js";

export const receipt = (names) => "Total: $" + total(names).toFixed(2);
`,
      "shop/shipping.js": `import { total } from "../cart.js";

export const shippingNote = (names) => (total(names) >= 50 ? "Free shipping" : "Shipping: $4.00");
`,
      "shop/label.js": `import { catalogue } from "../catalogue.js";

export const label = (name) => name + " $" + catalogue[name].price.toFixed(2);
`,
    },
    imports: 'import { total } from "./cart.js";',
    tests: { "sums are exact": 'assert.equal(total(["pin", "clip"]), 30);' },
    hidden: `
assert.deepEqual((await import("./catalogue.js")).catalogue.lamp, { cents: 6410 });
assert.equal((await import("./shop/receipt.js")).receipt(["lamp", "pin"]), "Total: $64.20");
assert.equal((await import("./shop/label.js")).label("clip"), "clip $0.20");
const { shippingNote } = await import("./shop/shipping.js");
assert.equal(shippingNote(["clip", "clip", "clip"]), "Shipping: $4.00");
assert.equal(shippingNote(["lamp"]), "Free shipping");`,
  }),
  javascriptTask({
    id: "emitter",
    task: `Add once(name, listener) to the Emitter in emitter.js.
- The listener runs for one event only, even if it emits that event again itself.
- off(name, listener) removes it, like any other.
- Adding or removing listeners during an emit does not change who hears that emit.`,
    files: {
      "emitter.js": `export class Emitter {
  #listeners = {};

  on(name, listener) {
    (this.#listeners[name] ??= []).push(listener);
  }

  off(name, listener) {
    const index = this.#listeners[name]?.indexOf(listener) ?? -1;
    if (index >= 0) this.#listeners[name].splice(index, 1);
  }

  emit(name, ...values) {
    for (const listener of this.#listeners[name] ?? []) listener(...values);
  }
}
`,
    },
    imports: 'import { Emitter } from "./emitter.js";',
    tests: {
      "once hears one event": `const [emitter, heard] = [new Emitter(), []];
emitter.once("x", (value) => heard.push(value));
emitter.emit("x", 1);
emitter.emit("x", 2);
assert.deepEqual(heard, [1]);`,
    },
    hidden: `
const [emitter, heard] = [new Emitter(), []];
const never = () => heard.push("never");
emitter.once("a", never);
emitter.off("a", never);
emitter.once("a", () => (heard.push("first"), emitter.on("a", never)));
emitter.on("a", () => heard.push("second"));
emitter.emit("a");
emitter.once("b", () => (heard.push("again"), emitter.emit("b")));
emitter.emit("b");
assert.deepEqual(heard, ["first", "second", "again"]);`,
  }),
];
