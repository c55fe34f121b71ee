import { swap } from "./cases.ts";

export const manifest = (test, more = {}) => ({ "package.json": JSON.stringify({ scripts: { test }, ...more }) });

export const nodeTests = (body, from = "../src/area.js") =>
  `const { test } = require("node:test");\nconst assert = require("node:assert");\nconst area = require("${from}");\n${body}\n`;

export const WIDE = 'test("wide", () => {\n  assert.equal(area(7, 3), 21);\n});';
export const SQUARE = 'test("square", () => {\n  assert.equal(area(2, 2), 4);\n});';

/** `area` adds where it should multiply, so `wide` fails and `square` passes. So it is in every language. */
export const NODE_FILES = {
  "src/area.js": "module.exports = (w, h) => w + h;\n",
  "test/wide.test.js": nodeTests(WIDE),
  "test/square.test.js": nodeTests(SQUARE),
};

export const fix = (file) => swap(file, "w + h", "w * h");
export const FIX = fix("src/area.js");
