import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import { Api, helpers, utils } from "teleproto";
import { TelegramError } from "../../services/Telegram.ts";
import { waitOutFloods } from "../../src/bot/flood.ts";
import type { Link } from "./link.ts";

export type Entity = Api.User | Api.Chat | Api.Channel;

const DIALOG_PAGES = 2;
const PAGE_SIZE = 100;
const USERNAME = /^(@|(?:https?:\/\/)?t\.me\/)?([a-z]\w{1,31})$/i;

const entitiesOf = (found: { users: Array<Api.TypeUser>; chats: Array<Api.TypeChat> }): Map<string, Entity> =>
  new Map(
    [...found.users, ...found.chats]
      .filter((entity) => entity instanceof Api.User || entity instanceof Api.Chat || entity instanceof Api.Channel)
      .map((entity) => [utils.getPeerId(entity), entity]),
  );

const byUsername = (link: Link, username: string): Effect.Effect<Entity | undefined, TelegramError> =>
  waitOutFloods(link.call(new Api.contacts.ResolveUsername({ username }))).pipe(
    Effect.map((resolved) => entitiesOf(resolved).get(utils.getPeerId(resolved.peer))),
    Effect.catchIf(
      (error) => error.reason === "Rejected",
      () => Effect.undefined,
    ),
  );

const latestDialogs = Effect.fnUntraced(function* (link: Link): Effect.fn.Return<Array<Entity>, TelegramError> {
  const found = new Set<Entity>();
  let offset = { offsetDate: 0, offsetId: 0, offsetPeer: new Api.InputPeerEmpty() as Api.TypeInputPeer };
  for (let page = 0; page < DIALOG_PAGES; page++) {
    const request = new Api.messages.GetDialogs({ ...offset, limit: PAGE_SIZE, hash: helpers.returnBigInt(0) });
    const result = yield* waitOutFloods(link.call(request));
    if (result instanceof Api.messages.DialogsNotModified) break;
    const entities = entitiesOf(result);
    const dialogs = result.dialogs.flatMap((dialog) => {
      const entity = dialog instanceof Api.Dialog && entities.get(utils.getPeerId(dialog.peer));
      return entity ? [{ entity, topMessage: dialog.topMessage }] : [];
    });
    for (const { entity } of dialogs) found.add(entity);
    const last = dialogs.at(-1);
    if (!last || result.dialogs.length < PAGE_SIZE) break;
    const top = result.messages.find(
      ({ id, peerId }) => id === last.topMessage && peerId && utils.getPeerId(peerId) === utils.getPeerId(last.entity),
    );
    const offsetDate = top && "date" in top ? top.date : 0;
    offset = { offsetDate, offsetId: last.topMessage, offsetPeer: utils.getInputPeer(last.entity) };
  }
  return Arr.dedupeWith([...found], (a, b) => utils.getPeerId(a) === utils.getPeerId(b));
});

const inDialogs = Effect.fnUntraced(function* (link: Link, name: string, username: string | undefined) {
  // A group that became a supergroup stays in the list, under the same title.
  const dialogs = (yield* latestDialogs(link)).filter((entity) => !("migratedTo" in entity && entity.migratedTo));
  const exact = dialogs.find(
    (entity) =>
      [utils.getPeerId(entity), `${entity.id}`].includes(name) ||
      (username && "username" in entity && entity.username?.toLowerCase() === username.toLowerCase()),
  );
  const titled = dialogs.filter((entity) => utils.getDisplayName(entity).toLowerCase() === name.toLowerCase());
  if (exact || titled.length < 2) return exact ?? titled[0];
  const ids = titled.map((entity) => utils.getPeerId(entity)).join(", ");
  return yield* new TelegramError({
    reason: "NotFound",
    message: `several chats are called "${name}"; use one id of ${ids}`,
  });
});

/** Finds a peer by its username, or among the latest 200 dialogs by its id, username or title. */
export const resolvePeer = Effect.fnUntraced(function* (
  link: Link,
  name: string,
  role: "bot" | "chat",
): Effect.fn.Return<Entity, TelegramError> {
  const [, prefix, username] = USERNAME.exec(name) ?? [];
  const direct = username ? yield* byUsername(link, username) : undefined;
  // The one-word title of a test group may well be some stranger's username.
  const joined = direct !== undefined && !(direct instanceof Api.User) && !direct.left;
  if (direct && (role === "bot" || prefix || joined)) return direct;
  const found = (yield* inDialogs(link, name, username)) ?? direct;
  if (found) return found;
  const message = `"${name}" is no username, and none of the account's latest 200 chats has that id or title`;
  return yield* new TelegramError({ reason: "NotFound", message });
});
