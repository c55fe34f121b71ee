import { defineConfig } from "vitest/config";

// Vitest needs this to print a failure, and Node 20 lacks it.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
};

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
