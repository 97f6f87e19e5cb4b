import { valueAt } from "../common/json";
import { type AnyObject, NAMESPACE, SECRET } from "../common/kubernetes";
import type { World } from "./world";

// After hostedcluster_controller.go in hypershift-operator/controllers/hostedcluster, at v0.1.81: its sync of the aescbc
// key and of the SSH key, and reconcileServiceAccountSigningKey. The public half of the signing key is left out.

const COPIES = [
  { field: "secretEncryption.aescbc.activeKey.name", from: "key", to: "key" },
  { field: "sshKey.name", from: "id_rsa.pub", to: "id_rsa.pub", named: "ssh-key" },
  { field: "serviceAccountSigningKey.name", from: "key", to: "service-account.key", named: "sa-signing-key" },
];

/** Copies a cluster's keys into its control plane's namespace. A copy stays when its source is deleted. */
export async function copyKeys({ metadata, spec }: AnyObject, world: World): Promise<void> {
  const namespace = `${metadata.namespace}-${metadata.name}`;
  for (const { field, from, to, named } of COPIES) {
    const source = String(valueAt(spec, field) ?? "");
    const value = (await world.get({ ...SECRET, namespace: metadata.namespace, name: source }))?.data?.[from];
    const name = named ?? source;
    if (value === undefined || (await world.get({ ...SECRET, namespace, name }))?.data?.[to] === value) continue;
    if (await world.get({ ...NAMESPACE, name: namespace }))
      await world.apply({ ...SECRET, metadata: { name, namespace }, data: { [to]: value } });
  }
}
