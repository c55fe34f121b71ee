import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import * as net from "node:net";
import { gunzipSync } from "node:zlib";
import { Api, extensions, helpers } from "teleproto";
import { IGE } from "teleproto/crypto/IGE.js";

const CONTAINER = 0x73f1f8dc;
const GZIPPED = 0x3072cfa1;
const RPC_RESULT = 0xf35c6d01;
const VECTOR = 0x1cb5c415;

const hash = (algorithm, ...parts) => createHash(algorithm).update(Buffer.concat(parts)).digest();
const int = (value) => Buffer.from(Uint32Array.of(value).buffer);
const long = (value) => Buffer.from(BigUint64Array.of(value).buffer);

/** MTProto 2.0. `side` is 0 for what the client wrote, and 8 for what the server writes. */
const cipher = (key, messageKey, side) => {
  const a = hash("sha256", messageKey, key.subarray(side, side + 36));
  const b = hash("sha256", key.subarray(side + 40, side + 76), messageKey);
  const mix = (outer, inner) => Buffer.concat([outer.subarray(0, 8), inner.subarray(8, 24), outer.subarray(24)]);
  return new IGE(mix(a, b), mix(b, a));
};

const serialise = (value) =>
  Array.isArray(value) ? Buffer.concat([int(VECTOR), int(value.length), ...value.map(serialise)]) : value.getBytes();

/** The requests in a message, which is an id, a sequence number, a length and a body. */
function* requestsIn(message) {
  const id = message.readBigUInt64LE(0);
  let body = message.subarray(16, 16 + message.readInt32LE(12));
  if (body.readUInt32LE(0) === GZIPPED) body = gunzipSync(new extensions.BinaryReader(body.subarray(4)).tgReadBytes());
  if (body.readUInt32LE(0) === CONTAINER) {
    for (let at = 8; at < body.length; at += 16 + body.readInt32LE(at + 12)) yield* requestsIn(body.subarray(at));
    return;
  }
  let request = new extensions.BinaryReader(body).tgReadObject();
  while (request.query?.className) request = request.query;
  if (request.classType === "request") yield { id, request };
}

/**
 * Speaks encrypted MTProto on a loopback port, to a client that holds `session`.
 * `serve(request, answer)` may call `answer` at once, later or never.
 */
export const listenMtproto = async (serve) => {
  const key = randomBytes(256);
  const connections = new Set();
  let lastId = (BigInt(Math.floor(Date.now() / 1000)) << 32n) + 1n;

  const server = net.createServer({ noDelay: true }, (socket) => {
    let sessionId;
    let frames = 0;
    let pending = Buffer.alloc(0);
    const write = (body) => {
      if (!sessionId) return;
      lastId += 4n;
      const padding = randomBytes(32 - (body.length % 16));
      const plain = Buffer.concat([long(0n), sessionId, long(lastId), int(1), int(body.length), body, padding]);
      const messageKey = hash("sha256", key.subarray(96, 128), plain).subarray(8, 24);
      const sealed = [hash("sha1", key).subarray(12), messageKey, cipher(key, messageKey, 8).encryptIge(plain)];
      const frame = Buffer.concat([int(plain.length + 36), int(frames++), ...sealed]);
      socket.write(Buffer.concat([frame, int(helpers.crc32(frame))]));
    };
    const read = (packet) => {
      const plain = cipher(key, packet.subarray(8, 24), 0).decryptIge(packet.subarray(24));
      sessionId = plain.subarray(8, 16);
      for (const { id, request } of requestsIn(plain.subarray(16))) {
        if (request.pingId) write(new Api.Pong({ msgId: id, pingId: request.pingId }).getBytes());
        else serve(request, (result) => write(Buffer.concat([int(RPC_RESULT), long(id), serialise(result)])));
      }
    };
    const connection = { socket, write };
    connections.add(connection);
    socket.on("error", () => {}).on("close", () => connections.delete(connection));
    socket.on("data", (bytes) => {
      pending = Buffer.concat([pending, bytes]);
      while (pending.length >= 4 && pending.length >= pending.readInt32LE(0)) {
        const length = pending.readInt32LE(0);
        read(pending.subarray(8, length - 4));
        pending = pending.subarray(length);
      }
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const { port } = server.address();
  const address = Buffer.from("127.0.0.1");
  const head = [Buffer.of(2, 0, address.length), address, Buffer.of(port >> 8, port & 255)];
  const hangUp = () => {
    for (const { socket } of connections) socket.destroy();
  };
  return {
    session: `1${Buffer.concat([...head, key]).toString("base64")}`,
    push: (update) => {
      for (const { write } of connections) write(update.getBytes());
    },
    hangUp,
    close: () => {
      server.close();
      hangUp();
    },
  };
};
