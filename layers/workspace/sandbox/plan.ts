import { escape as escapeRegExp } from "effect/RegExp";
import { baseName, folderOf, joinPath, within } from "../../../src/text/paths.ts";
import type { Environment } from "../variables.ts";

/** What a confined command may do with a path, and with all below it that has no rule of its own. */
export interface Rule {
  readonly path: string;
  readonly access: "hidden" | "read" | "write";
  readonly isFolder: boolean;
}

export interface Confinement {
  /** With no links in their paths. Whatever has no rule can be read. */
  readonly rules: ReadonlyArray<Rule>;
  /** Files that are shown in the place of others, by the path at which they appear. */
  readonly standIns: ReadonlyMap<string, string>;
  readonly network: boolean;
  readonly home: string;
  /** A private folder with `tmp` and `cache` in it, which lasts as long as the workspace. */
  readonly temporary: string;
}

/** Where people keep things, and where the sockets of agents, daemons and desktops lie. */
export const PRIVATE_FOLDERS: ReadonlyArray<string> = [
  ...["/home", "/root", "/Users", "/Volumes", "/mnt", "/media", "/run", "/var/tmp", "/var/run/secrets"],
  ...["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"],
];

// The whole home is hidden, since no list of secrets is complete. These parts of it hold programs and packages.
const TOOLCHAINS = [
  ...[".nvm", ".volta", ".fnm", ".bun", ".deno", ".asdf", ".pyenv", ".rbenv", ".rvm", ".sdkman", ".rustup", ".cargo"],
  ...[".m2/repository", ".gradle/wrapper", ".gradle/jdks", ".nuget/packages", ".nix-profile", "go/pkg/mod", "sdk"],
  ...[".local/lib", ".local/pipx", ".local/share/mise", ".local/share/fnm", ".local/share/pnpm", ".local/share/pipx"],
  ...[".local/share/uv/python", ".local/share/uv/tools", ".local/share/virtualenvs", ".virtualenvs"],
  ...[".cache/ms-playwright", ".cache/node/corepack", ".cache/pypoetry/virtualenvs"],
];

/** Credentials that lie within a toolchain, or within a home that the policy opens. */
export const CREDENTIALS: ReadonlyArray<string> = [
  ...[".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml", ".npmrc", ".pypirc"],
  ...[".gradle/gradle.properties", ".ssh", ".gnupg", ".aws", ".kube", ".docker", ".netrc", ".git-credentials"],
];

/** The folders that programs on the path need. A `bin` in a hidden folder, such as `~/.local`, vouches for no more. */
export const toolFolders = (home: string, { PATH = "" }: Environment): ReadonlyArray<string> => {
  const tooWide = new RegExp(`^${escapeRegExp(home)}(?:/\\.[^/]*)?$`);
  const folders = PATH.split(":").flatMap((folder) => (folder.startsWith("/") ? [joinPath(folder)] : []));
  const libraries = folders.flatMap((folder) =>
    baseName(folder) === "bin" && !tooWide.test(folderOf(folder))
      ? ["lib", "libexec", "include", "share", "pyvenv.cfg"].map((name) => joinPath(folder, "..", name))
      : [],
  );
  return [...TOOLCHAINS.map((name) => joinPath(home, name)), ...folders, ...libraries].filter(
    (folder) => within(folder, home) === undefined,
  );
};

const CREDENTIAL_NAME =
  /(?:^|_)(?:TOKEN|SECRETS?|PASS(?:WORD|WD|PHRASE)?|CREDENTIALS?|(?:API)?KEY|AUTH|PAT|DSN)(?:_|$)|PASSWORD/i;

/** Whether a variable looks like anybody's credential, by its name or by a password in a URL. */
export const holdsCredential = (name: string, value = ""): boolean =>
  (CREDENTIAL_NAME.test(name) && !name.startsWith("GIT_CONFIG_")) || /:\/\/[^/\s:@]*:[^/\s@]+@/.test(value);

/** Outer paths first, so that a rule on an inner one overrides them. Of two for one path, the later holds. */
export const outermostFirst = (rules: ReadonlyArray<Rule>): ReadonlyArray<Rule> =>
  [...new Map(rules.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
