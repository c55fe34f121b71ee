import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { layerWebWith } from "../../../layers/web/live.ts";
import { layerScriptedWeb } from "../../../layers/web/scripted.ts";
import { Web } from "../../../services/Web.ts";
import { loopbackServer } from "../../support/modelServer.ts";

const getFrom = (layer, url, allowPrivateHosts = []) =>
  Effect.runPromise(
    Web.use((web) => web.get(url, { allowPrivateHosts })).pipe(Effect.catch(Effect.succeed), Effect.provide(layer)),
  );

// Every name resolves to this test's own server, so no request can go anywhere else.
const site = async (options = {}) => {
  const seen = [];
  const lookups = [];
  const { port } = await loopbackServer((request, response) => {
    seen.push(`${request.method} ${request.headers.host.split(":")[0]}${request.url}`);
    const { pathname, searchParams } = new URL(request.url, "http://site.test");
    if (pathname === "/to") response.writeHead(302, { location: searchParams.get("url") ?? "/to" }).end();
    else if (pathname === "/endless") response.write("x".repeat(5000));
    else response.writeHead(pathname === "/" ? 200 : 404, { "content-type": "text/plain" }).end("héllo");
  });
  const resolve = async (host) => {
    lookups.push(host);
    if (host === "gone.test") throw new Error("no such name");
    return ["127.0.0.1"];
  };
  const layer = layerWebWith({ resolve, ...options });
  return {
    port,
    seen,
    lookups,
    at: (host) => `http://${host}:${port}`,
    get: (url, allowed = ["docs.test"]) => getFrom(layer, url, allowed),
  };
};

it("fetches an allowed host through a redirect, with one lookup for each hop", async () => {
  const { at, get, seen, lookups } = await site();
  const page = await get(`${at("docs.test")}/to?url=/`, ["Docs.Test"]);
  expect(page).toEqual({ url: `${at("docs.test")}/`, status: 200, contentType: "text/plain", text: "héllo" });
  expect(seen).toEqual(["GET docs.test/to?url=/", "GET docs.test/"]);
  expect(lookups).toEqual(["docs.test", "docs.test"]);
  expect(await get(`${at("docs.test")}/missing`)).toMatchObject({ status: 404 });
});

it.each(["other.test", "sub.docs.test", "127.0.0.1", "2130706433", "0x7f.1"])(
  "refuses %s, at once and after a redirect",
  async (host) => {
    const { at, get, seen } = await site();
    expect(await get(at(host))).toMatchObject({ reason: "PrivateAddress" });
    expect(seen).toEqual([]);
    expect(await get(`${at("docs.test")}/to?url=${at(host)}`)).toMatchObject({ reason: "PrivateAddress" });
    expect(seen).toHaveLength(1);
  },
);

it("allows one port of a host", async () => {
  const { at, get, port } = await site();
  expect(await get(at("127.0.0.1"), [`127.0.0.1:${port}`])).toMatchObject({ status: 200 });
  expect(await get(at("127.0.0.1"), [`127.0.0.1:${port + 1}`])).toMatchObject({ reason: "PrivateAddress" });
});

it.each(["data:text/plain,x", "docs.test", ""])("refuses the address %j", async (url) => {
  expect(await (await site()).get(url)).toMatchObject({ reason: "BadUrl" });
});

it("fails on a redirect to another scheme, a redirect loop and an unknown name", async () => {
  const { at, get } = await site();
  expect(await get(`${at("docs.test")}/to?url=data:,x`)).toMatchObject({ reason: "BadUrl" });
  expect((await get(`${at("docs.test")}/to`)).message).toContain("more than 10 redirects");
  expect((await get(at("gone.test"))).message).toContain("no such name");
});

it("bounds the body and the time", async () => {
  const short = await site({ maxBytes: 100 });
  expect((await short.get(`${short.at("docs.test")}/endless`)).text).toBe("x".repeat(100));
  const quick = await site({ timeoutMs: 100 });
  expect((await quick.get(`${quick.at("docs.test")}/endless`)).message).toContain("did not load in 0.1 s");
});

it("serves scripted pages", async () => {
  const layer = layerScriptedWeb({ "https://a.test/": "hello" });
  expect(await getFrom(layer, "https://a.test/")).toMatchObject({ status: 200, text: "hello" });
  expect(await getFrom(layer, "https://b.test/")).toMatchObject({ status: 404 });
});
