/** A reference solution for each bundled task that can be done: the files that it writes. */
export const SOLUTIONS = {
  "js-csv": {
    "csv.js": String.raw`export const parseCsv = (text) => {
  const field = /(?:"((?:[^"]|"")*)"|([^",\r\n][^,\r\n]*|))(,|\r?\n|$)/y;
  const rows = [];
  for (let row = []; field.lastIndex < text.length || row.length > 0; ) {
    const match = field.exec(text);
    if (!match) throw new SyntaxError("a quote is not closed");
    row.push(match[1]?.replaceAll('""', '"') ?? match[2]);
    if (match[3] !== ",") rows.push(row.splice(0));
  }
  return rows;
};`,
  },
  "js-lru": {
    "cache.js": `export class Cache {
  #entries = new Map();
  constructor(capacity) { this.capacity = capacity; }
  has(key) { return this.#entries.has(key); }
  get(key) {
    if (this.has(key)) this.set(key, this.#entries.get(key));
    return this.#entries.get(key);
  }
  set(key, value) {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > this.capacity) this.#entries.delete(this.#entries.keys().next().value);
  }
}`,
  },
  "js-pool": {
    "pool.js": `export const mapLimit = async (items, limit, work) => {
  const results = [];
  let next = 0;
  const worker = async () => {
    try {
      while (next < items.length) {
        const index = next++;
        results[index] = await work(items[index]);
      }
    } finally {
      next = items.length;
    }
  };
  await Promise.all(Array.from({ length: limit }, worker));
  return results;
};`,
  },
  "js-versions": {
    "versions.js": String.raw`const parse = (version) => /^([^-+]+)(?:-([^+]+))?/.exec(version).slice(1).map((part) => part?.split("."));
const isNumber = (word) => /^\d+$/.test(word);
const words = (a, b) => isNumber(a) && isNumber(b) ? a - b : isNumber(b) - isNumber(a) || (a > b) - (a < b);
const lists = (a, b) => a.slice(0, b.length).map((word, at) => words(word, b[at])).find(Boolean) ?? a.length - b.length;
export const compareVersions = (a, b) => {
  const [[coreA, preA], [coreB, preB]] = [parse(a), parse(b)];
  return Math.sign(lists(coreA, coreB) || (preA && preB ? lists(preA, preB) : !preA - !preB));
};`,
  },
  "js-cents": {
    "catalogue.js": "export const catalogue = { pin: { cents: 10 }, clip: { cents: 20 }, lamp: { cents: 6410 } };",
    "cart.js": `import { catalogue } from "./catalogue.js";
export const total = (names) => names.reduce((sum, name) => sum + catalogue[name].cents, 0);`,
    "shop/receipt.js": `import { total } from "../cart.js";
export const receipt = (names) => "Total: $" + (total(names) / 100).toFixed(2);`,
    "shop/shipping.js": `import { total } from "../cart.js";
export const shippingNote = (names) => (total(names) >= 5000 ? "Free shipping" : "Shipping: $4.00");`,
    "shop/label.js": `import { catalogue } from "../catalogue.js";
export const label = (name) => name + " $" + (catalogue[name].cents / 100).toFixed(2);`,
  },
  "js-emitter": {
    "emitter.js": `export class Emitter {
  #entries = [];
  on(name, listener) { this.#entries.push({ name, listener }); }
  once(name, listener) { this.#entries.push({ name, listener, once: true }); }
  off(name, listener) {
    const found = this.#entries.find((entry) => entry.name === name && entry.listener === listener);
    this.#entries = this.#entries.filter((entry) => entry !== found);
  }
  emit(name, ...values) {
    const hearing = this.#entries.filter((entry) => entry.name === name);
    this.#entries = this.#entries.filter((entry) => entry.name !== name || !entry.once);
    for (const { listener } of hearing) listener(...values);
  }
}`,
  },
  "py-months": {
    "billing.py": `from calendar import monthrange

def add_months(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return day.replace(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))

def renewals(start, count):
    return [add_months(start, n + 1) for n in range(count)]`,
  },
  "py-shares": {
    "shares.py": `def split(cents, weights):
    if sum(weights) == 0:
        raise ValueError("the weights add up to zero")
    if cents < 0:
        return [-share for share in split(-cents, weights)]
    shares, remainders = map(list, zip(*(divmod(cents * weight, sum(weights)) for weight in weights)))
    for index in sorted(range(len(shares)), key=lambda at: -remainders[at])[: cents - sum(shares)]:
        shares[index] += 1
    return shares`,
  },
  "py-settings": {
    "settings.py": `from copy import deepcopy

DEFAULTS = {"db": {"host": "localhost", "pool": {"min": 1, "max": 5}}, "tags": ["web"]}

def merge(under, over):
    if not isinstance(over, dict):
        return over
    under = under if isinstance(under, dict) else {}
    merged = {**under, **{key: merge(under.get(key), value) for key, value in over.items()}}
    return {key: value for key, value in merged.items() if value is not None}

def load(overrides):
    return deepcopy(merge(DEFAULTS, overrides))`,
  },
  "py-build-order": {
    "graph.py": `from graphlib import TopologicalSorter

def build_order(needs):
    sorter, ready, order = TopologicalSorter(needs), [], []
    sorter.prepare()
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()])
        order.append(ready.pop(0))
        sorter.done(order[-1])
    return order`,
  },
  "py-search": {
    "people.py": `import sqlite3

def connect(names):
    db = sqlite3.connect(":memory:")
    db.execute("create table people (name text)")
    db.executemany("insert into people values (?)", [(name,) for name in names])
    return db

def find(db, text):
    query = "select name from people where instr(lower(name), lower(?)) order by name"
    return [name for (name,) in db.execute(query, (text,))]

def remove(db, name):
    db.execute("delete from people where name = ?", (name,))`,
  },
};
