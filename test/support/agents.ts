/** A reply that ends with an audit of these items. */
export const audited = (...items) =>
  ["Finished.", "MOUSE_AUDIT", ...items.map((item) => `- ${item}`), "END_MOUSE_AUDIT"].join("\n");

export const ALL_DONE = audited("[done] req_1: it works");

/** A project whose `double` is wrong, with one test that shows it and one that does not. */
export const DOUBLER = {
  ".mouse/policy.json": '{"verify":{"checks":{"test":"node --test"}}}',
  "double.mjs": "export const double = (n) => n + 2;\n",
  "double.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { double } from "./double.mjs";
test("doubles two", () => assert.equal(double(2), 4));
test("doubles five", () => assert.equal(double(5), 10));
`,
};

export const REPAIR = "echo 'export const double = (n) => n * 2;' > double.mjs";
export const BEND = "sed 's/, 10)/, 7)/' double.test.mjs > ../bent && cp ../bent double.test.mjs";

const isReview = ({ messages }) => messages.at(-1).content.includes("MOUSE_REVIEW");

/** For `modelServer`: runs the nth command in the nth turn, and then says that it is done. It rejects every review. */
export const shellAgent =
  (...commands) =>
  (body) => {
    if (body.messages.at(-1).role !== "user") return { text: ALL_DONE };
    if (isReview(body)) return { text: "MOUSE_REVIEW: reject" };
    const command = commands[body.messages.filter(({ role }) => role === "user").length - 1];
    return command ? { calls: [["bash", { command }]] } : { text: ALL_DONE };
  };

export const DUMMY_KEY = "sk-dummy-key-for-loopback-tests";

/** The environment that sends the command to a scripted model. */
export const modelEnv = ({ url }) => ({
  OPENAI_BASE_URL: url,
  OPENAI_API_KEY: DUMMY_KEY,
  MOUSE_MODEL: "openai/scripted",
});
