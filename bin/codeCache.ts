import * as fs from "node:fs";
import Module from "node:module";
import { basename, dirname, resolve } from "node:path";
import { Script } from "node:vm";

// Node's own compile cache is written before any function has run, so every start compiles them all again. This one is
// written at the exit. It lies beside the bundle, where only those who could change the code itself can change it.

// A start that ended in an error has run too little to be worth keeping.
const RAN_TO_A_VERDICT = [0, 3, 4];

/** The cache is never worth a failure: the folder may be read-only, or the disk full. */
const quietly = <A>(run: () => A): A | undefined => {
  try {
    return run();
  } catch {
    return undefined;
  }
};

const save = (script: Script, file: string): void => {
  const temporary = `${file}.${process.pid}`;
  quietly(() => {
    // Opened first, so that nothing is serialised for a folder that cannot take it.
    fs.writeFileSync(temporary, "");
    fs.writeFileSync(temporary, script.createCachedData());
    fs.renameSync(temporary, file);
  });
  quietly(() => fs.rmSync(temporary, { force: true }));
};

/** Loads a CommonJS bundle and its chunks, with the bytecode that the first such `use` left. */
export const requireCached = (entry: string, use: string): unknown => {
  const requireOutside = Module.createRequire(entry);
  const folder = `${dirname(entry)}/cache`;
  quietly(() => fs.mkdirSync(folder));
  if (!fs.existsSync(folder)) {
    // Node 20 has no compile cache.
    Module.enableCompileCache?.();
    return requireOutside(entry);
  }

  const modules = new Map<string, { exports: unknown }>();
  const unsaved = new Map<string, Script>();
  process.on("exit", (code) => {
    if (RAN_TO_A_VERDICT.includes(code)) for (const [file, script] of unsaved) save(script, file);
  });

  const load = (filename: string): unknown => {
    const known = modules.get(filename);
    if (known) return known.exports;
    const module = { exports: {} };
    modules.set(filename, module);
    // V8 tells sources apart only by their length.
    const file = [`${folder}/${use}`, process.version, basename(filename), fs.statSync(filename).mtimeMs].join("-");
    const cachedData = quietly(() => fs.readFileSync(file));
    const script = new Script(Module.wrap(fs.readFileSync(filename, "utf8")), { filename, cachedData });
    if (script.cachedDataRejected !== false) unsaved.set(file, script);
    const require = (id: string): unknown =>
      id.startsWith(".") ? load(resolve(dirname(filename), id)) : requireOutside(id);
    script.runInThisContext()(module.exports, require, module, filename, dirname(filename));
    return module.exports;
  };
  return load(entry);
};
