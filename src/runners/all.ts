import { cargoTest } from "./cargoTest.ts";
import { goTest } from "./goTest.ts";
import { jest } from "./jest.ts";
import { jvm } from "./jvm.ts";
import { mocha } from "./mocha.ts";
import { nodePreload } from "./nodePreload.ts";
import { nodeTest } from "./nodeTest.ts";
import { pytest } from "./pytest.ts";
import { hookReports, type Runner } from "./runner.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

// node:test comes last, as it also takes any script that is named like a test.
const OWN: ReadonlyArray<Runner> = [jest, vitest, mocha, nodeTest, pytest, unittest, goTest, cargoTest, jvm];

/** Every runner is asked on every check, since a script can hide which one it starts. */
export const RUNNERS: ReadonlyArray<Runner> = [
  nodePreload(OWN.flatMap(({ nodeHook }) => nodeHook ?? [])),
  hookReports,
  ...OWN,
];
