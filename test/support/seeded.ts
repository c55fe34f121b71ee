/** Random choices that are the same on every run. */
export const seeded = (seed) => {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (items) => items[below(items.length)];
  const text = (pieces, most) => Array.from({ length: below(most + 1) }, () => pick(pieces)).join("");
  return { below, pick, text };
};
