import { scratch } from "./scratch.ts";

/** Its one check passes once `count.txt` says 42. */
export const PROJECT = {
  ".mouse/policy.json": JSON.stringify({ verify: { checks: [{ name: "answer", command: "grep -qx 42 count.txt" }] } }),
  "count.txt": "0\n",
};

export const DONE = "MOUSE_AUDIT\n- [done] R1: the check passes\nEND_MOUSE_AUDIT";

/** A scratch folder, and beside it a bare repository with these files on `main`. */
export const remoteRepository = (files = PROJECT) => {
  const folder = scratch(files);
  const url = `${folder.base}/app.git`;
  folder.sh('git branch -M main && git clone -q --bare . "$SCRATCH/app.git"');
  const git = (command) => folder.sh(`git -C "$SCRATCH/app.git" ${command}`).trim();
  git("config core.logAllRefUpdates true");
  const branches = () =>
    git("for-each-ref --format='%(refname:short)' refs/heads")
      .split("\n")
      .filter((name) => name !== "main");
  return { ...folder, url, git, branches };
};
