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

/** A DNS service. It never overwrites a record that another stack, or nobody's stack, made. */
export interface DnsProvider {
  /** The zone that its records must lie in. */
  readonly zone?: string;
  /** Called while the program declares, so it may add checks. */
  publish(record: Publication): Ready;
}

/** The owner whose mark a record carries: that of the stack that made its cluster, wherever the cluster is now. */
export function recordOwner({ claim, scope }: Publication): string {
  return claim?.madeBy ?? scope.owner;
}

/** A CNAME shares its name with no other record. */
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

/** A value as a zone file has it. */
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
