import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import { vi } from "@effect/vitest";
import { freePort } from "./ports.ts";

export const PASSWORD = "scripted/pass@word-7f3a9c";

// PostgreSQL refuses to run as root.
const idOfNobody = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
const owner = process.getuid() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined;

/** A server of its own on loopback, from the programs in the folder that MOUSER_TEST_POSTGRES_BIN names. */
export const startPostgres = async () => {
  const bin = process.env.MOUSER_TEST_POSTGRES_BIN;
  if (!bin) throw new Error("Set MOUSER_TEST_POSTGRES_BIN to the folder that holds initdb, postgres and psql.");
  const folder = fs.mkdtempSync(`${os.tmpdir()}/mouser-postgres-`);
  fs.writeFileSync(`${folder}/password`, PASSWORD);
  if (owner) for (const path of [folder, `${folder}/password`]) fs.chownSync(path, owner.uid, owner.gid);
  const port = await freePort();
  const env = {
    PATH: process.env.PATH,
    PGHOST: "127.0.0.1",
    PGPORT: `${port}`,
    PGUSER: "mouser",
    PGPASSWORD: PASSWORD,
  };
  const run = (program, ...args) =>
    execFileSync(`${bin}/${program}`, args, {
      ...owner,
      env,
      cwd: folder,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    });
  run("initdb", "-D", "data", "-U", "mouser", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync");

  const query = (database, sql) => run("psql", "-XAtq", "-d", database, "-c", sql).trim();
  let server;
  const start = async () => {
    const settings = ["-h", "127.0.0.1", "-p", `${port}`, "-c", "unix_socket_directories="];
    server = spawn(`${bin}/postgres`, ["-D", "data", ...settings], { ...owner, env, cwd: folder, stdio: "ignore" });
    await vi.waitFor(() => query("postgres", "SELECT 1"), { timeout: 60_000, interval: 200 });
  };
  const stop = async () => {
    if (server.kill("SIGINT")) await once(server, "exit");
  };
  await start();

  let databases = 0;
  return {
    start,
    stop,
    remove: () => stop().then(() => fs.rmSync(folder, { recursive: true, force: true })),
    newDatabase: () => {
      const name = `runs${++databases}`;
      query("postgres", `CREATE DATABASE ${name}`);
      return {
        url: `postgres://mouser:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/${name}`,
        query: (sql) => query(name, sql),
        dump: () => run("pg_dump", "--data-only", name),
      };
    },
  };
};
