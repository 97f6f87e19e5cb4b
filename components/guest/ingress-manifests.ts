import type { Input } from "@pulumi/pulumi";
import { isIpv6 } from "../input/addresses";
import type { Manifest, ObjectRef } from "../kubernetes/objects";
import type { SubscriptionSettings } from "./settings";

export const METALLB_PACKAGE = "metallb-operator";

/** The MetalLB that `ingress.address` installs, unless `operators` lists that package itself. */
export const USUAL_METALLB: SubscriptionSettings & { namespace: string } = {
  channel: "stable",
  namespace: "metallb-system",
  source: "redhat-operators",
  sourceNamespace: "openshift-marketplace",
};

export const ROUTER_NAMESPACE = "openshift-ingress";

export const DEFAULT_INGRESS_CONTROLLER: ObjectRef = {
  apiVersion: "operator.openshift.io/v1",
  kind: "IngressController",
  namespace: "openshift-ingress-operator",
  name: "default",
};

/** The control plane overwrites this Secret, so the stack's certificate has another name. */
export const CONTROL_PLANES_CERTIFICATE = "default-ingress-cert";

export const CERTIFICATE_SECRET = "pulumi-hypershift-ingress-cert";

/** On the IngressController: the name of the certificate that it had before, which it gets back. */
export const PREVIOUS_CERTIFICATE = "pulumi-hypershift/previous-certificate";

const POOL = "ingress-public-ip";

/** The objects of HyperShift's guide for the agent platform, under the names that it gives them. */
export function metalLbManifests(
  address: string,
  namespace: string,
  announcers?: Record<string, string>,
): { configuration: Manifest[]; service: Manifest } {
  const of = (kind: string, name: string): Manifest => ({
    apiVersion: "metallb.io/v1beta1",
    kind,
    metadata: { name, namespace },
  });
  return {
    configuration: [
      // Its operator accepts no other name.
      of("MetalLB", "metallb"),
      {
        ...of("IPAddressPool", POOL),
        spec: { autoAssign: false, addresses: [`${address}/${isIpv6(address) ? 128 : 32}`] },
      },
      {
        ...of("L2Advertisement", POOL),
        spec: { ipAddressPools: [POOL], ...(announcers && { nodeSelectors: [{ matchLabels: announcers }] }) },
      },
    ],
    service: {
      apiVersion: "v1",
      kind: "Service",
      // Newer versions of MetalLB prefer the prefix metallb.io, but all of them read this one.
      metadata: {
        name: "metallb-ingress",
        namespace: ROUTER_NAMESPACE,
        annotations: { "metallb.universe.tf/address-pool": POOL },
      },
      spec: {
        type: "LoadBalancer",
        ipFamilies: [isIpv6(address) ? "IPv6" : "IPv4"],
        selector: { "ingresscontroller.operator.openshift.io/deployment-ingresscontroller": "default" },
        ports: Object.entries({ http: 80, https: 443 }).map(([name, port]) => ({
          name,
          protocol: "TCP",
          port,
          targetPort: port,
        })),
      },
    },
  };
}

export function certificateSecret(certificate: string, privateKey: Input<string>): Manifest {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: CERTIFICATE_SECRET, namespace: ROUTER_NAMESPACE },
    type: "kubernetes.io/tls",
    stringData: { "tls.crt": certificate, "tls.key": privateKey },
  };
}
