import { PLATFORM_NAMES, platformNamed } from "../platforms";

/** The platforms that the `hcp` and `hypershift` commands know too, by the name that they and a stack's `platform` give. */
export const CLI_PLATFORMS = new Map(
  PLATFORM_NAMES.flatMap((name) => {
    const { type, cli } = platformNamed(name);
    return cli ? [[name as string, { name, type, ...cli() }] as const] : [];
  }),
);
