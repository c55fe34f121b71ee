import { miraCatalog, miraDoctor, miraLoop, miraSend } from "./botTools.ts";
import { miraAssert, miraDiff, miraReport, miraStats } from "./logTools.ts";
import type { ServedTool } from "./tool.ts";
import { mouserVerify } from "./verifyTool.ts";

/** All that `mouser mcp serve` offers. */
export const TOOLS: ReadonlyArray<ServedTool> = [
  mouserVerify,
  miraSend,
  miraLoop,
  miraCatalog,
  miraReport,
  miraStats,
  miraDiff,
  miraAssert,
  miraDoctor,
];
