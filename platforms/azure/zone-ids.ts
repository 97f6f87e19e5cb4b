import type { AzureNetwork } from "./azure-network";

// Azure ignores letter case in ids, but the cluster's ingress operator knows each kind of zone by one spelling only.

const ZONES = {
  publicZoneID: { key: "publicZoneID", kind: "Microsoft.Network/dnszones" },
  privateZoneID: { key: "network.privateZoneID", kind: "Microsoft.Network/privateDnsZones" },
};

/** A zone's id for `spec.dns`. That field is immutable, so an existing cluster keeps the spelling that it has. */
export async function zoneIdForSpec(network: AzureNetwork, field: keyof typeof ZONES, given: string): Promise<string> {
  const { key, kind } = ZONES[field];
  const spelled = (id: string): string => id.replace(/[^/]+\/[^/]+(?=\/[^/]+$)/, kind);
  const kept = await network.management.check(network.key, "its zones", async (report) => {
    const live = (await network.existing)?.spec?.dns?.[field];
    if (typeof live !== "string" || live === spelled(live) || spelled(live) !== spelled(given)) return undefined;
    report.warn(
      `${network.key}.${key}`,
      `the cluster was made with an id that is not spelled ${kind}, so it writes no *.apps record into this zone. The id cannot change: keep that record yourself, or make a new cluster.`,
    );
    return live;
  });
  return kept ?? spelled(given);
}
