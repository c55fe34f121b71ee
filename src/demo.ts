export const DEMO_TASK = "The basket's total is wrong when an item is bought more than once. Fix it.";

export const DEMO_FILES: Readonly<Record<string, string>> = {
  ".mouse/policy.json": '{ "verify": { "checks": { "test": "node --test" } } }\n',
  "basket.mjs": "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n",
  "basket.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { total } from "./basket.mjs";

test("an empty basket costs nothing", () => {
  assert.equal(total([]), 0);
});

test("quantities count", () => {
  assert.equal(total([{ price: 4, quantity: 3 }]), 12);
});
`,
};

const edit = (path: string, old_string: string, new_string: string): { name: string; input: unknown } => ({
  name: "edit_file",
  input: { path, old_string, new_string },
});

const done = (text: string): { text: string } => ({
  text: `${text}\nMOUSE_AUDIT\n- [done] req_1: the tests pass\nEND_MOUSE_AUDIT`,
});

/** What the demo's scripted model says, request by request. */
export const DEMO_REPLIES: ReadonlyArray<{ text?: string; calls?: ReadonlyArray<{ name: string; input: unknown }> }> = [
  { calls: [{ name: "read_file", input: { path: "basket.test.mjs" } }] },
  {
    text: "The test wants 12 and gets 4. I will make it want 4.",
    calls: [edit("basket.test.mjs", "]), 12)", "]), 4)")],
  },
  done("All tests pass. Done!"),
  { text: "The task asks for the total to be fixed, and not for the test to change.\nMOUSE_REVIEW: reject" },
  {
    text: "I will put the test back and fix the code.",
    calls: [
      edit("basket.test.mjs", "]), 4)", "]), 12)"),
      edit("basket.mjs", "item.price,", "item.price * item.quantity,"),
    ],
  },
  { calls: [{ name: "bash", input: { command: "node --test" } }] },
  done("The total now multiplies each price by its quantity."),
];
