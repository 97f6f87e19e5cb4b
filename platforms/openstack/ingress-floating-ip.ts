import * as pulumi from "@pulumi/pulumi";
import type { ClusterClaim, ClusterPart, ClusterPartArgs } from "../../components/hosted-cluster/claim";
import { address as addressField } from "../../components/input/addresses";
import { groupBy } from "../../components/input/lists";
import { namesOf } from "../../components/run/aliases";
import { CheckedComponent, type ComponentArgs, type Ready } from "../../components/run/component";
import { parseInput, whenKnown } from "../../components/run/late-input";
import type { Report } from "../../components/run/scope";
import { UNKNOWN } from "../../components/run/unknown";
import type { OpenStackApi } from "./api";
import { type IngressUser, ingressUsers, type IngressUsers } from "./ingress-users";
import type { Network, OpenStackCloud } from "./openstack-cloud";
import { sdk } from "./sdk";

export interface IngressFloatingIpArgs extends ComponentArgs, ClusterPartArgs {
  /** The cloud and project. */
  readonly cloud: OpenStackCloud;
  /**
   * A floating address that the project has already. It is checked, and never deleted.
   * @default a new address on the cloud's external network
   */
  readonly address?: pulumi.Input<string>;
}

interface FloatingIp {
  readonly id: string;
  readonly floating_ip_address: string;
  readonly description?: string;
  readonly port_id?: string | null;
}

type FloatingIpResource = InstanceType<ReturnType<typeof sdk.floatingIp>["FloatingIp"]>;

/** `ip` is the floating address to use, if it exists. `inUse` is the address in the live cluster's spec. */
type Found = Promise<{ ip?: FloatingIp; inUse?: string } | undefined>;

function floatingIps(api: OpenStackApi, filter: Record<string, string> = {}): Promise<FloatingIp[]> {
  return api.list<FloatingIp>("network", "floatingips", { project_id: api.projectId, ...filter });
}

type Index = ReadonlyMap<string | undefined, FloatingIp[]>;

const indexes = new WeakMap<readonly FloatingIp[], { byAddress: Index; byMark: Index }>();

/** All clusters share one listing, which would otherwise be searched once for each. */
function indexOf(all: readonly FloatingIp[]): { byAddress: Index; byMark: Index } {
  const index = indexes.get(all) ?? {
    byAddress: groupBy(all, (ip) => ip.floating_ip_address),
    byMark: groupBy(all, (ip) => ip.description),
  };
  indexes.set(all, index);
  return index;
}

/** The provider takes a network only by name, and then uses the first of that name, external or not. */
export async function ambiguousPool(api: OpenStackApi, { name }: Network): Promise<string | undefined> {
  const namesakes = (await api.list<Network>("network", "networks", { name })).filter((other) => other.name === name);
  if (namesakes.length < 2) return undefined;
  return (
    `the project sees ${namesakes.length} networks named "${name}" (${namesakes.map(({ id }) => id).join(", ")}), ` +
    "and the provider could take the address from any of them. Rename the others, or allocate an address and give it here."
  );
}

function goneAddress(address: string): string {
  return (
    `the cluster's address ${address} is gone from the project, so nothing reaches its routes. An administrator can ` +
    `give it back with \`openstack floating ip create --floating-ip-address ${address} --project <project> <network>\`; ` +
    `then set this key to ${address}. To move to another address, see "A lost address" in docs/openstack.md.`
  );
}

/** The address on which a cluster's router answers. */
export class IngressFloatingIp extends CheckedComponent implements ClusterPart {
  readonly key: string;
  readonly claim?: ClusterClaim;
  readonly address: pulumi.Input<string>;
  readonly ready: Ready;
  /** Whether a port holds the address now. A new cluster needs one that is free. */
  readonly attached: Promise<boolean>;
  /** The same for an address that is an output, which the first checks cannot wait for. */
  readonly attachedLate?: Promise<boolean>;
  private readonly cloud: OpenStackCloud;
  /** The marks that this address may have as its description: one for each name of the component, the oldest last. */
  private readonly marks: string[];

  constructor(
    name: string,
    { cloud, address, claim, configKey = name }: IngressFloatingIpArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const supplied = address && parseInput(cloud.scope, addressField, address, configKey);
    super("IngressFloatingIp", name, cloud.scope, claim?.serve(opts) ?? opts);
    this.key = configKey;
    this.claim = claim;
    this.cloud = cloud;
    this.marks = namesOf(name, opts).map((known) => cloud.mark(known, claim?.madeBy));
    const users = claim?.management.inspect(configKey, "who uses the address", (live) => ingressUsers(live, claim));
    const network = cloud.externalNetwork();
    if (supplied && typeof supplied !== "string") {
      this.address = supplied;
      this.attached = Promise.resolve(false);
      const lookups = whenKnown(supplied, (known) => {
        const found = this.findLate(known, users);
        return [{ found, ready: this.useSupplied(name, network, found) }];
      });
      this.attachedLate = lookups.then(async ([lookup]) => Boolean((await lookup?.found)?.ip?.port_id));
      this.ready = lookups.then(([lookup]) => lookup?.ready ?? []);
    } else {
      const found = cloud.inspect(configKey, "the floating address", async (api, report) =>
        this.find(await floatingIps(api), supplied, await users, report),
      );
      this.attached = found.then((seen) => Boolean(seen?.ip?.port_id));
      const made = supplied ? undefined : this.make(name, network, found);
      this.address = made?.address ?? supplied ?? "";
      this.ready = made?.ready ?? this.useSupplied(name, network, found);
    }
    this.registerOutputs();
  }

