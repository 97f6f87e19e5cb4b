import { CLEANUP_ANNOTATION } from "../../components/hosted-cluster/manifest";
import { parseYaml, readText } from "../../components/input/files";
import { Invalid, show } from "../../components/input/invalid";
import { type JsonObject, valueAt } from "../../components/input/json";
import { type Draft, flag, type FlagTable, pairsOf } from "../../components/platform/flags";

// The flags that `hcp` and `hypershift` take on every platform. A platform on which an `ignored` flag does matter has
// its own entry for that flag. A flag's old name is listed before its new one, so that the new one wins.

const NO_EFFECT = "the CLI accepts it on this platform, but does nothing with it";
const USE_RENDER = "`pulumi-hypershift render` prints a stack's objects";

/** For flags that say which objects a command is about. `draftOf` reads those itself, so applying one does nothing. */
const identifies = flag.custom("text", () => undefined);

const catalogPlacement = flag.text("cluster.olmCatalogPlacement", (placement) => placement.toLowerCase());

const TOLERATION_FIELDS = ["key", "operator", "value", "effect", "tolerationSeconds"];

function toleration(text: string): JsonObject {
  const entries = Object.entries(pairsOf(text.split(","))).map(([written, value]) => {
    const key = TOLERATION_FIELDS.find((known) => known.toLowerCase() === written.trim().toLowerCase());
    if (!key) throw new Invalid(`${show(written)} is not one of ${TOLERATION_FIELDS.join(", ")}.`);
    return [key, key === "tolerationSeconds" && /^\s*\d+\s*$/.test(value) ? Number(value) : value.trim()];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

function imageContentSources(file: string): unknown {
  const sources = parseYaml(readText(file), file) ?? [];
  if (!Array.isArray(sources)) throw new Invalid(`${file} is not a list of entries with \`source\` and \`mirrors\`.`);
  return sources.map((entry) => ({ source: valueAt(entry, "source"), mirrors: valueAt(entry, "mirrors") ?? [] }));
}

function annotations(entries: readonly string[], { cluster }: Draft): JsonObject {
  const all = pairsOf(entries);
  // The key `cleanupCloudResources` wins over the annotation, so it must say the same.
  if (CLEANUP_ANNOTATION in all && all[CLEANUP_ANNOTATION] !== "true") cluster.cleanupCloudResources = false;
  return all;
}

function pause(until: string, draft: Draft): void {
  if (until === "") return;
  draft.pool.pausedUntil = until === "true" || until;
  if (until !== "true") draft.cluster.pausedUntil = until;
  else draft.note("with --pausedUntil true the CLI pauses only the pool. Set the cluster's pausedUntil to pause both.");
}

const SHARED_FLAGS: FlagTable = {
  name: identifies,
  namespace: identifies,
  arch: flag.text("pool.arch"),
  "auto-repair": flag.boolean("pool.autoRepair"),
  "node-upgrade-type": flag.text("pool.upgradeType"),
  render: flag.ignored("boolean", USE_RENDER),
};

export const NODEPOOL_FLAGS: FlagTable = {
  "cluster-name": identifies,
  "node-count": flag.integer("pool.replicas"),
  replicas: flag.integer("pool.replicas"),
  "release-image": flag.text("pool.release"),
  ...SHARED_FLAGS,
};

export const CLUSTER_FLAGS: FlagTable = {
  "base-domain": flag.text("cluster.baseDomain"),
  "release-image": flag.text("cluster.release"),
  "infra-id": flag.text("cluster.infraID"),
  "pull-secret": flag.text("cluster.pullSecretFile"),
  "ssh-key": flag.text("cluster.sshKeyFile"),
  "generate-ssh": flag.boolean("cluster.generateSshKey"),
  "control-plane-availability-policy": flag.text("cluster.controllerAvailabilityPolicy"),
  "infra-availability-policy": flag.text("cluster.infrastructureAvailabilityPolicy"),
  fips: flag.boolean("cluster.fips"),
  "feature-set": flag.text("cluster.featureSet"),
  "enable-cluster-capabilities": flag.list("cluster.capabilities.enabled"),
  "disable-cluster-capabilities": flag.list("cluster.capabilities.disabled"),
  "network-type": flag.text("cluster.networking.networkType"),
  "pod-cidr": flag.text("cluster.networking.clusterNetwork", (cidr) => [cidr]),
  "cluster-cidr": flag.repeated("cluster.networking.clusterNetwork"),
  "service-cidr": flag.repeated("cluster.networking.serviceNetwork"),
  "machine-cidr": flag.repeated("cluster.networking.machineNetwork"),
  "allocate-node-cidrs": flag.boolean("cluster.networking.allocateNodeCIDRs"),
  "disable-multi-network": flag.boolean("cluster.networking.disableMultiNetwork"),
  "ovn-kubernetes-mtu": flag.integer("cluster.networking.mtu", (mtu) => mtu || undefined),
  "etcd-storage-size": flag.text("cluster.etcd.size"),
  "etcd-storage-class": flag.text("cluster.etcd.storageClassName"),
  "node-selector": flag.map("cluster.nodeSelector"),
  toleration: flag.repeated("cluster.tolerations", (tolerations) => tolerations.map(toleration)),
  labels: flag.repeated("cluster.labels", (labels) => pairsOf(labels)),
  annotations: flag.repeated("cluster.annotations", annotations),
  "control-plane-operator-image": flag.text("cluster.annotations", (image, { cluster }) => ({
    ...(cluster.annotations as JsonObject | undefined),
    "hypershift.openshift.io/control-plane-operator-image": image,
  })),
  "pods-labels": flag.map("cluster.podLabels"),
  olmCatalogPlacement: catalogPlacement,
  "olm-catalog-placement": catalogPlacement,
  "olm-disable-default-sources": flag.boolean("cluster.olmDisableDefaultSources"),
  "image-content-sources": flag.text("cluster.imageContentSources", imageContentSources),
  "additional-trust-bundle": flag.text("cluster.additionalTrustBundleFile"),
  "kas-dns-name": flag.text("cluster.kubeAPIServerDNSName"),
  kubeconfig: flag.text("stack.management.kubeconfigFile"),
  "node-pool-replicas": flag.integer("pool.replicas"),
  ...SHARED_FLAGS,
  "node-drain-timeout": flag.text("pool.nodeDrainTimeout"),
  "node-volume-detach-timeout": flag.text("pool.nodeVolumeDetachTimeout"),
  pausedUntil: flag.custom("text", pause),

  "base-domain-prefix": flag.ignored(
    "text",
    `${NO_EFFECT}. For a new cluster with a baseDomain, baseDomainPrefix works`,
  ),
  "default-dual": flag.ignored("boolean", `${NO_EFFECT}. List both IP families under networking`),
  "external-dns-domain": flag.ignored("text", "the CLI does not publish through External DNS on this platform"),
  "infra-json": flag.ignored("text", NO_EFFECT),
  "release-stream": flag.ignored("text", "a stream moves on, so a stack names one release"),
  "render-into": flag.ignored("text", USE_RENDER),
  "render-sensitive": flag.ignored("boolean", `${USE_RENDER}, and with --sensitive their secrets`),
  timeout: flag.ignored("text", "each wait has its own limit, under the key timeouts"),
  "version-check": flag.ignored("boolean", "every preview checks the release against the operator"),
  wait: flag.ignored("boolean", "`pulumi up` always waits"),
};

/** Sets the keys whose default in the CLIs differs from a stack's default on every platform. */
export function writeDefaults({ program, creates, cluster, pool }: Draft): void {
  const noLimit = creates === "cluster" ? "0s" : "none";
  pool.replicas ??= creates === "cluster" ? 0 : 2;
  pool.nodeDrainTimeout ??= noLimit;
  pool.nodeVolumeDetachTimeout ??= noLimit;
  if (creates === "cluster" && program === "hypershift") cluster.controllerAvailabilityPolicy ??= "SingleReplica";
}

/** For each other command of the CLIs, what replaces that command and all its flags in a stack. */
export const OTHER_COMMANDS: Readonly<Record<string, string>> = {
  "destroy cluster":
    "to delete a cluster, remove it from the stack; cleanupCloudResources and timeouts.delete say how, and nothing is forced",
  "create infra": "a stack makes a cluster's network itself, unless --infra-json supplies it",
  "create iam":
    "a stack makes a cluster's identities itself, unless --workload-identities-file or --infra-json supplies them",
  "create kubeconfig": "a cluster's kubeconfig is among the stack's outputs",
  install: "the stack uses the operator that runs already; to install one, change management.operator",
};
