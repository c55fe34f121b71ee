import { defineConfig } from "rolldown";

const command = { input: { mouser: "bin/mouser.ts" }, platform: "node", external: ["@vscode/ripgrep"] };

export default defineConfig([
  { ...command, output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", minify: true } },
  { ...command, output: { file: "dist/mouser-standalone.mjs", codeSplitting: false, minify: true } },
]);
