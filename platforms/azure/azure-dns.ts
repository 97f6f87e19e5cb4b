import * as pulumi from "@pulumi/pulumi";
import { withLateZone } from "../../components/dns/late-zone";
import { type DnsProvider, foreignRecord, type Publication, RIVAL_TYPES } from "../../components/dns/provider";
import { domain } from "../../components/input/fields";
import { parseSettings, type Ready } from "../../components/run/component";
import type { AzureCloud } from "./azure-cloud";
import { AzureResources } from "./azure-resources";
import { type ArmRefOf, relativeName } from "./ids";
import { sdk } from "./sdk";
import { groupName } from "./settings";

export interface AzureDnsArgs {
  /** The subscription. */
  readonly cloud: AzureCloud;
  /** A public zone that the subscription has already. */
  readonly zone: pulumi.Input<string>;
  /** The resource group that holds it. */
  readonly resourceGroup: string;
}

function recordArguments({ type, values }: Publication): object {
  const known = pulumi.output(values);
  if (type === "CNAME") return { cnameRecord: { cname: known.apply(([cname]) => cname) } };
  if (type === "A") return { aRecords: known.apply((all) => all.map((ipv4Address) => ({ ipv4Address }))) };
  return { aaaaRecords: known.apply((all) => all.map((ipv6Address) => ({ ipv6Address }))) };
}

/** Records in Azure DNS. Their metadata says which stack made them. */
export function azureDns(args: AzureDnsArgs): DnsProvider {
  return withLateZone(args.zone, (zone) => inKnownZone({ ...args, zone }));
}

function inKnownZone({ cloud, ...args }: AzureDnsArgs): DnsProvider {
  const zone = parseSettings(domain, args.zone, "dns.zone");
  const resourceGroupName = parseSettings(groupName, args.resourceGroup, "dns.azure.resourceGroup");
  const place = cloud.place("dns:Zone", { resourceGroupName, zoneName: zone });
  void cloud.inspect("dns.zone", "the DNS zone", async (report) => {
    if (!(await cloud.find(place)))
      report.error("dns.zone", `${place.id} does not exist. Create it, or correct its name or its group.`);
  });

  function publish(record: Publication): Ready {
    const { name: recordName, type, ttl, key, resourceName, parent, claim } = record;
    const at = (recordType: string): ArmRefOf<"dns:RecordSet"> =>
      cloud.place("dns:RecordSet", {
        ...place.names,
        recordType,
        relativeRecordSetName: relativeName(recordName, zone),
      });
    void cloud.inspect(key, "the other records of its name", async (report) => {
      for (const rival of RIVAL_TYPES[type]) {
        if (await cloud.find(at(rival)))
          report.error(
            key,
            `the ${rival} record ${recordName} exists, and cannot share its name with this ${type} record. Remove it first.`,
          );
      }
    });
    // A record may have been added after its cluster, so the state may have the cluster and still lack the record.
    const [inUse, isInState] = [Promise.resolve(claim?.isInState), Promise.resolve(false)];
    const resources = new AzureResources(cloud, { name: resourceName, key, parent, claim, inUse, isInState });
    void resources.make(
      "",
      at(type),
      { ifForeign: foreignRecord(recordName, type) },
      ({ name, names, tags, opts }) =>
        new (sdk.dns().RecordSet)(name, { ...names, ...recordArguments(record), ttl, metadata: tags }, opts),
    );
    return resources.ready();
  }

  return { zone, publish };
}
