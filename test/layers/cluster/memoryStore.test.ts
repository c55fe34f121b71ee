import { layerMemoryJobStore } from "../../../layers/cluster/memoryStore.ts";
import { storeContract } from "./storeContract.ts";

storeContract(() => layerMemoryJobStore);
