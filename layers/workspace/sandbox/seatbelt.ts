import { type Confinement, outermostFirst, type Rule } from "./plan.ts";

// The last rule that matches decides. Other applications and the keychain would act for a command from outside.
const BASE = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(deny network*)`;

const NETWORK = `(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))`;

const VERDICTS: Readonly<Record<Rule["access"], (where: string) => string>> = {
  hidden: (where) => `(deny file-read-data file-write* ${where})`,
  read: (where) => `(allow file-read-data ${where})\n(deny file-write* ${where})`,
  write: (where) => `(allow file-read-data file-write* ${where})`,
};

/** The words that go before a command on macOS. Paths are parameters, so none can be read as a part of the profile. */
export const seatbelt = ({ rules, standIns, network, temporary }: Confinement): ReadonlyArray<string> => {
  const ordered = outermostFirst([
    ...rules,
    ...["tmp", "cache"].map((name): Rule => ({ path: `${temporary}/${name}`, access: "write", isFolder: true })),
    // Seatbelt can only refuse a file, and not show another.
    ...Array.from(standIns.keys(), (path): Rule => ({ path, access: "hidden", isFolder: false })),
  ]);
  const profile = [
    BASE,
    ...(network ? [NETWORK] : []),
    ...ordered.map(({ access }, index) => VERDICTS[access](`(subpath (param "P${index}"))`)),
  ];
  return [
    ...["/usr/bin/sandbox-exec", "-p", profile.join("\n")],
    ...ordered.flatMap(({ path }, index) => ["-D", `P${index}=${path}`]),
    ...["/usr/bin/env", `TMPDIR=${temporary}/tmp`, `XDG_CACHE_HOME=${temporary}/cache`],
    ...[`GOCACHE=${temporary}/cache/go`, `npm_config_cache=${temporary}/cache/npm`, "GIT_CONFIG_GLOBAL=/dev/null"],
  ];
};
