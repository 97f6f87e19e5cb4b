import { valueAt } from "../../../components/input/json";
import type { KubeObject } from "../../../components/kubernetes/objects";
import type { Report } from "../../../components/run/scope";
import { type Agent, hasMac, isBound } from "../agents";
import { normalizeMac } from "../settings";

/**
 * Returns the changed fields that Metal3 refuses to update, for which the BareMetalHost must be replaced. Replacing it
 * powers the machine off, so for a running node this reports an error instead and returns no fields.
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
    // Metal3 accepts a new address while a host is registering, but that may be over by the time of the update.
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
