import { type JsonObject, valueAt } from "../../input/json";
import type { Manifest } from "../../kubernetes/objects";
import type { Step } from "../../run/step-registry";
import { type Accounts, HTPASSWD_SECRET, type NfsStorage, REGISTRY_CLAIM } from "./cluster-objects";
import { storageObjects, userObjects } from "./cluster-objects";
import { type HostAccess, runOnHost } from "../shell";

// `oc` runs on the host, which reaches the lab however it is published.

const OC = `
oc() { "$state/bin/oc" --kubeconfig "$state/install/auth/kubeconfig" --cache-dir "$state/cache" --request-timeout 60s "$@"; }
`;

const PART_LABEL = "pulumi-hypershift/lab";
const IDENTITY_PROVIDER = "htpasswd_provider";

/** Makes these the only objects of their part, among `kinds`. */
async function replacePart(host: HostAccess, part: string, kinds: string, objects: Manifest[]): Promise<void> {
  const items = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, labels: { [PART_LABEL]: part } },
  }));
  const script = `${OC}
kept=
[ -z "$list" ] || kept=$(printf '%s' "$list" | oc apply --server-side --force-conflicts --field-manager pulumi-hypershift -f - -o name)
present=$(oc get "$kinds" --namespace openshift-config --selector "$selector" -o name)
for object in $present; do
  printf '%s\\n' "$kept" | grep -qxF "$object" || oc delete --namespace openshift-config --ignore-not-found --wait=false "$object"
done`;
  const list = items.length > 0 ? JSON.stringify({ apiVersion: "v1", kind: "List", items }) : "";
  await runOnHost(host, script, { list, kinds, selector: `${PART_LABEL}=${part}` });
}

async function patchCluster(host: HostAccess, kind: string, patch: JsonObject): Promise<void> {
  await runOnHost(host, `${OC}oc patch "$kind" cluster --type merge --patch "$patch"`, {
    kind,
    patch: JSON.stringify(patch),
  });
}

/** There is no `remove`: every lab has this step, and it goes with the lab. */
export const storage: Step<{ host: HostAccess; nfs?: NfsStorage }> = {
  async apply({ host, nfs }) {
    const kinds = "namespaces,clusterroles,clusterrolebindings,storageclasses";
    await replacePart(host, "storage", kinds, nfs ? storageObjects(nfs) : []);
    await patchCluster(host, "configs.imageregistry.operator.openshift.io", {
      spec: {
        managementState: "Managed",
        storage: nfs ? { pvc: { claim: REGISTRY_CLAIM }, emptyDir: null } : { pvc: null, emptyDir: {} },
      },
    });
  },
};

const OAUTH = "oauths.config.openshift.io";
const USER_KINDS = "secrets,groups.user.openshift.io,clusterrolebindings";

/** The cluster's other identity providers stay. */
async function setIdentityProvider(host: HostAccess, ours: JsonObject[]): Promise<void> {
  const oauth: unknown = JSON.parse(await runOnHost(host, `${OC}oc get ${OAUTH} cluster -o json`));
  const present = (valueAt(oauth, "spec.identityProviders") ?? []) as JsonObject[];
  await patchCluster(host, OAUTH, {
    metadata: { resourceVersion: valueAt(oauth, "metadata.resourceVersion") },
    spec: { identityProviders: [...present.filter(({ name }) => name !== IDENTITY_PROVIDER), ...ours] },
  });
}

export const users: Step<{ host: HostAccess; accounts: Accounts }> = {
  async apply({ host, accounts }) {
    await replacePart(host, "users", USER_KINDS, userObjects(accounts));
    await setIdentityProvider(host, [
      {
        name: IDENTITY_PROVIDER,
        type: "HTPasswd",
        mappingMethod: "claim",
        htpasswd: { fileData: { name: HTPASSWD_SECRET } },
      },
    ]);
  },
  async remove({ host }) {
    await setIdentityProvider(host, []);
    await replacePart(host, "users", USER_KINDS, []);
  },
};
