/** A shell that is in use for many commands says where each starts and ends, in lines among its output. */
const LEAD = 0x1e;

/** The command that prints a signal. `text` is expanded by the shell. */
export const printSignal = (token: string, text: string): string => `printf '\\036%s %s\\n' ${token} "${text}"`;

/** Parts a stream, however it is cut into pieces, into output and the texts of the signals with this token. */
export const makeSignalReader = (token: string): ((piece: Uint8Array) => Array<Uint8Array | string>) => {
  const opening = Buffer.from(`${String.fromCharCode(LEAD)}${token} `);
  let held = Buffer.alloc(0);
  return (piece) => {
    const parts: Array<Uint8Array | string> = [];
    let rest = Buffer.concat([held, piece]);
    let start = rest.indexOf(opening);
    for (; start >= 0 && rest.includes("\n", start); start = rest.indexOf(opening)) {
      const end = rest.indexOf("\n", start);
      parts.push(rest.subarray(0, start), rest.toString("utf8", start + opening.length, end));
      rest = rest.subarray(end + 1);
    }
    if (start < 0) {
      const last = rest.lastIndexOf(LEAD);
      start = last >= 0 && opening.subarray(0, rest.length - last).equals(rest.subarray(last)) ? last : rest.length;
    }
    held = rest.subarray(start);
    return [...parts, rest.subarray(0, start)].filter((part) => typeof part === "string" || part.length > 0);
  };
};
