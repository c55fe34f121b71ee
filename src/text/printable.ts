// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what is being removed
const ESCAPE_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

/** Text that cannot steer a terminal: no escape sequence, and no control character but tab and newline. */
export const printable = (text: string): string => text.replace(ESCAPE_SEQUENCE, "").replace(CONTROL, "");
