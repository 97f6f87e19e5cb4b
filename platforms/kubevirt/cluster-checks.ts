import { coerce, lt } from "semver";
import { networksOf } from "../../components/hosted-cluster/network-concerns";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { cidrsOverlap } from "../../components/input/addresses";
import { readable } from "../../components/input/fields";
import { NAMESPACE } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { unlessMissing } from "../../components/run/http";
import type { Report } from "../../components/run/scope";
import type { InfraCluster } from "./infra-cluster";
import { serverOf } from "./infra-kubeconfig";
import {
  CDI,
  type CdiInstallation,
  INGRESS_CONTROLLER,
  type IngressController,
  KUBEVIRT,
  type KubeVirtInstallation,
  NETWORK,
  type NetworkConfig,
  SNAPSHOT_CLASS,
  STORAGE_CLASS,
} from "./kinds";
import { type LiveKubeVirtCluster, UNSUPPORTED_VARIANTS } from "./spec";
import { missingObject } from "./volume-checks";

/** The operator demands the first two. It does not check CDI, whose floor is the version that came with that KubeVirt. */
const OLDEST = { Kubernetes: "1.27.0", KubeVirt: "1.0.0", CDI: "1.57.0" };

const DEFAULT_ROUTER = { ...INGRESS_CONTROLLER, namespace: "openshift-ingress-operator", name: "default" };

/** A merge patch keeps the router's other admission settings, which the JSON patch in upstream's guide drops. */
const ALLOW_WILDCARDS =
  `oc patch ingresscontroller default -n ${DEFAULT_ROUTER.namespace} --type=merge ` +
  `-p '{"spec":{"routeAdmission":{"wildcardPolicy":"WildcardsAllowed"}}}'`;

/** What the operator and the control plane create in the VMs' namespace, as `<resource>.<group>`. */
const CREATED_BY_OPERATOR = ["virtualmachines.kubevirt.io", "datavolumes.cdi.kubevirt.io", "secrets.", "services."];

const CREATED_FOR_PASSTHROUGH = [
  "routes.route.openshift.io",
  "routes/custom-host.route.openshift.io",
  "endpointslices.discovery.k8s.io",
];

/** Adds the checks of the cluster that runs the VMs. */
export function checkInfraCluster(infra: InfraCluster, existing: Promise<LiveKubeVirtCluster | undefined>): void {
  const isNew = existing.then((live) => !live);
  infra.inspect("its KubeVirt", isNew, (live, report) => checkKubeVirt(infra, live, report));
  infra.inspect("its CDI", isNew, (live, report) => checkCdi(infra, live, report));
  infra.inspect("its storage classes", isNew, (live, report) => checkMappings(infra, live, report));
  infra.inspect("its networks", isNew, (live, report) => checkNetworks(infra, live, report));
  if (!infra.cluster.settings.baseDomain) {
    const isNeeded = isNew.then((is) => is || !infra.isExternal);
    infra.inspect("its wildcard routes", isNeeded, async (live, report) =>
      checkWildcards(infra, live, report, await isNew),
    );
  }
  if (!infra.isExternal) return;
  infra.inspect("its permissions", isNew, (live, report) => checkPermissions(infra, live, report));
  infra.inspect("its namespace", isNew, async (live, report) => {
    if (!(await live.get({ ...NAMESPACE, name: infra.namespace })))
      report.error(`${infra.key}.namespace`, `${infra.title} has no namespace ${infra.namespace}. Create it.`);
  });
  checkRotation(infra, existing);
}

/** A version that is a digest, as some builds report, is taken to be new enough. */
function checkVersion(
  infra: InfraCluster,
  part: keyof typeof OLDEST,
  reported: string | undefined,
  report: Report,
): void {
  const version = /^v?\d+\.\d+/.test(reported ?? "") && coerce(reported);
  if (!version || !lt(version, OLDEST[part])) return;
  const optOut = infra.cluster.settings.annotations?.[UNSUPPORTED_VARIANTS];
  report[/^(1|t|true)$/i.test(optOut ?? "") ? "warn" : "error"](
    infra.key,
    `it runs ${part} ${version.version}. Upgrade that to ${OLDEST[part]} or later.`,
  );
}

async function checkKubeVirt(infra: InfraCluster, live: Snapshot, report: Report): Promise<void> {
  const versionAt = async (path: string): Promise<string | undefined> =>
    (await live.once(path, () => unlessMissing(live.api.request<{ gitVersion?: string }>(path))))?.gitVersion;
  checkVersion(infra, "Kubernetes", await versionAt("/version"), report);
  const [installation] = await live.list<KubeVirtInstallation>(KUBEVIRT);
  if (!installation)
    return report.error(
      infra.key,
      "KubeVirt is not installed there. Install OpenShift Virtualization, and create its HyperConverged object.",
    );
  const { phase = "starting", observedKubeVirtVersion } = installation.status ?? {};
  if (phase !== "Deployed")
    return report.warn(infra.key, `its KubeVirt is ${phase}. No VM starts until it is Deployed.`);
  // The operator asks KubeVirt's own API for the version.
  checkVersion(
    infra,
    "KubeVirt",
    (await versionAt("/apis/subresources.kubevirt.io/v1/version")) ?? observedKubeVirtVersion,
    report,
  );
}

