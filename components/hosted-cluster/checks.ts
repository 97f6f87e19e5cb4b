import * as pulumi from "@pulumi/pulumi";
import { upgradeProblem } from "../changes/versions";
import { clusterList, type LiveCluster } from "../hypershift/hosted-cluster-api";
import { below } from "../input/concerns";
import { holdsRealSshKeys } from "../input/credentials";
import type { JsonObject } from "../input/json";
import { isSameRelease, type Release } from "../input/release";
import { HOSTED_CLUSTER, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { isOwnedBy, isReleased, ownerOf } from "../management/marks";
import { adoptedFrom } from "../management/ownership-problems";
import { lacksRoutes, lacksSelectedWorkers, lacksStorageClass, lacksThreeWorkers } from "../management/requirements";
import { type Operator, unsupportedRelease } from "../operator/operator";
import { afterChecks, type Ready } from "../run/component";
import { checkConcerns } from "../run/concerns";
import { RESOURCE_ANNOTATION } from "../run/mark";
import type { Report } from "../run/scope";
import { resolveInputs } from "../run/values";
import { strayPool } from "./claim-problems";
import { checkEndpoints } from "./endpoint-checks";
import { endpointsIn } from "./endpoint-concerns";
import type { ClusterPlatform } from "./platform";
import { type ClusterSettings, isPaused } from "./settings";
import { lastCompleted, lastStarted } from "./status";

export interface CheckedCluster {
  readonly management: Management;
  readonly operator?: Operator;
  readonly platform: ClusterPlatform;
  readonly resourceName: string;
  /** `resourceName`, and the earlier names in its aliases. */
  readonly names: readonly string[];
  readonly key: string;
  readonly settings: ClusterSettings;
  readonly release: Release;
  readonly spec: JsonObject;
}

/** Adds the checks that only a new cluster must pass, so that a cordoned worker, say, does not block a running one. */
export function checkIfNew(cluster: CheckedCluster, clusterName: string, isNew: Promise<boolean | undefined>): void {
  const { management, platform, key, settings, spec } = cluster;
  const demand = (
    at: string,
    subject: string,
    lacks: (live: Snapshot, report: Report) => Promise<string | void>,
  ): void =>
    void management.inspect("management", subject, async (live, report) => {
      const lack = (await isNew) && (await lacks(live, report));
      if (lack) report.error(at, lack);
    });

  demand(`${key}.etcd.storageClassName`, "its StorageClasses", (live) =>
    lacksStorageClass(live, settings.etcd.storageClassName),
  );
  if (settings.controllerAvailabilityPolicy === "HighlyAvailable" || settings.nodeSelector)
    demand(key, "its workers", (live, report) => checkWorkers(live, key, settings, report));
  checkServices(management, key, clusterList(spec, "services"), isNew);
  demand("management", "its version and network", async (live, report) =>
    settings.restoreFrom ? undefined : platform.checkNew?.(live, report, key, settings),
  );
  demand(key, "its other clusters", (live, report) => refuseMove(live, cluster, clusterName, report));
  demand(`${key}.adopt`, "the cluster to adopt", async () =>
    settings.adopt
      ? `there is no such cluster in the namespace ${settings.namespace}. Correct the name, or remove \`adopt\`.`
      : undefined,
  );
}

export async function checkWorkers(
  live: Snapshot,
  key: string,
  settings: ClusterSettings,
  report: Report,
): Promise<void> {
  const needsThree = settings.controllerAvailabilityPolicy === "HighlyAvailable";
  const unselected = await lacksSelectedWorkers(live, settings);
  // A single replica only gets a warning, since an autoscaler may bring its node once its pods are pending.
  if (unselected) report[needsThree ? "error" : "warn"](`${key}.nodeSelector`, unselected);
  const tooFew = needsThree && !unselected && (await lacksThreeWorkers(live, settings));
  if (tooFew) report.error(`${key}.controllerAvailabilityPolicy`, tooFew);
}

/** Under another namespace or name, the same resource would be a new cluster, and the old one would be deleted. */
async function refuseMove(
  live: Snapshot,
  { management, names, key }: CheckedCluster,
  clusterName: string,
  report: Report,
): Promise<void> {
  const own = await live.once("clusters by resource", async () => {
    const [all, writer] = await Promise.all([live.list(HOSTED_CLUSTER), management.writer]);
    const clusters = all.filter((object) => isOwnedBy(object, writer) && !isReleased(object));
    return new Map(clusters.map(({ metadata }) => [metadata.annotations?.[RESOURCE_ANNOTATION], metadata]));
  });
  const old = names.map((name) => own.get(name)).find(Boolean);
  if (!old) return;
  const [field, fix] = old.name === clusterName ? ["namespace", "Restore it"] : ["name", `Set \`name: ${old.name}\``];
  report.error(
    `${key}.${field}`,
    `cannot change: the cluster is ${qualifiedName(old)}, and clusters do not move. ${fix}, or declare a new cluster under another name.`,
  );
}

/** Checks the cluster's live pools that the program does not declare. */
export function checkPools(
  { management, key, settings }: CheckedCluster,
  clusterName: string,
  declaredPools: () => string[],
): void {
  void management.inspect(key, "its pools", async (live, report) => {
    const [all, writer] = await Promise.all([live.poolsOf(settings.namespace, clusterName), management.writer]);
    const pools = all.filter(({ metadata }) => !metadata.deletionTimestamp);
    const declared = new Set(declaredPools());
    const dropped = pools.filter(({ metadata }) => !declared.has(metadata.name));
    // The engine never deletes a pool that is not in this state, as after lost state or adoption from another stack.
    const earlierOwners = [writer.owner, adoptedFrom(settings.adopt)];
    for (const pool of dropped) {
      const isStray = !isOwnedBy(pool, writer) && earlierOwners.includes(ownerOf(pool) ?? "");
      if (isStray) report.error(`${key}.nodePools`, strayPool(pool));
    }
    const deleted = dropped.filter((pool) => isOwnedBy(pool, writer)).map(({ metadata }) => metadata.name);
    if (!settings.protect || deleted.length === 0 || deleted.length < pools.length) return;
    report.error(
      `${key}.nodePools`,
      `this would delete all pools of a protected cluster: ${deleted.join(", ")}. Keep one of them for this run, or set \`protect: false\`.`,
    );
  });
}

export function checkSshKey({ management, key, settings: { sshKey } }: CheckedCluster): void {
  void management.check(key, "its SSH key", async (report) => {
    if (typeof sshKey === "string" && !holdsRealSshKeys(sshKey))
      report.error(
        `${key}.sshKey`,
        "is damaged: the part after its type must start with AAAA. Copy the .pub file again.",
      );
  });
}

export async function checkRelease(
  { operator, key, settings, release }: CheckedCluster,
  existing: LiveCluster | undefined,
  report: Report,
): Promise<void> {
  if (isSameRelease(existing?.spec?.release?.image, release.image)) return;
  const started = lastStarted(existing)?.version;
  const supported = await operator?.releases;
  const problem =
    (existing &&
      isPaused(settings.pausedUntil) &&
      "cannot change while the cluster is paused: its pools would get ahead of it. Remove pausedUntil first.") ||
    (release.version && started && upgradeProblem(release.version, started, lastCompleted(existing)?.version)) ||
    (release.version && supported && unsupportedRelease(release.version, supported));
  if (problem) report.error(`${key}.release`, problem);
  else if (!release.version)
    report.note(`${key}.release`, "skipped the version checks: the image's tag names no version.");
}

/** For `dependsOn`: reports the platform's concerns that depend on an output, in a later round of checks. */
export async function checkOnceKnown(
  { management, platform, key, settings, spec }: CheckedCluster,
  isNew: Promise<boolean | undefined>,
): Ready {
  const concerns = (await platform.lateConcerns?.(settings, await isNew)) ?? [];
  const services = pulumi.Output.isInstance(spec.services) && (await isNew) && (await resolveInputs(spec.services));
  if (concerns.length === 0 && !Array.isArray(services)) return [];
  checkConcerns(management, below(key, concerns), isNew);
  if (Array.isArray(services)) checkServices(management, key, services, isNew);
  return afterChecks(management);
}

/** Whether the management cluster can publish a new cluster's services. */
function checkServices(
  management: Management,
  key: string,
  services: unknown[],
  isNew: Promise<boolean | undefined>,
): void {
  void management.inspect("management", "its Route API", async (live, report) => {
    const usesRoutes = endpointsIn(services, String).some(({ type }) => type === "Route");
    const lack = usesRoutes && (await isNew) && (await lacksRoutes(live));
    if (lack) report.error("management", lack);
  });
  void management.inspect("management", "its node ports and hostnames", async (live, report) => {
    if (await isNew) await checkEndpoints(live, report, key, services);
  });
}
