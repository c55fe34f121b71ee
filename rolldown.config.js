import { defineConfig } from "rolldown";
import { vsix } from "./bin/vscode/vsix.js";

const command = {
  platform: "node",
  external: ["@vscode/ripgrep"],
  checks: { emptyImportMeta: false, ineffectiveDynamicImport: false },
};

// CommonJS starts sooner than ES modules, which also load all that Node's own modules export lazily.
const chunked = (dir) => ({
  dir,
  format: "cjs",
  dynamicImportInCjs: false,
  entryFileNames: "[name].cjs",
  chunkFileNames: "chunks/[name]-[hash].cjs",
  minify: true,
  // Node reads a file several times faster if it is all ASCII.
  charset: "ascii",
});

// All that a bundle needs at once is in one file. Cleaning its folder also drops its code cache.
const bundle = (name) => ({
  ...chunked(`dist/${name}`),
  cleanDir: true,
  codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
});

export default defineConfig([
  { ...command, input: "bin/mouser.ts", output: chunked("dist") },
  { ...command, input: "bin/everything.ts", output: bundle("everything") },
  {
    ...command,
    input: "bin/everyday.ts",
    output: bundle("everyday"),
  },
  {
    ...command,
    input: "bin/standalone.ts",
    output: { file: "dist/mouser-standalone.mjs", codeSplitting: false, minify: true },
  },
  {
    input: "bin/vscode/extension.ts",
    platform: "node",
    external: ["vscode"],
    // VS Code 1.85 runs extensions on Node 18.
    transform: { target: "node18" },
    plugins: [vsix()],
    output: { dir: "dist", entryFileNames: "extension.cjs", format: "cjs", minify: true },
  },
]);
