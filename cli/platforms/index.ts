import { agent } from "./agent";
import { azure } from "./azure";
import { openstack } from "./openstack";
import type { CliPlatform } from "./platform";

/** By the name that both a stack's `platform` and the CLIs give it. */
export const CLI_PLATFORMS = new Map<string, CliPlatform>([
  ["agent", agent],
  ["azure", azure],
  ["openstack", openstack],
]);
