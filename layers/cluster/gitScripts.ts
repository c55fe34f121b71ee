/**
 * Every script starts with the clone, Mouser's own bare copy of it, and the address. Commits and pushes go through
 * that copy (`kept`), so nothing that the agent does to `.git` has a say in them.
 */
export const PRELUDE = `
set -e
work=$1; own=$2; url=$3; shift 3
export GIT_TERMINAL_PROMPT=0 LANGUAGE=en
cd "$work"
kept() { git --git-dir="$own" "$@"; }
`;

/** Takes the ref and the commit, each of which may be empty, and prints the commit. */
export const CLONE = `
git clone -q --no-local --no-checkout --single-branch --origin=origin \${1:+"--branch=$1"} \\
  -c core.excludesFile=/dev/null -- "$url" .
head=\${2:-$(git rev-parse -q --verify HEAD)} || { echo "its default branch has no commit. Name a branch with --ref." >&2; exit 1; }
git cat-file -e "$head" 2>/dev/null || git fetch -q origin "$head"
git reset -q --hard "$head"
[ ! -f .gitmodules ] || git submodule -q update --init --recursive
git remote remove origin
git clone -q --bare . "$own"
echo "$head"`;

const IDENTITY = `
kept config user.name > /dev/null || kept config user.name Mouser
kept config user.email > /dev/null || kept config user.email mouser@localhost`;

// An empty lease lets a push create the branch, and never move it.
const CREATE_BRANCH = `kept push -q --no-follow-tags --recurse-submodules=no "--force-with-lease=refs/heads/$2:"`;

/** Takes the starting commit and the branch. */
export const REHEARSE_PUSH = `${IDENTITY}
${CREATE_BRANCH} --dry-run --no-verify -- "$url" "$(kept commit-tree -p "$1" -m rehearsal "$1^{tree}"):refs/heads/$2"`;

/** Takes the commit and the branch. */
export const PUSH = `${CREATE_BRANCH} -- "$url" "$1:refs/heads/$2"`;

/** Takes the starting commit, and prints the paths of its submodules. */
export const SUBMODULES = String.raw`
kept ls-tree -r -z "$1" | tr '\0\n' '\n\0' | LC_ALL=C sed -n 's/^160000 commit [0-9a-f]*.//p' | tr '\0\n' '\n\0'`;

/** Takes the starting commit, reads the message, and finds the paths in two files. It prints the new commit. */
export const COMMIT = `${IDENTITY}
export GIT_WORK_TREE="$work"
kept read-tree "$1"
kept update-index -z --force-remove --stdin < "$own/deleted"
kept update-index -z --add --remove --replace --stdin < "$own/written"
kept commit-tree -p "$1" "$(kept write-tree)"`;

/** Takes the commit, the starting commit and the file. */
export const BUNDLE = `
umask 077
mkdir -p "$(dirname "$3")"
kept update-ref --no-deref HEAD "$1"
kept bundle create -q "$3" HEAD "^$2"`;
