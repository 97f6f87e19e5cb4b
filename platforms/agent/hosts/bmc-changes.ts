import { valueAt } from "../../../components/input/json";
import type { KubeObject } from "../../../components/kubernetes/objects";
import type { Report } from "../../../components/run/scope";
import { type Agent, hasMac, isBound } from "../agents";
import { normalizeMac } from "../settings";

/**
 * The changed fields of a BareMetalHost that Metal3 refuses to update, so that it must be made anew. That powers its
 * machine off, so for a node it is reported, and none is given.
 */
export function fieldsToReplace(
  { key, mac, address }: { key: string; mac: string; address: string },
  existing: KubeObject | undefined,
  agents: readonly Agent[],
  report: Report,
): string[] {
  if (!existing) return [];
  const liveMac = normalizeMac(String(existing.spec?.bootMACAddress));
  const takesAddress =
    valueAt(existing.status, "operationalStatus") === "detached" ||
    valueAt(existing.status, "provisioning.state") === "registering";
  const macChanges = liveMac !== undefined && liveMac !== mac;
  const addressChanges = valueAt(existing.spec, "bmc.address") !== address;
  if (!agents.some((agent) => isBound(agent) && hasMac(agent, liveMac ?? mac))) {
    // A host that is registering may be past that by the time of the update.
    return [macChanges && "spec.bootMACAddress", addressChanges && "spec.bmc.address"].filter((path) => path !== false);
  }
  if (macChanges) report.error(`${key}.mac`, `cannot change while its machine is a node. Restore ${liveMac}.`);
  if (addressChanges && !takesAddress) {
    const { name, namespace } = existing.metadata;
    report.error(
      `${key}.bmc.address`,
      `Metal3 takes a new address for a node only while it is detached. Restore it, or first run \`kubectl annotate baremetalhost ${name} --namespace ${namespace} baremetalhost.metal3.io/detached=\`.`,
    );
  }
  return [];
}
