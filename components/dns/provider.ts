import { isIP } from "node:net";
import type * as pulumi from "@pulumi/pulumi";
import type { ClusterPartArgs } from "../hosted-cluster/claim";
import type { Ready } from "../run/component";
import type { Scope } from "../run/scope";

export type RecordType = "A" | "AAAA" | "CNAME";

export interface DnsRecord {
  /** The whole name, with no dot at the end. */
  readonly name: string;
  readonly type: RecordType;
  /** Addresses, or for a CNAME one name with no dot at the end. */
  readonly values: pulumi.Input<pulumi.Input<string>[]>;
}

export interface Publication extends DnsRecord, ClusterPartArgs {
  readonly ttl: number;
  readonly scope: Scope;
  /** The key that messages name. */
  readonly key: string;
  readonly resourceName: string;
  readonly parent: pulumi.Resource;
}

/** A DNS service. It never overwrites a record that was made by another stack or outside any stack. */
export interface DnsProvider {
  /** The zone that its records must lie in. */
  readonly zone?: string;
  /** It is called while the program is still declaring resources, so it may add checks. */
  publish(record: Publication): Ready;
}

/**
 * The owner in a record's mark. It is the stack that made the cluster, even after the cluster moves to another stack.
 */
export function recordOwner({ claim, scope }: Publication): string {
  return claim?.madeBy ?? scope.owner;
}

/** The types that cannot share a name with each type, since a CNAME must be the only record of its name. */
export const RIVAL_TYPES: Record<RecordType, RecordType[]> = { A: ["CNAME"], AAAA: ["CNAME"], CNAME: ["A", "AAAA"] };

export function isInZone(name: string, zone: string): boolean {
  return name === zone || name.endsWith(`.${zone}`);
}

export function outsideZone(name: string, zone: string): string {
  return `${name} is not inside the DNS zone ${zone}. Change the domain, or the zone.`;
}

/** The records that point a name at these addresses, or at one other name, keyed by `<role>-<type>`. */
export function recordsFor(role: string, name: string, targets: readonly string[]): Record<string, DnsRecord> {
  const typeOf = (target: string): RecordType => (isIP(target) === 4 ? "A" : isIP(target) === 6 ? "AAAA" : "CNAME");
  return Object.fromEntries(
    [...new Set(targets.map(typeOf))].map((type) => [
      `${role}-${type.toLowerCase()}`,
      { name, type, values: targets.filter((target) => typeOf(target) === type) },
    ]),
  );
}

/** Formats a record's value for a zone file. */
export function recordData(type: RecordType, value: string): string {
  return type === "CNAME" ? `${value}.` : value;
}

export function foreignRecord(name: string, type: RecordType): string {
  return `the ${type} record ${name} exists, and this stack did not make it. Remove it, choose another name or domain, or set \`dns.provider: manual\`.`;
}

/** A stack's DNS service, and for how many seconds resolvers may keep its records. */
export interface DnsChoice {
  readonly provider: DnsProvider;
  readonly ttl?: number;
}
