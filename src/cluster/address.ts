const HAS_SCHEME = /^[a-z][a-z0-9+.-]*:\/\//i;
const SCHEMES = ["https:", "http:", "ssh:", "git:", "file:"];

const CREDENTIALS =
  "it holds credentials, which would be stored in the database. Give the workers a git credential helper or an SSH key";

/** Git takes `host:path` for SSH, unless a slash comes before the colon. */
export const isLocalPath = (repo: string): boolean => !/^[^/]*:/.test(repo);

/** Why this cannot be a job's repository. The answer never repeats the address, which may hold a token. */
export const repositoryProblem = (repo: string): string | undefined => {
  if (repo === "" || /\p{Cc}/u.test(repo)) return "it is empty or holds a control character";
  if (/^-|^[^/]*@-|:\/\/(?:[^/]*@)?-/.test(repo)) return "it, or its host, starts with a dash";
  if (isLocalPath(repo)) return undefined;
  if (/^[\w+.-]*::/.test(repo)) return "git's remote helpers (NAME::ADDRESS) are not supported";
  if (!HAS_SCHEME.test(repo)) return /^[^/@]*:[^@]*@[^/]*:/.test(repo) ? CREDENTIALS : undefined;
  if (!URL.canParse(repo)) return "it is not a valid URL";
  const { protocol, username, password } = new URL(repo);
  if (!SCHEMES.includes(protocol)) return "its scheme must be https, http, ssh, git or file";
  // A token is often given as the user's name, or in the query.
  if (password !== "" || (username !== "" && protocol !== "ssh:")) return CREDENTIALS;
  // A password with a slash in it parses as a port and a path.
  return protocol !== "file:" && /[?#]|:\d*\/[^/].*@/.test(repo.slice(protocol.length)) ? CREDENTIALS : undefined;
};

// The rules of `git check-ref-format --branch`.
const NOT_IN_A_BRANCH = /^$|^HEAD$|^@$|^[-/.]|[/.]$|\/[/.]|\.\.|@\{|\.lock(?:\/|$)|[\p{Cc} ~^:?*[\\]/u;

export const isBranchName = (name: string): boolean => !NOT_IN_A_BRANCH.test(name);
