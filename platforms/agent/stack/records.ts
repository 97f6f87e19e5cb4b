import * as pulumi from "@pulumi/pulumi";
import { DnsRecords } from "../../../components/dns/dns-records";
import { type DnsChoice, type DnsRecord, recordsFor } from "../../../components/dns/provider";
import type { ClusterClaim } from "../../../components/hosted-cluster/claim";
import type { HostedCluster } from "../../../components/hosted-cluster/hosted-cluster";
import { appsDomain, clusterDomain } from "../../../components/hypershift/names";
import { isIpv6 } from "../../../components/input/addresses";
import type { Management } from "../../../components/management/management";
import type { Ready } from "../../../components/run/component";
import { failure, type WaitResult } from "../../../components/run/failure";
import { UNKNOWN } from "../../../components/run/unknown";
import { unknownInPreview } from "../../../components/run/values";
import type { AgentHost } from "../agent-host";
import { apiBalancer, hostAddresses, nodeAddresses } from "../endpoints";
import { apiEndpoint } from "../../../components/hosted-cluster/publishing";
import type { AgentClusterConfig } from "./cluster-schema";
import { extraHostNames } from "./fleet-concerns";

/** The targets of a DNS name, either given or found by a wait. In a preview the wait may have no value. */
type Targets = string[] | Promise<WaitResult<string[]>>;

/** The records `api`, `api-int` and `*.apps` of one cluster. */
export class ClusterRecords {
  /**
   * The API's records, if their targets are known before the cluster exists. The cluster's endpoint is reached through
   * them, so they are created before the cluster and deleted after it.
   */
  readonly beforeCluster?: Ready;
  /** The names to publish, by role. */
  private readonly apiNames: Record<string, string>;
  private readonly appsNames: Record<string, string>;
  private readonly management: Management;
  private readonly name: string;
  private readonly key: string;
  private readonly published: Promise<WaitResult<DnsRecords>>[] = [];
  private readonly needsBalancer: boolean;

  constructor(
    private readonly claim: ClusterClaim,
    private readonly dns: DnsChoice,
    private readonly settings: AgentClusterConfig,
    private readonly opts?: pulumi.ComponentResourceOptions,
  ) {
    const { name } = claim.settings;
    this.management = claim.management;
    this.name = name;
    const domain = clusterDomain(name, settings);
    // A provider with a zone is a DNS service, which gets no extra names. `hostNameConcerns` says why.
    const extra = dns.provider.zone ? undefined : extraHostNames(name, settings);
    this.apiNames = { api: `api.${domain}`, "api-int": `api-int.${domain}`, ...extra?.api };
    this.appsNames = { apps: `*.${appsDomain(name, settings)}`, ...extra?.apps };
    this.key = claim.key;
    const targets = settings.dnsTargets.api ?? this.apiTargets();
    this.needsBalancer = !targets;
    if (targets) this.beforeCluster = this.publishApi(targets).then(({ seen }) => seen?.ready ?? []);
  }

  /** Publishes the remaining records. Pools wait for `ready`, and `lines` has all records in zone-file form. */
  complete(
    cluster: HostedCluster,
    hosts: readonly AgentHost[],
  ): { ready: Promise<WaitResult<pulumi.Resource[]>>; lines: pulumi.Output<string[]> } {
    if (this.needsBalancer) void this.publishApi(apiBalancer(cluster));
    const { dnsTargets, ingress } = this.settings;
    const apps =
      dnsTargets.apps ??
      (ingress?.address ? [ingress.address] : hosts.length > 0 ? this.addressesOf(hosts) : undefined);
    if (apps) void this.publish("apps", this.appsNames, apps);

    const waitResults = Promise.all(this.published);
    const sets = waitResults.then((all) => all.flatMap(({ seen }) => seen ?? []));
    const ready = waitResults.then(async (all): Promise<WaitResult<pulumi.Resource[]>> => {
      for (const waitResult of all) if (!waitResult.ok) return { ok: false, error: waitResult.error };
      return { ok: true, seen: (await Promise.all((await sets).map((records) => records.ready))).flat() };
    });
    const lines = pulumi.output(sets.then((all) => all.map((records) => records.lines))).apply((all) => all.flat());
    return { ready, lines };
  }

  /** Returns undefined for a load balancer, which exists only once the cluster does. */
  private apiTargets(): Targets | undefined {
    const api = apiEndpoint(this.settings);
    if (api?.type === "LoadBalancer") return undefined;
    const endpoint = String(api?.address ?? api?.hostname);
    if (!Object.values(this.apiNames).includes(endpoint)) return [endpoint];

    // The endpoint is one of the names to publish and cannot point at itself, so use the management cluster's nodes.
    const key = `${this.key}.dnsTargets.api`;
    const found = this.management.inspect(key, "the management cluster's nodes", async (live, report) => {
      const addresses = await nodeAddresses(live);
      if (addresses.length === 0)
        report.error(key, "is required: no worker of the management cluster has an address. Add it.");
      return addresses;
    });
    return this.management.checked().then(async () => ({ ok: true, seen: await found }));
  }

  private async addressesOf(hosts: readonly AgentHost[]): Promise<WaitResult<string[]>> {
    const arrivals = await Promise.all(hosts.map(({ arrival }) => arrival));
    for (const arrival of arrivals) if (!arrival.ok) return { ok: false, error: arrival.error };
    if (arrivals.some(({ seen }) => !seen)) return { ok: true };
    const addresses = arrivals.flatMap(({ seen }) => (seen ? hostAddresses(seen, this.settings.networking) : []));
    if (addresses.length > 0) return { ok: true, seen: [...new Set(addresses)].sort() };
    const fix = "Correct networking.machineNetwork, or set dnsTargets.apps.";
    return { ok: false, error: failure(`cluster ${this.name}: no host has an address in its machine network. ${fix}`) };
  }

  private publishApi(targets: Targets): Promise<WaitResult<DnsRecords>> {
    return this.publish("api", this.apiNames, targets);
  }

  /** A record's type depends on its targets, so a record is declared only once its targets have been found. */
  private publish(set: string, names: Record<string, string>, targets: Targets): Promise<WaitResult<DnsRecords>> {
    const declare = (known: string[] | undefined): WaitResult<DnsRecords> => {
      const records = Object.entries(names).map(([role, name]) =>
        known ? recordsFor(role, name, known) : unknownRecords(role, name, this.settings.networking.clusterNetwork),
      );
      const args = {
        ...this.dns,
        scope: this.management,
        claim: this.claim,
        configKey: this.key,
        records: Object.assign({}, ...records),
      };
      const declared = new DnsRecords(`${this.name}-dns-${set}`, args, this.opts);
      if (!Array.isArray(targets) && this.dns.provider.zone) this.claim.guardLatePart(`dns-${set}`, declared.ready);
      return { ok: true, seen: declared };
    };
    const waitResult = Array.isArray(targets)
      ? Promise.resolve(declare(targets))
      : targets.then((found) => (found.ok ? declare(found.seen) : { ok: false as const, error: found.error }));
    this.published.push(waitResult);
    return waitResult;
  }
}

/** Placeholders in a preview for records whose targets do not exist yet, one per IP family of the cluster. */
function unknownRecords(role: string, name: string, networks: readonly string[]): Record<string, DnsRecord> {
  const values = unknownInPreview<string[]>(Promise.resolve(undefined)).apply((known) => known ?? [UNKNOWN]);
  const types = networks.map((network) => (isIpv6(network) ? "AAAA" : "A"));
  return Object.fromEntries(types.map((type) => [`${role}-${type.toLowerCase()}`, { name, type, values }]));
}
