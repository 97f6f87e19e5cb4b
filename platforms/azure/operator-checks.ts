import { isInZone } from "../../components/dns/provider";
import { HOSTED_CLUSTER, type KubeObject, qualifiedName } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { argumentOf, containerOf, deploymentsNamed } from "../../components/management/deployments";
import type { Management } from "../../components/management/management";
import { ownerOf } from "../../components/management/marks";
import { hostnamesOf } from "./publishing";
import type { LiveAzureCluster } from "./spec";

/** Whether an operator of this image runs with this argument already. */
export async function imageRunsWith(live: Snapshot, image: string | undefined, argument: string): Promise<boolean> {
  return (await deploymentsNamed(live, "operator"))
    .map(containerOf)
    .some((container) => container?.image === image && container?.args?.includes(argument));
}

export async function lacksPrivateLink(live: Snapshot): Promise<string | undefined> {
  const operators = await deploymentsNamed(live, "operator");
  if (operators.some((operator) => argumentOf(operator, "--private-platform") === "Azure")) return undefined;
  return "private access needs an operator that was installed with `--private-platform Azure`, and none runs. Set azure.privateLink in the stack that installs it.";
}

/** The External DNS that this stack has installed, if it runs. */
export async function ownExternalDns(live: Snapshot, owner: string): Promise<KubeObject | undefined> {
  return (await deploymentsNamed(live, "external-dns")).find((deployment) => ownerOf(deployment) === owner);
}

/** The External DNS that this stack has installed, if it runs with this domain filter. */
export async function externalDnsFor(live: Snapshot, owner: string, filter: string): Promise<KubeObject | undefined> {
  const running = await ownExternalDns(live, owner);
  return running && argumentOf(running, "--domain-filter") === filter ? running : undefined;
}

/** Refuses to take External DNS away from the clusters of any stack. `wanted` is absent when it is turned off. */
export function checkExternalDnsUsers(
  management: Management,
  key: string,
  wanted?: { filter: string; txtOwnerID: string },
): void {
  void management.inspect(key, "who uses External DNS", async (live, report) => {
    const running = await ownExternalDns(live, management.owner);
    const served = running && argumentOf(running, "--domain-filter");
    if (!running || !served) return;
    const clusters = await live.list(HOSTED_CLUSTER);
    const users = (concerns: (hostname: string) => boolean): string =>
      clusters
        .filter((cluster) => hostnamesOf(cluster).some((hostname) => isInZone(hostname, served) && concerns(hostname)))
        .map(({ metadata }) => qualifiedName(metadata))
        .join(", ");
    const stranded = users((hostname) => !wanted || !isInZone(hostname, wanted.filter));
    const owner = argumentOf(running, "--txt-owner-id");
    if (stranded) {
      report.error(
        wanted ? `${key}.domain` : key,
        `cannot ${wanted ? "change" : "be turned off"} while these clusters have their names in ${served}: ${stranded}. Restore it, or delete them first.`,
      );
    } else if (wanted && owner !== wanted.txtOwnerID && users(() => true)) {
      report.error(
        `${key}.txtOwnerID`,
        `cannot change from ${owner}: External DNS would disown the records that it has made. Restore it.`,
      );
    }
  });
}

/** Refuses to take Private Link away from the private clusters of any stack. */
export function checkNoPrivateClusters(management: Management, key: string): void {
  void management.inspect(key, "who uses Private Link", async (live, report) => {
    const own = (await deploymentsNamed(live, "operator")).find((operator) => ownerOf(operator) === management.owner);
    if (!own || argumentOf(own, "--private-platform") !== "Azure") return;
    const users = (await live.list<LiveAzureCluster>(HOSTED_CLUSTER)).filter(
      ({ spec }) => spec?.platform?.azure?.private?.privateLink,
    );
    const names = users.map(({ metadata }) => qualifiedName(metadata)).join(", ");
    if (names)
      report.error(
        key,
        `cannot be turned off while these clusters are private: ${names}. Restore it, or delete them first.`,
      );
  });
}
