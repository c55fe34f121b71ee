import { afterAll, beforeAll } from "@effect/vitest";
import * as Redacted from "effect/Redacted";
import { layerJobStore } from "../../../layers/cluster.ts";
import { startPostgres } from "../../support/postgres.ts";
import { storeContract } from "./storeContract.ts";

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.remove());

storeContract(() => layerJobStore({ url: Redacted.make(postgres.newDatabase().url) }));
