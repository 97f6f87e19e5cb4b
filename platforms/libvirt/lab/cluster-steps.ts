import { type JsonObject, valueAt } from "../../../components/input/json";
import type { Manifest } from "../../../components/kubernetes/objects";
import { CATALOG_NAMESPACE } from "../../../components/mirror/catalogs";
import type { Step } from "../../../components/run/step-definition";
import { type Accounts, HTPASSWD_SECRET, type NfsStorage, REGISTRY_CLAIM } from "./cluster-objects";
import { storageObjects, userObjects } from "./cluster-objects";
import { MIRROR_NAME, type MirrorObjects } from "./mirror";
import { throughRestarts, withOc } from "./oc";
import { awaitRegistry } from "./registry-wait";
import type { HostAccess } from "../shell";

const PART_LABEL = "pulumi-hypershift/lab";
const IDENTITY_PROVIDER = "htpasswd_provider";

/** Applies `objects` with the label of `part`, and deletes any other object of `kinds` that has that label. */
async function replacePart(
  host: HostAccess,
  part: string,
  kinds: string,
  objects: Manifest[],
  namespace = "openshift-config",
): Promise<void> {
  const items = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, labels: { ...object.metadata.labels, [PART_LABEL]: part } },
  }));
  const script = `kept=
[ -z "$list" ] || kept=$(printf '%s' "$list" | oc apply --server-side --force-conflicts --field-manager pulumi-hypershift -f - -o name)
present=$(oc get "$kinds" --namespace "$namespace" --selector "$selector" -o name)
for object in $present; do
  printf '%s\\n' "$kept" | grep -qxF "$object" || oc delete --namespace "$namespace" --ignore-not-found --wait=false "$object"
done`;
  const list = items.length > 0 ? JSON.stringify({ apiVersion: "v1", kind: "List", items }) : "";
  await withOc(host, script, { list, kinds, namespace, selector: `${PART_LABEL}=${part}` });
}

async function patchCluster(host: HostAccess, kind: string, patch: JsonObject): Promise<void> {
  await withOc(host, `oc patch "$kind" cluster --type merge --patch "$patch"`, {
    kind,
    patch: JSON.stringify(patch),
  });
}

/** There is no `remove`, because every lab has this step and its objects are deleted with the lab. */
export const storage: Step<{ host: HostAccess; nfs?: NfsStorage }> = {
  async apply({ host, nfs }) {
    const kinds = "namespaces,clusterroles,clusterrolebindings,storageclasses";
    await throughRestarts(async () => {
      await replacePart(host, "storage", kinds, nfs ? storageObjects(nfs) : []);
      await patchCluster(host, "configs.imageregistry.operator.openshift.io", {
        spec: {
          managementState: "Managed",
          storage: nfs ? { pvc: { claim: REGISTRY_CLAIM }, emptyDir: null } : { pvc: null, emptyDir: {} },
        },
      });
    });
    await awaitRegistry(host);
  },
};

const IMAGE_CONFIG = "images.config.openshift.io";

/** There is no `remove`, because a lab that was installed from a mirror cannot do without it. */
export const mirror: Step<{ host: HostAccess; objects: MirrorObjects }> = {
  async apply({ host, objects: { settings, catalogs } }) {
    await throughRestarts(async () => {
      // The CA's ConfigMap is never deleted, since the cluster's image config may still name it.
      await replacePart(host, "mirror", "imagedigestmirrorsets,imagetagmirrorsets", settings);
      if (settings.some(({ kind }) => kind === "ConfigMap")) await trustMirror(host);
      await replacePart(host, "mirror", "catalogsources", catalogs, CATALOG_NAMESPACE);
      if (catalogs.length > 0)
        await patchCluster(host, "operatorhubs.config.openshift.io", { spec: { disableAllDefaultSources: true } });
    });
  },
};

/** The cluster names only one ConfigMap of registry CAs, so one that its admin has set there stays. */
async function trustMirror(host: HostAccess): Promise<void> {
  const config: unknown = JSON.parse(await withOc(host, `oc get ${IMAGE_CONFIG} cluster -o json`));
  if (valueAt(config, "spec.additionalTrustedCA.name")) return;
  await patchCluster(host, IMAGE_CONFIG, { spec: { additionalTrustedCA: { name: MIRROR_NAME } } });
}

const OAUTH = "oauths.config.openshift.io";
const USER_KINDS = "secrets,groups.user.openshift.io,clusterrolebindings";

/** Replaces our identity provider, and keeps the cluster's other ones. */
async function setIdentityProvider(host: HostAccess, ours: JsonObject[]): Promise<void> {
  const oauth: unknown = JSON.parse(await withOc(host, `oc get ${OAUTH} cluster -o json`));
  const present = (valueAt(oauth, "spec.identityProviders") ?? []) as JsonObject[];
  await patchCluster(host, OAUTH, {
    metadata: { resourceVersion: valueAt(oauth, "metadata.resourceVersion") },
    spec: { identityProviders: [...present.filter(({ name }) => name !== IDENTITY_PROVIDER), ...ours] },
  });
}

export const users: Step<{ host: HostAccess; accounts: Accounts }> = {
  async apply({ host, accounts }) {
    const provider = {
      name: IDENTITY_PROVIDER,
      type: "HTPasswd",
      mappingMethod: "claim",
      htpasswd: { fileData: { name: HTPASSWD_SECRET } },
    };
    const objects = userObjects(accounts);
    await throughRestarts(async () => {
      await replacePart(host, "users", USER_KINDS, objects);
      await setIdentityProvider(host, [provider]);
    });
  },
  async remove({ host }) {
    await throughRestarts(async () => {
      await setIdentityProvider(host, []);
      await replacePart(host, "users", USER_KINDS, []);
    });
  },
};
