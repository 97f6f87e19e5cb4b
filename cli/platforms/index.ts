import { agent } from "../../platforms/agent/cli";
import { azure } from "../../platforms/azure/cli";
import { openstack } from "../../platforms/openstack/cli";
import type { CliPlatform } from "../../components/platform/cli";

/** By the name that both a stack's `platform` and the CLIs give it. */
export const CLI_PLATFORMS = new Map<string, CliPlatform>([
  ["agent", agent],
  ["azure", azure],
  ["openstack", openstack],
]);
