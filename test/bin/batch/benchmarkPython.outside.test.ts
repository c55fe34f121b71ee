import { proveTasks } from "./proveTasks.ts";

proveTasks("py-");
