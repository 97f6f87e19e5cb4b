import type { Snapshot } from "../kubernetes/snapshot";
import { argumentOf, deploymentsNamed } from "../management/deployments";
import { isInZone } from "./provider";

export async function lacksExternalDns(live: Snapshot, domain: string): Promise<string | undefined> {
  const filters = (await deploymentsNamed(live, "external-dns")).map((found) => argumentOf(found, "--domain-filter"));
  if (filters.some((filter) => !filter || isInZone(domain, filter))) return undefined;
  return `no External DNS for ${domain} was found on the management cluster. Unless you publish its names in another way, the cluster cannot start.`;
}
