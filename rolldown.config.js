import { defineConfig } from "rolldown";
import { vsix } from "./bin/vscode/vsix.js";

const command = { input: { mouser: "bin/mouser.ts" }, platform: "node", external: ["@vscode/ripgrep"] };

export default defineConfig([
  { ...command, output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", minify: true } },
  { ...command, output: { file: "dist/mouser-standalone.mjs", codeSplitting: false, minify: true } },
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
