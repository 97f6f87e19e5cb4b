import { valueAt } from "../input/json";
import { minorsBetween } from "../input/release";
import type { KubeObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";

// Each `lacks` function returns a message if the management cluster misses a requirement, and otherwise nothing.

interface Taint {
  readonly key?: string;
  readonly value?: string;
  readonly effect?: string;
}

export interface Placement {
  readonly nodeSelector?: Record<string, string>;
  readonly tolerations?: readonly (Taint & { readonly operator?: string })[];
}

type Node = KubeObject<
  { unschedulable?: boolean; taints?: Taint[] },
  { allocatable?: { cpu?: string; memory?: string } }
>;

function isSelected({ metadata }: Node, nodeSelector: Placement["nodeSelector"] = {}): boolean {
  return Object.entries(nodeSelector).every(([key, value]) => metadata.labels?.[key] === value);
}

/** The nodes on which a control plane with this placement can run. */
export async function workers(
  live: Snapshot,
  { nodeSelector = {}, tolerations = [] }: Placement = {},
): Promise<Node[]> {
  const harmless = (taint: Taint): boolean =>
    taint.effect === "PreferNoSchedule" ||
    // HyperShift's pods tolerate its own taints.
    (taint.key ?? "").startsWith("hypershift.openshift.io/") ||
    tolerations.some(
      ({ key, value, effect, operator }) =>
        (!key || key === taint.key) &&
        (!effect || effect === taint.effect) &&
        (operator === "Exists" || (value ?? "") === (taint.value ?? "")),
    );
  return (await live.list<Node>({ apiVersion: "v1", kind: "Node" })).filter(
    (node) => !node.spec?.unschedulable && (node.spec?.taints ?? []).every(harmless) && isSelected(node, nodeSelector),
  );
}

export async function lacksThreeWorkers(live: Snapshot, placement: Placement): Promise<string | undefined> {
  const { length } = await workers(live, placement);
  if (length >= 3) return undefined;
  const selector = describeSelector(placement);
  const fix = selector ? `Give more workers the nodeSelector's labels (${selector})` : "Add workers";
  return `HighlyAvailable needs 3 workers in the management cluster, and ${length} can run this control plane. ${fix}, or set SingleReplica.`;
}

function describeSelector({ nodeSelector = {} }: Placement): string {
  return Object.entries(nodeSelector)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ");
}

/** For a `nodeSelector` that leaves a control plane no node at all, which fewer replicas would not cure. */
export async function lacksSelectedWorkers(live: Snapshot, placement: Placement): Promise<string | undefined> {
  const selector = describeSelector(placement);
  if (!selector || (await workers(live, placement)).length > 0) return undefined;
  const nodes = await live.list<Node>({ apiVersion: "v1", kind: "Node" });
  return nodes.some((node) => isSelected(node, placement.nodeSelector))
    ? `every node of the management cluster with ${selector} is cordoned or tainted. Uncordon one, or add tolerations.`
    : `no node of the management cluster has ${selector}. Label some nodes, or correct the selector.`;
}

const STORAGE_CLASS = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };

/** The StorageClass of this name, or the default StorageClass if no name is given. */
export async function storageClass(live: Snapshot, name: string | undefined): Promise<KubeObject | undefined> {
  return (await live.list(STORAGE_CLASS)).find(({ metadata }) =>
    name ? metadata.name === name : metadata.annotations?.["storageclass.kubernetes.io/is-default-class"] === "true",
  );
}

export async function lacksStorageClass(live: Snapshot, name: string | undefined): Promise<string | undefined> {
  if (await storageClass(live, name)) return undefined;
  const names = (await live.list(STORAGE_CLASS)).map(({ metadata }) => metadata.name).join(", ");
  const fix = names ? `Name one of ${names}.` : "Install a storage provider there first.";
  return `the management cluster has no ${name ? `StorageClass "${name}"` : "default StorageClass"}. ${fix}`;
}

export async function lacksRoutes(live: Snapshot): Promise<string | undefined> {
  if (await live.serves("route.openshift.io/v1")) return undefined;
  return "it has no Route API, through which control planes are published. Use an OpenShift cluster.";
}

export async function lacksClusterAdmin(live: Snapshot): Promise<string | undefined> {
  const review = await live.api.request("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", {
    method: "POST",
    body: JSON.stringify({ spec: { resourceAttributes: { verb: "*", group: "*", resource: "*" } } }),
  });
  if (valueAt(review, "status.allowed")) return undefined;
  return "installing the operator needs cluster-admin, which this identity is not. Sign in as one, or have another stack install it and set `source: existing`.";
}

const OPENSHIFT_CONFIG = "config.openshift.io/v1";

export async function lacksOpenShift(live: Snapshot, minimum: string): Promise<string | undefined> {
  const object = await live.get({ apiVersion: OPENSHIFT_CONFIG, kind: "ClusterVersion", name: "version" });
  const version = valueAt(object, "status.desired.version");
  if (typeof version !== "string") return `it is not OpenShift. Use a cluster that runs OpenShift ${minimum} or later.`;
  return minorsBetween(minimum, version) < 0
    ? `it runs OpenShift ${version}. Upgrade it to ${minimum} or later.`
    : undefined;
}

export async function lacksOvn(live: Snapshot): Promise<string | undefined> {
  const network = await live.get({ apiVersion: OPENSHIFT_CONFIG, kind: "Network", name: "cluster" });
  const type = valueAt(network, "status.networkType") ?? valueAt(network, "spec.networkType");
  return !type || type === "OVNKubernetes"
    ? undefined
    : `its network type is ${String(type)}. Migrate it to OVNKubernetes.`;
}
