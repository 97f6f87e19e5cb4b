import type * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../../components/input/digest";
import { allReady, type Ready } from "../../components/run/component";
import type { AzureNetwork } from "./azure-network";
import type { AzureResources } from "./azure-resources";
import { groupIdOf, sameId } from "./ids";
import type { MachineSettings } from "./machine-settings";
import type { LiveAzurePool } from "./spec";
import { READER, type WorkloadName, WORKLOADS } from "./workloads";

// Azure lets an identity write a resource only if it may also use every resource that this one links to. So an identity
// needs an extra role on each supplied resource that lies outside the groups on which it has its usual role.

/** A supplied resource, with the identity whose writes refer to it and the role that this identity needs on it. */
export interface Link {
  readonly id: string;
  readonly workload: WorkloadName;
  readonly role: { readonly id: string; readonly name: string };
}

const READING = { id: READER, name: "Reader" };

function isUncovered({ layout }: AzureNetwork, { id, workload }: Link): boolean {
  return !WORKLOADS[workload].scopes.some((scope) => sameId(layout.roleScopes[scope], groupIdOf(id)));
}

/**
 * The extra roles that a pool's machines need. The disk identity needs one on the encryption set too, because attaching
 * a volume writes the VM, which refers to that set.
 */
export function linksOfPool(network: AzureNetwork, { osDisk: { encryptionSetID }, imageID }: MachineSettings): Link[] {
  // A community or shared gallery has no id in a subscription, and needs no role.
  const image = imageID && /^\/subscriptions\//i.test(imageID) ? imageID : undefined;
  const wanted = [
    [encryptionSetID, "nodePoolManagement"],
    [encryptionSetID, "disk"],
    [image, "nodePoolManagement"],
  ] as const;
  return wanted
    .flatMap(([id, workload]) => (id ? { id, workload, role: READING } : []))
    .filter((link) => isUncovered(network, link));
}

export function describeLink({ id, workload, role }: Link): string {
  return `the ${WORKLOADS[workload].suffix} identity needs the role ${role.name} on ${id}`;
}

/** Grants one cluster's identities their roles on supplied resources, each once however many pools use it. */
export class LinkedRoles {
  private readonly granted = new Map<string, Ready>();

  constructor(
    private readonly network: AzureNetwork,
    private readonly resources: AzureResources,
    /** The principal ids of only those identities whose roles the stack grants. */
    private readonly principalIds: ReadonlyMap<string, pulumi.Input<string>>,
  ) {}

  /** The cloud controller writes the load balancer, so it needs a role on a supplied egress address. */
  forAddress(): Ready {
    const { settings, key, existing } = this.network;
    const role = { id: WORKLOADS.cloudProvider.role, name: "Azure Red Hat OpenShift Cloud Controller Manager" };
    const link = settings.publicIPID && ({ id: settings.publicIPID, workload: "cloudProvider", role } as const);
    if (!link || !isUncovered(this.network, link)) return allReady();
    return this.grant(`${key}.network.publicIPID`, link, () => existing.then(Boolean));
  }

  forPool(machine: MachineSettings): Ready {
    const key = `${this.network.key}.nodePools`;
    return allReady(
      ...linksOfPool(this.network, machine).map((link) => this.grant(key, link, () => this.poolsUse(key, link))),
    );
  }

  private poolsUse(key: string, { id }: Link): Promise<boolean | undefined> {
    const { management, settings } = this.network;
    return management.inspect(key, "what its pools use", async (live) =>
      (await live.poolsOf<LiveAzurePool>(settings.namespace, settings.clusterName)).some(({ spec }) => {
        const { osDisk, image } = spec?.platform?.azure ?? {};
        const used = [osDisk?.encryptionSetID, image?.imageID];
        return used.some((one) => one && sameId(one, id));
      }),
    );
  }

  private grant(key: string, link: Link, isInUse: () => Promise<boolean | undefined>): Ready {
    const principalId = this.principalIds.get(link.workload);
    if (!principalId) return allReady();
    const role = `${WORKLOADS[link.workload].suffix}-on-${sha256(link.id.toLowerCase()).slice(0, 8)}`;
    const ready =
      this.granted.get(role) ??
      this.resources.grantUnlessInUse({ role, roleId: link.role.id, scope: link.id }, principalId, {
        key,
        inUse: isInUse(),
        otherwise: `${describeLink(link)}. That is in use already, so the stack leaves its roles alone. Grant the role unless you have.`,
      });
    this.granted.set(role, ready);
    return ready;
  }
}
