import { objectsIn, planGuest } from "../guest/plan";
import { clusterList, type LiveCluster } from "../hypershift/hosted-cluster-api";
import { below, refusedIfNew } from "../input/concerns";
import { sha256 } from "../input/digest";
import { keyPairProblem } from "../input/key-pair";
import { HOSTED_CLUSTER, qualifiedName, SECRET, secretText } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { reportConcerns } from "../run/concerns";
import type { CheckedCluster } from "./checks";
import { INGRESS_ADDRESS_ANNOTATION, INGRESS_CERTIFICATE_ANNOTATION } from "./manifest";
import { networkTypeOf } from "./network-concerns";
import {
  describeCertificate,
  INGRESS_CERTIFICATE_KEY,
  type ServedCertificate,
  servedCertificates,
  validityConcerns,
} from "./served-certificates";

type Existing = Promise<LiveCluster | undefined>;

/** Adds the checks of whether a team could use the cluster. None of them contacts the cluster itself. */
export function checkHandOver(cluster: CheckedCluster, name: string, existing: Existing): void {
  checkCertificates(cluster, name, existing);
  checkIngressAddress(cluster, name, existing);
  warnOfNoAdmin(cluster);
  warnOfNoNetwork(cluster, existing);
}

/** The concerns already refuse a bad certificate of a new cluster. This also refuses one that a running cluster is given. */
function checkCertificates({ management, key, settings }: CheckedCluster, name: string, existing: Existing): void {
  const isInUse = async ({ key: at, chain }: ServedCertificate, live: Snapshot): Promise<boolean> => {
    if (at === INGRESS_CERTIFICATE_KEY)
      return (await existing)?.metadata.annotations?.[INGRESS_CERTIFICATE_ANNOTATION] === sha256(chain);
    const secret = await live.find({
      ...SECRET,
      namespace: settings.namespace,
      name: `${name}-api-${at.split(".")[1]}`,
    });
    return secretText(secret, "tls.crt") === chain;
  };
  for (const certificate of servedCertificates({ ...settings, name })) {
    void management.inspect(key, "its certificates", async (live, report) => {
      report.note(`${key}.${certificate.key}`, describeCertificate(certificate));
      if (!(await existing) || (await isInUse(certificate, live))) return;
      const privateKey = settings.apiCertificates?.[certificate.key.replace(/^apiCertificates\./, "")]?.privateKey;
      const wrongKey = keyPairProblem(certificate.chain, privateKey);
      const concerns = [
        ...validityConcerns(certificate),
        ...(wrongKey ? [refusedIfNew(certificate.key, wrongKey)] : []),
      ];
      reportConcerns(below(key, concerns), true, report);
    });
  }
}

function checkIngressAddress({ management, key, settings }: CheckedCluster, name: string, existing: Existing): void {
  const address = settings.ingress?.address;
  if (!address) return;
  void management.inspect(key, "which cluster has its ingress address", async (live, report) => {
    const running = await existing;
    if (running && running.metadata.annotations?.[INGRESS_ADDRESS_ANNOTATION] !== address)
      report.warn(
        `${key}.ingress.address`,
        `moves \`*.apps\` to ${address}, and routes may be down until MetalLB announces it. With manual DNS, change that record yourself.`,
      );
    const users = await live.grouped(
      HOSTED_CLUSTER,
      "ingress address",
      ({ metadata }) => metadata.annotations?.[INGRESS_ADDRESS_ANNOTATION],
    );
    const holder = users
      .get(address)
      ?.find(({ metadata }) => metadata.name !== name || metadata.namespace !== settings.namespace);
    if (holder)
      report.error(
        `${key}.ingress.address`,
        `${address} is that of the HostedCluster ${qualifiedName(holder.metadata)}. Choose a free address.`,
      );
  });
}

function warnOfNoAdmin({ management, key, settings, spec }: CheckedCluster): void {
  if (clusterList(spec, "configuration.oauth.identityProviders").length === 0 && !settings.externalOIDC) return;
  if (objectsIn(planGuest(settings)).some(({ manifest }) => manifest.kind === "ClusterRoleBinding")) return;
  void management.check(key, "its administrators", async (report) =>
    report.warn(
      `${key}.access.clusterAdmins`,
      "is not set. With an identity provider there is no kubeadmin, and nobody who signs in has any right unless you grant it in another way. Name a group or a user.",
    ),
  );
}

function warnOfNoNetwork({ management, key, settings }: CheckedCluster, existing: Existing): void {
  const { key: at, type } = networkTypeOf(settings);
  if (type === "OVNKubernetes" || type === "OpenShiftSDN" || settings.manifestsBeforeNodes?.length) return;
  void management.check(key, "its network plugin", async (report) => {
    if ((await existing)?.status?.version?.history?.some(({ state }) => state === "Completed")) return;
    report.warn(
      `${key}.${at}`,
      `is ${String(type)}, which nothing installs, and nodes are not ready without it. List its files in manifestsBeforeNodes.`,
    );
  });
}