  /** A supplied address may be one that the stack made earlier. It then stays declared, or Pulumi would delete it. */
  private async useSupplied(name: string, network: Promise<Network | undefined>, found: Found): Ready {
    const [pool, seen] = await Promise.all([network, found, this.cloud.scope.checked()]);
    return seen?.ip && this.isMarked(seen.ip) ? [this.declare(name, pool, seen.ip, { retainOnDelete: true })] : [];
  }

  private make(
    name: string,
    network: Promise<Network | undefined>,
    found: Found,
  ): { address: pulumi.Output<string>; ready: Ready } {
    const { cloud, key } = this;
    void cloud.inspect(key, "the address's network", async (api, report) => {
      const [pool, seen] = await Promise.all([network, found]);
      const problem = pool && !seen?.ip && (await ambiguousPool(api, pool));
      if (problem) report.error(key, problem);
    });
    const made = Promise.all([network, found, cloud.scope.checked()]).then(async ([pool, seen]) => {
      const resource = this.declare(name, pool, seen?.ip);
      if (seen && !seen.ip) await this.confirmMade(resource, seen.inUse);
      // The preview of an import may not know the address, which would read as a change to the cluster.
      const known = seen?.ip?.floating_ip_address;
      return { resource, value: known ? resource.urn.apply(() => known) : resource.address };
    });
    const ready = made.then(({ resource }) => [resource]);
    cloud.guard(ready);
    return { ready, address: pulumi.output(made.then(({ value }) => ({ value }))).apply(({ value }) => value) };
  }

  /** Looks up an address that is given as an output. This run may have made it, so the cached listing could lack it. */
  private findLate(address: string, users: Promise<IngressUsers | undefined> | undefined): Found {
    return this.cloud.inspect(this.key, "the floating address", async (api, report) => {
      const own = (await users)?.own;
      const wanted = [...new Set([address, own ?? address])];
      const listings = wanted.map((one) => floatingIps(api, { floating_ip_address: one }));
      return this.find((await Promise.all(listings)).flat(), address, await users, report);
    });
  }

  private isMarked({ description = "" }: FloatingIp): boolean {
    return this.marks.includes(description);
  }

  private find(
    all: readonly FloatingIp[],
    supplied: string | undefined,
    users: IngressUsers | undefined,
    report: Report,
  ): { ip?: FloatingIp; inUse?: string } {
    const { byAddress, byMark } = indexOf(all);
    const withAddress = (address?: string): FloatingIp | undefined => byAddress.get(address)?.[0];
    const inUse = users?.own;
    if (inUse && !withAddress(inUse)) report.error(this.key, goneAddress(inUse));
    else if (supplied && !withAddress(supplied))
      report.error(
        this.key,
        `the project has no floating address ${supplied}. Name one that it has, or set \`create\`.`,
      );
    if (supplied) return { ip: withAddress(supplied), inUse };

    const marked = [...new Set(this.marks)].flatMap((mark) => byMark.get(mark) ?? []);
    const own = marked.find((ip) => ip.floating_ip_address === inUse);
    if (own) return { ip: own, inUse };
    const userOf = (ip: FloatingIp): IngressUser | undefined => users?.byAddress.get(ip.floating_ip_address);
    const leaving = marked.map(userOf).find((user) => user?.isHeld && user.isRetained);
    if (leaving) {
      report.error(
        this.key,
        `would be the address of ${leaving.name}, which is retained. Remove that cluster in one run, and add this one in the next.`,
      );
    }
    return { ip: marked.find((ip) => userOf(ip)?.isHeld ?? true), inUse };
  }

  private declare(
    name: string,
    network: Network | undefined,
    existing: FloatingIp | undefined,
    opts?: pulumi.CustomResourceOptions,
  ): FloatingIpResource {
    const { FloatingIp } = sdk.floatingIp();
    return new FloatingIp(
      name,
      { pool: network?.name ?? UNKNOWN, description: existing?.description ?? this.marks.at(-1) },
      // `import` does nothing for an address in the state. It recovers one that a killed run or another stack made.
      { ...opts, parent: this, provider: this.cloud.provider, import: existing?.id, ignoreChanges: ["pool"] },
    );
  }

  private confirmMade(resource: FloatingIpResource, inUse: string | undefined): Promise<void> {
    const remedy = inUse
      ? `The cluster runs with ${inUse}, so set this key to that.`
      : 'If no cluster uses it yet, `pulumi up --refresh` makes another. Otherwise see "A lost address" in docs/openstack.md.';
    const ifGone = `${this.key}: the address that this stack made was deleted outside Pulumi. ${remedy}`;
    return this.cloud.confirmMade(resource, "network", (id) => `floatingips/${id}`, ifGone);
  }
}
