import * as pulumi from "@pulumi/pulumi";
import type { ClusterClaim, ClusterPart, ClusterPartArgs } from "../hosted-cluster/claim";
import { text } from "../input/fields";
import { isLate, NOT_AN_OUTPUT } from "../input/outputs";
import { afterChecks, allReady, CheckedComponent, type ComponentArgs, type Ready } from "../run/component";
import { failure } from "../run/failure";
import { dependingOn, parseInput, whenKnown, type WithInputs } from "../run/late-input";
import type { Scope } from "../run/scope";
import { checkNamesakes } from "./namesakes";
import { type DnsProvider, type DnsRecord, isInZone, outsideZone, recordData } from "./provider";
import { DEFAULT_TTL } from "./settings";

type RecordArgs = WithInputs<DnsRecord, "name">;

export interface DnsRecordsArgs extends ComponentArgs, ClusterPartArgs {
  /** The `ManagementCluster`, or another scope whose checks gate the records. */
  readonly scope: Scope;
  /** The DNS service, such as `rfc2136Dns(...)`. */
  readonly provider: DnsProvider;
  /** The records, by a role that becomes part of each resource's name. */
  readonly records: Readonly<Record<string, RecordArgs>>;
  /**
   * Seconds for which resolvers may keep them.
   * @default 300
   */
  readonly ttl?: number;
}

export function zoneFileLines({ name, type, values }: RecordArgs, ttl: number): pulumi.Output<string[]> {
  return pulumi
    .output({ name, values })
    .apply((known) => known.values.map((value) => `${known.name}. ${ttl} IN ${type} ${recordData(type, value)}`));
}

/** DNS records, through any provider. */
export class DnsRecords extends CheckedComponent implements ClusterPart {
  readonly key: string;
  readonly claim?: ClusterClaim;
  readonly ready: Ready;
  /** The records as lines of a zone file. */
  readonly lines: pulumi.Output<string[]>;

  constructor(
    name: string,
    { scope, provider, records, claim, ttl = DEFAULT_TTL, configKey: key = name }: DnsRecordsArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const late = Object.entries({ ttl, records }).find(([, value]) => isLate(value));
    if (late) throw failure(`${key}.${late[0]}: ${NOT_AN_OUTPUT}`);
    super("DnsRecords", name, scope, claim?.serve(opts) ?? opts);
    this.key = name;
    this.claim = claim;
    const { zone } = provider;
    const publish = (role: string, record: DnsRecord): Ready => {
      if (zone && !isInZone(record.name, zone)) {
        void scope.check(key, "its DNS zone", async (report) => report.error(key, outsideZone(record.name, zone)));
        return afterChecks(scope);
      }
      if (claim && zone) checkNamesakes(claim, key, [record.name]);
      return provider.publish({ ...record, ttl, scope, claim, key, resourceName: `${name}-${role}`, parent: this });
    };
    const published = Object.entries(records).map(([role, record]) => {
      const recordName = isLate(record.name)
        ? parseInput(scope, text, record.name, `${key}.records.${role}.name`)
        : record.name;
      return whenKnown(recordName, (known) =>
        publish(role, { ...record, name: known, values: dependingOn(record.values, record.name) }),
      );
    });
    this.ready = allReady(...published);
    this.lines = pulumi
      .all(Object.values(records).map((record) => zoneFileLines(record, ttl)))
      .apply((lines) => lines.flat());
    this.registerOutputs();
  }
}