async function checkCdi(infra: InfraCluster, live: Snapshot, report: Report): Promise<void> {
  const [installation] = (await live.serves(CDI.apiVersion)) ? await live.list<CdiInstallation>(CDI) : [];
  if (installation) checkVersion(infra, "CDI", installation.status?.observedVersion, report);
  else
    report.error(
      infra.key,
      "CDI, which imports the VMs' boot image, is not installed there. Install it, or OpenShift Virtualization, which has it.",
    );
}

async function checkMappings(infra: InfraCluster, live: Snapshot, report: Report): Promise<void> {
  const { storageClassMapping = [], volumeSnapshotClassMapping = [] } = infra.settings.storageDriver ?? {};
  const mapped = [
    ...storageClassMapping.map(
      (one, at) => [`storageClassMapping.${at}`, STORAGE_CLASS, one.infraStorageClassName] as const,
    ),
    ...volumeSnapshotClassMapping.map(
      (one, at) => [`volumeSnapshotClassMapping.${at}`, SNAPSHOT_CLASS, one.infraVolumeSnapshotClassName] as const,
    ),
  ];
  for (const [at, kind, name] of mapped) {
    const problem = missingObject(infra.title, kind, name, await live.list(kind));
    if (problem) report.error(`${infra.cluster.key}.storageDriver.${at}`, problem);
  }
}

async function checkWildcards(infra: InfraCluster, live: Snapshot, report: Report, isNew: boolean): Promise<void> {
  const router = await live.get<IngressController>(DEFAULT_ROUTER);
  if (router?.spec?.routeAdmission?.wildcardPolicy === "WildcardsAllowed") return;
  const problem = router
    ? `whose router refuses wildcard routes. Set a baseDomain, or allow them for that whole cluster with \`${ALLOW_WILDCARDS}\`.`
    : "which has no default IngressController. Set a baseDomain.";
  report[isNew ? "error" : "warn"](
    `${infra.cluster.key}.baseDomain`,
    `is not set, so the cluster's routes pass through ${infra.title}, ${problem}`,
  );
}

/** It only warns, since VMs that are on other networks alone never talk to the infrastructure's pods or services. */
async function checkNetworks(infra: InfraCluster, live: Snapshot, report: Report): Promise<void> {
  const { clusterNetwork = [], serviceNetwork = [] } =
    (await live.get<NetworkConfig>({ ...NETWORK, name: "cluster" }))?.status ?? {};
  const taken = [...clusterNetwork.map(({ cidr }) => cidr), ...serviceNetwork];
  const settings: Pick<ClusterSettings, "networking" | "overrides"> = infra.cluster.settings;
  for (const { key, cidr } of [...networksOf(settings, "clusterNetwork"), ...networksOf(settings, "serviceNetwork")]) {
    const other = taken.find((network) => cidrsOverlap(network, cidr));
    if (other)
      report.warn(
        `${infra.cluster.key}.${key}`,
        `${cidr} overlaps ${other} of ${infra.title}, so VMs on its pod network cannot work. Choose another network: it cannot change later.`,
      );
  }
}

/** The operator shows a missing permission only in its own log. */
async function checkPermissions(infra: InfraCluster, live: Snapshot, report: Report): Promise<void> {
  const needed = [...CREATED_BY_OPERATOR, ...(infra.cluster.settings.baseDomain ? [] : CREATED_FOR_PASSTHROUGH)];
  const denied = await Promise.all(
    needed.map(async (name) => {
      const [resource = "", ...group] = name.split(".");
      const [kind, subresource] = resource.split("/");
      const resourceAttributes = {
        verb: "create",
        namespace: infra.namespace,
        resource: kind,
        subresource,
        group: group.join("."),
      };
      const { status } = await live.api.request<{ status?: { allowed?: boolean } }>(
        "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
        { method: "POST", body: JSON.stringify({ spec: { resourceAttributes } }) },
      );
      return status?.allowed ? [] : [resource];
    }),
  );
  const lacking = denied.flat().join(", ");
  if (lacking)
    report.error(
      `${infra.key}.kubeconfig`,
      `its identity may not create ${lacking} in the namespace ${infra.namespace}. Create that namespace, and grant the role that docs/kubevirt.md lists.`,
    );
}

/** Checks a new kubeconfig for a cluster that runs. */
function checkRotation(infra: InfraCluster, existing: Promise<LiveKubeVirtCluster | undefined>): void {
  const wanted = readable(infra.settings.infraCluster?.kubeconfig);
  const key = `${infra.key}.kubeconfig`;
  if (!wanted) return;
  void infra.cluster.claim.management.inspect(key, "its Secret", async (live, report) => {
    const present = (await existing) && (await infra.liveKubeconfig(live));
    if (!present || present === wanted) return;
    const [from, to] = [serverOf(present), serverOf(wanted)];
    if (from !== to)
      return report.error(
        key,
        `cannot change from the server ${from} to ${to}: the VMs would be left behind. If that is only a new name for the same cluster, put this kubeconfig into the cluster's Secret by hand first.`,
      );
    await infra.reach(live, report);
    report.warn(
      key,
      "the operator keeps the old credentials in memory. Restart it after this run, before you revoke them.",
    );
  });
}
