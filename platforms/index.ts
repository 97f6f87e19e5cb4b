import type { Platform } from "../components/platform/platform";
import { agent } from "./agent";
import { azure } from "./azure";
import { kubevirt } from "./kubevirt";
import { libvirt } from "./libvirt";
import { openstack } from "./openstack";

/** By the name that a stack's `platform` gives. */
const PLATFORMS = {
  azure,
  openstack,
  agent,
  libvirt,
  kubevirt,
};

export type PlatformName = keyof typeof PLATFORMS;

export const PLATFORM_NAMES = Object.keys(PLATFORMS) as PlatformName[];

/** The caller must hand a platform only a config that its own schema has accepted. */
export function platformNamed(name: PlatformName): Platform {
  return PLATFORMS[name] as unknown as Platform;
}

export const ALL_PLATFORMS = PLATFORM_NAMES.map(platformNamed);
