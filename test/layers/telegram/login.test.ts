import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import * as Result from "effect/Result";
import { Api } from "teleproto";
import { logIn } from "../../../layers/telegram/login.ts";
import { openSession } from "../../../layers/telegram/session.ts";
import { rpcError, startTelegram } from "../../support/mtproto.ts";

// The session already holds a key for the loopback server, so no key is exchanged and no other host is known.
const tryLogin = async (answers, signedIn) => {
  const results = {
    "updates.GetState": () => rpcError(401, "AUTH_KEY_UNREGISTERED"),
    "auth.SendCode": () =>
      new Api.auth.SentCode({ type: new Api.auth.SentCodeTypeApp({ length: 5 }), phoneCodeHash: "h" }),
    "auth.SignIn": ({ phoneCode }) => (phoneCode === "12345" ? signedIn : rpcError(400, "PHONE_CODE_INVALID")),
  };
  const intercept = (request, answer) => {
    if (request.className in results) answer(results[request.className](request));
    return request.className in results;
  };
  const server = await startTelegram(undefined, { intercept });
  const session = await Effect.runPromise(openSession(Redacted.make(server.session)));
  session.save = () => "saved";
  const questions = [];
  const reply = (question) =>
    questions.push(question) > answers.length ? Effect.fail("no more") : Effect.succeed(answers[questions.length - 1]);
  const result = await Effect.runPromise(
    Effect.result(logIn({ apiId: 1, apiHash: Redacted.make("dummy") }, reply, session)),
  );
  return { result, questions, methods: server.requests.map((request) => request.className) };
};

it("asks again after a wrong code", async () => {
  const authorization = new Api.auth.Authorization({ user: new Api.User({ id: 1, firstName: "T" }) });
  const { result, questions } = await tryLogin(["+15550100", "1", " 12345 "], authorization);
  expect(Redacted.value(Result.getOrThrow(result))).toBe("saved");
  expect(questions.slice(1)).toEqual(["Login code", "That was not right. Login code"]);
});

it("ends when no answer comes", async () => {
  expect((await tryLogin(["+15550100"])).result).toEqual(Result.fail("no more"));
});

it("never opens a new account", async () => {
  const { result, methods } = await tryLogin(["+15550100", "12345"], new Api.auth.AuthorizationSignUpRequired({}));
  expect(result.failure.message).toContain("no Telegram account");
  expect(methods).not.toContain("auth.SignUp");
});
