import { valueAt } from "../common/json";
import { type KubeObject, SERVICE } from "../common/kubernetes";
import { addressOf, httpsPort, selectsPod, type Service } from "../common/services";
import { guestReports } from "../simulator/guest-reports";
import { controlPlaneOf } from "../simulator/objects";
import type { World } from "../simulator/world";

// After docs/content/how-to/kubevirt/ingress-and-dns.md of openshift/hypershift, at v0.1.81.

/** The addresses that the infrastructure's load balancer has given, by the Service's uid. */
const given = new Map<string | undefined, string>();

/** The labels that all of a cluster's VM pods have: from KubeVirt, nodepool/kubevirt/kubevirt.go and Cluster API's provider. */
function launcherLabels({ spec }: KubeObject): Record<string, unknown> {
  return {
    "kubevirt.io": "virt-launcher",
    "hypershift.openshift.io/infra-id": spec?.infraID,
    "cluster.x-k8s.io/cluster-name": spec?.infraID,
    "cluster.x-k8s.io/role": "worker",
  };
}

/** Gives an address to each load balancer in front of a cluster's VMs, and says whether one leads to its router. */
export async function balanceRouter(cluster: KubeObject, world: World): Promise<boolean> {
  const elsewhere = valueAt(cluster.spec, "platform.kubevirt.credentials.infraNamespace");
  const namespace = String(elsewhere ?? controlPlaneOf(cluster));
  const balancers = (await world.all<Service>({ ...SERVICE, namespace, acrossNamespaces: true })).filter(
    (service) => service.spec?.type === "LoadBalancer" && selectsPod(service, launcherLabels(cluster)),
  );
  for (const service of balancers.filter((one) => !addressOf(one))) {
    const ip = given.get(service.metadata.uid) ?? service.spec?.loadBalancerIP ?? `192.0.2.${100 + (given.size % 150)}`;
    given.set(service.metadata.uid, ip);
    await world.setStatus(SERVICE, service, { loadBalancer: { ingress: [{ ip }] } });
  }
  const nodePort = guestReports.get(cluster.metadata.uid)?.httpsNodePort;
  return nodePort !== undefined && balancers.some((service) => httpsPort(service)?.targetPort === nodePort);
}
