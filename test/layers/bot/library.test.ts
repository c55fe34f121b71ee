import * as fs from "node:fs";
import { expect, it, onTestFinished } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import { vi } from "vitest";
import { saveSession } from "../../../layers/bot/saveSession.ts";
import { readBotSettings } from "../../../layers/bot/settings.ts";
import * as library from "../../../layers/bot.ts";
import { startTelegram, teaMenu } from "../../support/mtproto.ts";
import { scratch } from "../../support/scratch.ts";

it("offers mira-harness's functions by their names", async () => {
  const server = await startTelegram(teaMenu);
  for (const [name, value] of Object.entries({ ...server.env, TG_EXPERIMENT_CHAT: "Lab" })) vi.stubEnv(name, value);
  onTestFinished(vi.unstubAllEnvs);
  const client = await library.connect(server.session);
  onTestFinished(client.disconnect);

  const menu = await library.sendAndCollect(client, library.tgEnv.miraPeer, "menu", { settleMs: 100 });
  const [{ id, buttons }] = menu.messages;
  const chosen = await library.clickAndCollect(client, "tea_bot", id, buttons[0].callbackData, { settleMs: 100 });
  expect(chosen.messages[0].text).toBe("You chose green");
  expect(library.allowedPeers()).toEqual(["tea_bot", "Lab"]);
  expect(() => library.assertAllowed("lab")).toThrow("allowlist");

  const folder = scratch({ "c.json": '[{"id":"a","send":"b"}]', "log.jsonl": JSON.stringify(chosen) }, { git: false });
  expect(library.probesFor("custom", library.loadCatalog(`${folder.root}/c.json`))).toMatchObject([{ id: "a" }]);
  expect(library.renderReport(`${folder.root}/log.jsonl`)).toContain("You chose green");
});

it("reads .env as people write it, under the environment", () => {
  const dotenv =
    '\ufeffTG_API_ID=12\r\n# a note\r\nexport MIRA_PEER="a_bot"\r\nTG_EXPERIMENT_CHAT=\r\nMIRA_RUNS_FILE=x\r\n';
  const { root } = scratch({ ".env": dotenv }, { git: false });
  const settings = Effect.runSync(readBotSettings(root, { MIRA_RUNS_FILE: "logs/y" }));
  expect(settings).toMatchObject({ bot: "a_bot", experimentChat: undefined, runsFile: `${root}/logs/y` });
  expect(Effect.runSync(settings.apiId)).toBe(12);
  const wrong = Effect.runSync(readBotSettings(root, { TG_API_ID: "0a1b2c" }));
  expect(Effect.runSync(Effect.flip(wrong.apiId)).message).toBe("TG_API_ID must be a positive integer");
});

it.each([
  [undefined, "TG_SESSION=1$&\n"],
  ["A=1", "A=1\nTG_SESSION=1$&\n"],
  ["# TG_SESSION=x\r\nexport TG_SESSION = old\r\nB=2\r\n", "# TG_SESSION=x\r\nTG_SESSION=1$&\r\nB=2\r\n"],
])("saves a session in %j, for the user alone", (before, after) => {
  const folder = scratch(before ? { ".env": before } : {}, { git: false });
  Effect.runSync(saveSession(folder.root, Redacted.make("1$&")));
  expect(folder.read(".env")).toBe(after);
  expect(fs.statSync(`${folder.root}/.env`).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(folder.root)).toEqual([".env"]);
});

it("saving a session keeps every other byte of .env", () => {
  const folder = scratch({}, { git: false });
  const dotenv = (session) => Buffer.from(`\xef\xbb\xbfTG_SESSION=${session}\r\nPASSWORD=caf\xe9\r\n`, "latin1");
  fs.writeFileSync(`${folder.root}/.env`, dotenv("old"));
  Effect.runSync(saveSession(folder.root, Redacted.make("new")));
  expect(fs.readFileSync(`${folder.root}/.env`)).toEqual(dotenv("new"));
});
