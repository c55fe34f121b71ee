type Variables = Readonly<Record<string, string | undefined>>;

export interface ModelEnvironment {
  /** The user's own environment. */
  readonly env: Variables;
  /** The repository's `.env`. It fills what `env` leaves unset, and cannot steer a key from `env`. */
  readonly dotenv?: Variables | undefined;
}

export interface Setting {
  readonly name: string;
  readonly value: string;
  readonly fromDotenv: boolean;
}

/** The first of these variables that is not blank. Any of them in the user's environment beats `.env`. */
export const setting = ({ env, dotenv = {} }: ModelEnvironment, ...names: ReadonlyArray<string>): Setting | undefined =>
  [env, dotenv]
    .flatMap((source, rank) => names.map((name) => ({ name, value: source[name]?.trim() ?? "", fromDotenv: rank > 0 })))
    .find(({ value }) => value !== "");
