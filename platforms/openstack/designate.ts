import * as pulumi from "@pulumi/pulumi";
import { withLateZone } from "../../components/dns/late-zone";
import {
  type DnsProvider,
  foreignRecord,
  type Publication,
  recordData,
  recordOwner,
} from "../../components/dns/provider";
import { sha256 } from "../../components/input/digest";
import { domain } from "../../components/input/fields";
import { namesOf } from "../../components/run/aliases";
import { parseSettings, type Ready } from "../../components/run/component";
import { UNKNOWN } from "../../components/run/unknown";
import type { OpenStackCloud } from "./openstack-cloud";
import { sdk } from "./sdk";

export interface DesignateDnsArgs {
  /** The cloud and project. */
  readonly cloud: OpenStackCloud;
  /** A zone that the project has already. */
  readonly zone: pulumi.Input<string>;
}

interface RecordSet {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly description?: string | null;
  readonly action?: string;
}

const LONGEST_DESCRIPTION = 160;

/** Records in OpenStack's own DNS service. Their description says which stack made them. */
export function designateDns(args: DesignateDnsArgs): DnsProvider {
  return withLateZone(args.zone, (zone) => inKnownZone({ ...args, zone }));
}

function inKnownZone({ cloud, ...args }: DesignateDnsArgs): DnsProvider {
  const zone = parseSettings(domain, args.zone, "dns.zone");
  const zoneId = cloud.inspect("dns.zone", "the DNS zone", async (api, report) => {
    const zones = await api.list<{ id: string }>("dns", "zones", { name: `${zone}.` });
    if (zones.length === 1) return zones[0]?.id;
    report.error(
      "dns.zone",
      `the project has ${zones.length || "no"} Designate zones named ${zone}, and needs one. Create it, or correct the name.`,
    );
    return undefined;
  });

  async function publish(record: Publication): Ready {
    const { name, type, values, ttl, key, resourceName, parent } = record;
    const marks = namesOf(resourceName, { parent }).map((known) => {
      const mark = cloud.mark(known, recordOwner(record));
      return mark.length > LONGEST_DESCRIPTION ? cloud.mark(sha256(known), recordOwner(record)) : mark;
    });
    const found = cloud.inspect("dns", "who owns its records", async (api, report) => {
      const id = await zoneId;
      // Designate reads the star of a wildcard name as a pattern.
      const similar = id
        ? await api.list<RecordSet>("dns", `zones/${id}/recordsets`, { name: `${name}.`, limit: "max" })
        : [];
      const clashing = similar.filter(
        (set) =>
          set.name === `${name}.` &&
          set.action !== "DELETE" &&
          [set.type, type].some((kind) => kind === "CNAME" || set.type === type),
      );
      const foreign = clashing.find((set) => !marks.includes(set.description ?? ""));
      if (foreign) report.error(key, foreignRecord(name, type));
      return { existing: clashing[0] };
    });
    await cloud.scope.checked();
    const { RecordSet } = sdk.recordSet();
    const records = pulumi.output(values).apply((known) => known.map((value) => recordData(type, value)));
    const [id, seen] = await Promise.all([zoneId, found]);
    const description = seen?.existing?.description ?? marks.at(-1);
    const recordSet = new RecordSet(
      resourceName,
      { zoneId: id ?? UNKNOWN, name: `${name}.`, type, ttl, records, description },
      // `import` does nothing for a record that is in the state, and recovers one that a killed run made.
      // An import does not report `disableStatusCheck`, whose default would then look like a change.
      {
        parent,
        provider: cloud.provider,
        import: seen?.existing && `${id}/${seen.existing.id}`,
        ignoreChanges: ["disableStatusCheck"],
      },
    );
    if (seen && !seen.existing) {
      await cloud.confirmMade(
        recordSet,
        "dns",
        (both) => `zones/${id}/recordsets/${both.split("/").at(-1)}`,
        `${key}: the ${type} record ${name} was deleted outside Pulumi. Run \`pulumi up --refresh\`, which publishes it again.`,
      );
    }
    return [recordSet];
  }

  return {
    zone,
    publish(record) {
      const published = publish(record);
      cloud.guard(published);
      return published;
    },
  };
}
