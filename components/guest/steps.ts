import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { KubeApi } from "../kubernetes/api";
import { HOSTED_CLUSTER, type KubeObject, SECRET, secretText } from "../kubernetes/objects";
import { connectToSame, type KnownCluster } from "../management/steps";
import { CSV, type LiveSubscription, SUBSCRIPTION } from "../olm/subscription";
import type { Step } from "../run/step-definition";
import {
  CERTIFICATE_SECRET,
  CONTROL_PLANES_CERTIFICATE,
  DEFAULT_INGRESS_CONTROLLER,
  PREVIOUS_CERTIFICATE,
} from "./ingress-manifests";

/** A hosted cluster. A step reads its kubeconfig when it runs, since the one in the state may have been rotated. */
export interface KnownGuest extends KnownCluster {
  readonly cluster: { readonly namespace: string; readonly name: string };
}

export type LiveIngressController = KubeObject<{ defaultCertificate?: { name?: string } }>;

/** Gives nothing if the cluster is gone, or is going. */
async function connectToGuest({ cluster, ...target }: KnownGuest): Promise<KubeApi | undefined> {
  const management = await connectToSame(target);
  const live = await management.get<LiveCluster>({ ...HOSTED_CLUSTER, ...cluster });
  const name = live?.metadata.deletionTimestamp ? undefined : live?.status?.kubeconfig?.name;
  const kubeconfig =
    name && secretText(await management.get({ ...SECRET, namespace: cluster.namespace, name }), "kubeconfig");
  return kubeconfig ? KubeApi.connect({ kubeconfig }) : undefined;
}

/**
 * Uninstalls an operator. Deleting only its Subscription would leave it running, and only the Subscription knows the name
 * of its CSV. So this runs first, and deletes both.
 */
export const guestOperator: Step<KnownGuest & { namespace: string; name: string }> = {
  async remove({ namespace, name, ...guest }) {
    const api = await connectToGuest(guest);
    const ref = { ...SUBSCRIPTION, namespace, name };
    const { installedCSV, currentCSV } = (await api?.get<LiveSubscription>(ref))?.status ?? {};
    const csvs = [...new Set([installedCSV, currentCSV])].flatMap((csv) =>
      csv ? [{ ...CSV, namespace, name: csv }] : [],
    );
    // The first round is for a run that is killed half-way, and the second for a CSV that OLM has made again since.
    for (const object of [...csvs, ref, ...csvs]) await api?.delete(object);
  },
};

/** Deleting a patch only removes its field, and the control plane never sets that field again. */
export const previousCertificate: Step<KnownGuest> = {
  async remove(guest) {
    const api = await connectToGuest(guest);
    const controller = await api?.get<LiveIngressController>(DEFAULT_INGRESS_CONTROLLER);
    if (controller?.spec?.defaultCertificate?.name !== CERTIFICATE_SECRET) return;
    const name = controller.metadata.annotations?.[PREVIOUS_CERTIFICATE] ?? CONTROL_PLANES_CERTIFICATE;
    await api?.mergePatch(DEFAULT_INGRESS_CONTROLLER, { spec: { defaultCertificate: { name } } });
  },
};
