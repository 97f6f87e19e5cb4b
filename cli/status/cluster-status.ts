import { isInstalled, isRollingOut } from "../../components/diagnosis/cluster-conditions";
import { diagnose } from "../../components/diagnosis/diagnose";
import { type Facts, isNodeless, namespaceOfControlPlane } from "../../components/diagnosis/facts";
import { type Finding, finding, printable } from "../../components/diagnosis/finding";
import { type Clock, isPausedAt } from "../../components/diagnosis/time";
import { lastCompleted, lastStarted } from "../../components/hosted-cluster/status";
import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import { parseRelease, type Release } from "../../components/input/release";
import { condition, qualifiedName } from "../../components/kubernetes/objects";
import { isReleased, ownerOf } from "../../components/management/marks";
import type { MachineGroup } from "../../components/node-pool/machines";
import { backupFindings, type Backups, endOf, lastCompletedBackup } from "./backups";
import { type Certificate, certificateFindings, certificatesOf, type Holders } from "./certificates";
import type { DeclaredCluster, DeclaredStack } from "./declared";
import { isBehind, missingPool, nameOfRelease, type PoolStatus, poolStatus } from "./pool-status";

/** One cluster, as `--json` prints it. */
export interface ClusterStatus {
  /** Its key in the stack file. */
  readonly key?: string;
  readonly namespace: string;
  readonly name: string;
  readonly state:
    "missing" | "unhealthy" | "deleting" | "paused" | "installing" | "updating" | "behind" | "no nodes" | "ready";
  readonly healthy: boolean;
  readonly version?: string;
  readonly wantedVersion?: string;
  /** Whether the stack file has a release or a pool that the management cluster has not been given. */
  readonly behind: boolean;
  readonly rolling?: string;
  readonly pools: readonly PoolStatus[];
  readonly certificates: readonly Certificate[];
  /** `null` if it has none, and absent if the backups could not be read. */
  readonly lastBackup?: { readonly name: string; readonly completed: string } | null;
  readonly findings: readonly Finding[];
}

/** What is read once for all clusters. */
export interface Shared {
  readonly clock: Clock;
  readonly stack?: DeclaredStack;
  readonly holders: Holders;
  readonly backups?: Backups;
  /** The MachineDeployments and MachineSets, by namespace and name. */
  readonly groups: ReadonlyMap<string, MachineGroup>;
}

function backupOf(place: { namespace?: string; name: string }, { backups }: Shared): ClusterStatus["lastBackup"] {
  const last = lastCompletedBackup(backups?.(namespaceOfControlPlane(place)) ?? []);
  return backups && (last ? { name: last.metadata.name, completed: endOf(last) } : null);
}

/** A cluster of the stack file that is not there. It counts as unhealthy, since it may have been lost. */
export function missingCluster(declared: DeclaredCluster, shared: Shared): ClusterStatus {
  const { key, namespace, name, release, pools } = declared;
  const message = `there is no HostedCluster ${qualifiedName(declared)}. If it is new, \`pulumi up\` creates it`;
  return {
    ...{ key, namespace, name, state: "missing", healthy: false, behind: true },
    wantedVersion: release && nameOfRelease(release),
    pools: pools.map(missingPool),
    certificates: [],
    lastBackup: backupOf(declared, shared),
    findings: [finding("fault", "cluster", message)],
  };
}

/** A cluster with no nodes never completes a rollout, so there the control plane's version is the one that runs. */
function runningVersion({ cluster, pools }: Facts): string | undefined {
  const completed = isNodeless(pools) ? undefined : lastCompleted(cluster);
  const ofControlPlane = cluster.status?.controlPlaneVersion?.history?.find(({ state }) => state === "Completed");
  const mayRun = isInstalled(cluster) || condition(cluster, "Available")?.status === "True";
  return (completed ?? ofControlPlane ?? (mayRun ? lastStarted(cluster) : undefined))?.version;
}

