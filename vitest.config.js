import { defineConfig } from "vitest/config";

// These tests drive programs that `.ci/run` installs, such as OpenCode, Go and pytest.
const outside = "test/**/*.outside.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: { name: "core", include: ["test/**/*.test.ts"], exclude: [outside], testTimeout: 60_000, isolate: false },
      },
      { test: { name: "outside", include: [outside], testTimeout: 300_000, hookTimeout: 300_000 } },
    ],
  },
});
