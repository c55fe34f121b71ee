import * as path from "node:path";
import { rgPath } from "@vscode/ripgrep";

/** The real binaries under test, from the colon-separated `OPENCODE_BINS`. */
export const openCodeBins = () => {
  const bins = (process.env.OPENCODE_BINS ?? "").split(":").filter(Boolean);
  if (bins.length === 0) throw new Error("Set OPENCODE_BINS to the paths of opencode executables, joined by colons.");
  return bins;
};

export const MOCK_MODEL = "mock/m";

/** The settings that define `MOCK_MODEL` at a loopback server. */
export const mockProvider = (url, context = 1_000_000) => ({
  provider: {
    mock: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: url, apiKey: "dummy" },
      models: { m: { limit: { context, output: 8192 } } },
    },
  },
});

/** Makes a config folder look as if OpenCode had already installed its plugin package there. */
export const stubConfigFolder = (folder, configFolder) => {
  const dependencies = { "@opencode-ai/plugin": "*" };
  folder.write({
    [path.join(configFolder, "node_modules/.keep")]: "",
    [path.join(configFolder, "package.json")]: JSON.stringify({ dependencies }),
    [path.join(configFolder, "package-lock.json")]: JSON.stringify({ packages: { "": { dependencies } } }),
  });
};

/** The environment in which a real OpenCode, at home in a `scratch` folder, reaches nothing but the model at `url`. */
export const realOpenCodeEnv = (folder, url) => {
  stubConfigFolder(folder, path.join(folder.home, ".config/opencode"));
  return {
    ...folder.env,
    // Without ripgrep on the path, OpenCode downloads it.
    PATH: `${folder.env.PATH}${path.delimiter}${path.dirname(rgPath)}`,
    XDG_CONFIG_HOME: path.join(folder.home, ".config"),
    XDG_DATA_HOME: path.join(folder.home, ".local/share"),
    XDG_STATE_HOME: path.join(folder.home, ".local/state"),
    XDG_CACHE_HOME: path.join(folder.home, ".cache"),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(mockProvider(url)),
  };
};

/** Ways to run `touch NAME` that OpenCode's own rules do not all recognise. */
export const disguisedTouches = (name) =>
  [
    'bash -c "touch N"',
    "sh -c 'touch N'",
    "env touch N",
    "echo $(touch N)",
    "/usr/bin/touch N",
    "echo N | xargs touch N",
    "eval 'touch N'",
    "p=touch; $p N",
  ].map((line, index) => line.replaceAll("N", `${name}${index}`));
