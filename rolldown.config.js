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
});

const everydayApart = {
  name: "everyday-apart",
  resolveId: (id) => (id === "./everyday.ts" ? { id: "./everyday/everyday.cjs", external: true } : null),
};

export default defineConfig([
  { ...command, input: "bin/mouser.ts", plugins: [everydayApart], output: chunked("dist") },
  {
    ...command,
    input: "bin/everyday.ts",
    output: { ...chunked("dist/everyday"), codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] } },
  },
  {
    ...command,
    input: "bin/mouser.ts",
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
