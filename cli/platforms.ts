import { PLATFORM_NAMES, platformNamed } from "../platforms";

/** The platforms that `hcp` and `hypershift` also support, by name. A stack's `platform` uses the same names. */
export const CLI_PLATFORMS = new Map(
  PLATFORM_NAMES.flatMap((name) => {
    const { type, cli } = platformNamed(name);
    return cli ? [[name as string, { name, type, ...cli() }] as const] : [];
  }),
);
