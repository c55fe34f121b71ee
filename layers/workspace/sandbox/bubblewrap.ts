import { within } from "../../../src/text/paths.ts";
import { type Confinement, outermostFirst, type Rule } from "./plan.ts";

const mountOf = ({ path, access, isFolder }: Rule): ReadonlyArray<string> => {
  if (access !== "hidden") return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
  return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
};

/** The words that go before a command on Linux. */
export const bubblewrap = ({ rules, standIns, network, home, temporary }: Confinement): ReadonlyArray<string> => {
  // Commands own /tmp, and could swap a folder on the way to a mount for a link. One that is a mount itself stays put.
  const anchors = rules.flatMap(({ path }): Array<Rule> => {
    const [first, ...deeper] = within("/tmp", path)?.split("/") ?? [];
    return deeper.length > 0 ? [{ path: `/tmp/${first}`, access: "hidden", isFolder: true }] : [];
  });
  const cache: Rule = { path: `${home}/.cache`, access: "write", isFolder: true };
  const hidesHome = rules.findLast(({ path }) => path === home)?.access === "hidden";
  const ordered = outermostFirst([...anchors, ...(hidesHome ? [cache] : []), ...rules]);
  // Programs expect to write in the home. What they put there is gone when the command ends.
  const sealed = ordered.filter(
    ({ path, access, isFolder }) => access === "hidden" && isFolder && path !== home && path !== "/var/tmp",
  );
  return [
    ...["bwrap", "--unshare-all", ...(network ? ["--share-net"] : []), "--cap-drop", "ALL"],
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", `${temporary}/tmp`, "/tmp"],
    ...ordered.flatMap((rule) => (rule === cache ? ["--bind", `${temporary}/cache`, rule.path] : mountOf(rule))),
    ...[...standIns].flatMap(([path, standIn]) => ["--ro-bind", standIn, path]),
    ...sealed.flatMap(({ path }) => ["--remount-ro", path]),
    ...["--setenv", "TMPDIR", "/tmp", "--unsetenv", "XDG_CACHE_HOME", "--"],
  ];
};
