import { CSV, OPERATOR_GROUP } from "../agent/engine-kinds";
import type { KubeObject } from "../common/kubernetes";
import type { Inside } from "./inside";
import { type InstallMode, isCsvOf, type Package, packagesFor } from "./packages";

// OLM's own operator, after pkg/controller/operators/olm of operator-lifecycle-manager.

type OperatorGroup = KubeObject<{ targetNamespaces?: string[] }>;
type Phase = [phase: string, reason: string, message: string];

/** The empty name stands for all namespaces. */
function targetsOf({ spec }: OperatorGroup): string[] {
  return spec?.targetNamespaces?.length ? spec.targetNamespaces : [""];
}

/** `InstallModeSet.Supports` in operator-framework/api. */
function modeFor(targets: string[], own: string | undefined): [InstallMode, watched: string] {
  if (targets.length > 1) return ["MultiNamespace", `${targets.length} namespaces`];
  if (targets[0] === "") return ["AllNamespaces", "all namespaces"];
  return targets[0] === own ? ["OwnNamespace", "own namespace"] : ["SingleNamespace", "one namespace"];
}

/** Fault `operator-fails` names the packages whose pods never become ready. */
function phaseOf(csv: KubeObject, found: Package, groups: OperatorGroup[], { nodes, fault, elapsed }: Inside): Phase {
  const [group, another] = groups;
  if (!group) return ["Failed", "NoOperatorGroup", "csv in namespace with no operatorgroups"];
  if (another)
    return [
      "Failed",
      "TooManyOperatorGroups",
      "csv created in namespace with multiple operatorgroups, can't pick one automatically",
    ];
  const [mode, watched] = modeFor(targetsOf(group), csv.metadata.namespace);
  if (!found.installModes.includes(mode))
    return [
      "Failed",
      "UnsupportedOperatorGroup",
      `${mode} InstallModeType not supported, cannot configure to watch ${watched}`,
    ];
  if (nodes === 0 || !elapsed(csv, "install"))
    return ["Installing", "InstallWaiting", `installing: waiting for deployment ${found.deployment} to become ready`];
  if (fault("operator-fails")?.split(",").includes(found.name))
    return ["Failed", "InstallCheckFailed", "install timeout"];
  return ["Succeeded", "InstallSucceeded", "install strategy completed with no errors"];
}

export async function csvs(inside: Inside): Promise<void> {
  const { world, cluster } = inside;
  const groups = await world.all<OperatorGroup>(OPERATOR_GROUP);
  for (const group of groups) await world.setStatus(OPERATOR_GROUP, group, { namespaces: targetsOf(group) });
  for (const csv of await world.all(CSV)) {
    const found = packagesFor(cluster).find((one) => isCsvOf(one, csv.metadata.name));
    if (!found) continue;
    const own = groups.filter(({ metadata }) => metadata.namespace === csv.metadata.namespace);
    const [phase, reason, message] = phaseOf(csv, found, own, inside);
    await world.setStatus(CSV, csv, { phase, reason, message });
  }
}

/** The namespace in which a package's operator runs, if it does. */
export async function runningIn(name: string, { world }: Inside): Promise<string | undefined> {
  const runs = ({ metadata, status }: KubeObject): boolean =>
    metadata.name.startsWith(`${name}.v`) && status?.phase === "Succeeded";
  return (await world.all(CSV)).find(runs)?.metadata.namespace;
}
