import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { namespaceConcerns, type PlacedCluster, placeOfLive } from "../hypershift/namespaces";
import { type Concern, isBelow, refusedIfNew } from "../input/concerns";
import { type AnyObject, HOSTED_CLUSTER, NAMESPACE, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { isRetained, makerOf, ownerOf } from "../management/marks";
import type { Adoption } from "../management/ownership-problems";
import { reportConcerns } from "../run/concerns";
import { passiveOperation } from "../run/operation";
import type { Report } from "../run/scope";
import { perRun } from "../run/this-run";
import { claimProblem, claimRef, type ClusterName, clusterRef } from "./claim-problems";

/** What the checks read of a `ClusterClaim`. */
interface DeclaredClaim {
  readonly management: Management;
  readonly key: string;
  readonly settings: ClusterName & { readonly adopt: Adoption; readonly restoreFrom?: string };
  readonly retains: boolean;
  readonly madeBy: string;
  readonly infraID: string;
  readonly liveInfraID: Promise<string>;
}

/** Every claim of the program, by infra id. Two management clusters may share a cloud, so this spans them all. */
const claimsByInfraId = perRun(() => new Map<string, DeclaredClaim[]>());
const claimsByManagement = new WeakMap<Management, DeclaredClaim[]>();

/** Adds a claim's checks and returns the live HostedCluster. Resolves to undefined if the checks cannot look it up. */
export function checkClaim(claim: DeclaredClaim): Promise<{ cluster?: LiveCluster } | undefined> {
  const { management, key, settings, infraID } = claim;
  const twins = claimsByInfraId().get(infraID) ?? [];
  claimsByInfraId().set(infraID, twins);
  twins.push(claim);
  const declared = claimsByManagement.get(management) ?? [];
  claimsByManagement.set(management, declared);
  declared.push(claim);

  const found = management.inspect(key, "who holds it", async (live, report) => {
    const [cluster, held, writer] = await Promise.all([
      live.find<LiveCluster>(clusterRef(settings)),
      live.find(claimRef(settings)),
      management.writer,
    ]);
    const problem = claimProblem({ cluster, claim: held }, { ...writer, adopt: settings.adopt }, key);
    if (problem) report.error(problem.key, problem.message);
    else reportCustody(claim, cluster, report);
    return { cluster };
  });
  void management.inspect(key, "the other clusters' namespaces and ids", async (live, report) => {
    const own = (await concernsOfAll(live, declared)).filter((concern) => isBelow(key, concern));
    const isNew = !(await found)?.cluster;
    const twin =
      twins.find((candidate) => candidate !== claim)?.key ?? (isNew ? await liveHolderOf(live, infraID) : "");
    reportConcerns([...own, ...infraIdConcerns(claim, twin)], isNew, report);
  });
  void management.inspect(key, "its namespace", async (live, report) => {
    const holder = !(await found)?.cluster && ownerOf(await live.find({ ...NAMESPACE, name: settings.namespace }));
    if (!holder) return;
    report.error(
      `${key}.namespace`,
      `the stack ${holder} made the namespace ${settings.namespace} for an operator or for another cluster's hosts, and will delete it with all that it holds. Choose another.`,
    );
  });
  return found;
}

function reportCustody(
  { key, madeBy, retains, management, settings }: DeclaredClaim,
  cluster: AnyObject | undefined,
  report: Report,
): void {
  // The restore compares the maker of a cluster that is gone with the one in its backup.
  const maker = makerOf(cluster) ?? (!cluster && settings.restoreFrom ? madeBy : management.owner);
  if (maker !== madeBy) {
    report.error(
      `${key}.madeBy`,
      `the stack ${maker} ${cluster ? "made" : "makes"} this cluster, and what it uses carries that mark. Set \`madeBy: ${maker}\`.`,
    );
  }
  // With --run-program, the engine takes `deletedWith` from the program and the steps' arguments from the state.
  if (cluster && passiveOperation() && retains !== isRetained(cluster)) {
    report.error(`${key}.onRemove`, "has changed since the last `up`. Run `pulumi up` first.");
  } else if (retains && !isRetained(cluster)) {
    report.warn(
      `${key}.onRemove`,
      "`retain` holds only after one `up` with it has finished. Until then, removing the cluster or destroying the stack deletes it.",
    );
  }
}

/** The namespace concerns of all clusters: those that the program declares, and those that other stacks have. */
function concernsOfAll(live: Snapshot, declared: readonly DeclaredClaim[]): Promise<Concern[]> {
  return live.once(`namespaces of ${declared.length} clusters`, async () => {
    const placed = new Map<string, PlacedCluster>();
    for (const cluster of await live.list<LiveCluster>(HOSTED_CLUSTER))
      placed.set(qualifiedName(cluster.metadata), placeOfLive(cluster, "the HostedCluster"));
    for (const { key, settings } of declared)
      placed.set(qualifiedName(settings), { ...placed.get(qualifiedName(settings)), ...settings, key });
    return namespaceConcerns([...placed.values()]);
  });
}

async function liveHolderOf(live: Snapshot, infraID: string): Promise<string | undefined> {
  const holders = await live.once("clusters by infra id", async () => {
    const clusters = await live.list(HOSTED_CLUSTER);
    return new Map(
      clusters.map(({ metadata, spec }) => [spec?.infraID, `the HostedCluster ${qualifiedName(metadata)}`]),
    );
  });
  return holders.get(infraID);
}

function infraIdConcerns(claim: DeclaredClaim, other: string | undefined): Concern[] {
  if (!other) return [];
  return [
    refusedIfNew(
      `${claim.key}.infraID`,
      `${claim.infraID} is also the infra id of ${other}, and each would take the other's cloud resources for its own. Give this one its own \`infraID\`.`,
    ),
  ];
}

/**
 * Fails if the program read the derived infra id and the live cluster has another. `outputs.infraID` is a plain string,
 * so it cannot wait for the live value.
 */
export function checkReadInfraId({ management, key, infraID, liveInfraID }: DeclaredClaim): void {
  void management.check(key, "its infra id", async (report) => {
    const live = await liveInfraID;
    if (live === infraID) return;
    report.error(
      `${key}.infraID`,
      `the program reads \`outputs.infraID\`, which is ${infraID}, but the cluster runs with ${live}. Set \`infraID: ${live}\`.`,
    );
  });
}