/** The history has the version of each digest that the cluster has run. */
function nameIn({ status }: LiveCluster, release: Release): string {
  const digest = release.image.split("@")[1];
  const known = digest && status?.version?.history?.find(({ image }) => image.endsWith(`@${digest}`))?.version;
  return known ? printable(known) : nameOfRelease(release);
}

function stackFindings(cluster: LiveCluster, declared: DeclaredCluster | undefined, stack?: DeclaredStack): Finding[] {
  if (!stack) return [];
  const owner = ownerOf(cluster);
  if (!declared) return [finding("warning", "cluster", `has this stack's mark, but is not in ${stack.title}`)];
  return owner && owner !== stack.owner && !isReleased(cluster)
    ? [finding("warning", "cluster", `belongs to the stack ${owner}, not to ${stack.owner}`)]
    : [];
}

function poolsOf(
  { cluster, pools = [] }: Facts,
  declared: DeclaredCluster | undefined,
  findings: readonly Finding[],
  { groups, clock }: Shared,
): PoolStatus[] {
  const namespace = namespaceOfControlPlane(cluster.metadata);
  const live = pools.map((pool) => {
    const { name } = pool.metadata;
    const view = {
      pool,
      group: groups.get(qualifiedName({ namespace, name })),
      declared: declared?.pools.find((one) => one.name === name),
      hasFault: findings.some(({ level, subject }) => level === "fault" && subject === `pool ${name}`),
      nameOf: (release: Release) => nameIn(cluster, release),
    };
    return poolStatus(view, clock.now);
  });
  const absent = (declared?.pools ?? []).filter(({ name }) => !live.some((pool) => pool.name === name));
  return [...live, ...absent.map(missingPool)];
}

export function clusterStatus(facts: Facts, declared: DeclaredCluster | undefined, shared: Shared): ClusterStatus {
  const { cluster } = facts;
  const { name, namespace = "", deletionTimestamp } = cluster.metadata;
  const { clock, stack, holders, backups } = shared;
  const certificates = certificatesOf(cluster, holders, declared, clock.now);
  const findings = [
    ...diagnose({ ...facts, wantsNodes: declared?.pools.some(({ wantsNodes }) => wantsNodes) }, clock),
    ...certificateFindings(certificates),
    ...backupFindings(backups?.(namespaceOfControlPlane(cluster.metadata)) ?? []),
    ...stackFindings(cluster, declared, stack),
  ];
  const pools = poolsOf(facts, declared, findings, shared);
  const given = parseRelease(cluster.spec?.release?.image ?? "");
  const behind = isBehind(given.image, declared?.release) || pools.some((pool) => pool.behind);
  const healthy = !findings.some(({ level }) => level === "fault");
  const nodeless = isNodeless(facts.pools);
  const version = runningVersion(facts);
  const target = nameIn(cluster, given);
  const upgrades =
    isRollingOut(cluster) && version !== undefined && (version !== target || (!nodeless && isInstalled(cluster)));
  const states: [ClusterStatus["state"], unknown][] = [
    ["unhealthy", !healthy],
    ["deleting", deletionTimestamp],
    ["paused", isPausedAt(cluster.spec?.pausedUntil, clock.now)],
    ["installing", !isInstalled(cluster) && !(nodeless && condition(cluster, "Available")?.status === "True")],
    ["updating", upgrades || pools.some(({ state }) => ["creating", "updating", "scaling"].includes(state))],
    ["behind", behind],
    ["no nodes", nodeless],
  ];
  return {
    ...{ key: declared?.key, namespace, name },
    state: states.find(([, applies]) => applies)?.[0] ?? "ready",
    healthy,
    version: version && printable(version),
    wantedVersion: nameIn(cluster, declared?.release ?? given) || undefined,
    behind,
    rolling: upgrades ? `to ${target}` : undefined,
    pools,
    certificates,
    lastBackup: backupOf(cluster.metadata, shared),
    findings,
  };
}
