import type { Manifest } from "../kubernetes/objects";

// The objects of a guest that its control plane writes again and again, or whose admission policies refuse a change.
// They are those of the hosted-cluster-config-operator, at HyperShift v0.1.81.

interface Reconciled {
  /** Matches `<kind>.<group> <namespace>/<name>`. */
  readonly object: RegExp;
  /** Completes "Use ...". */
  readonly instead: string;
}

const RECONCILED: readonly Reconciled[] = [
  { object: /^Secret\. openshift-ingress\/default-ingress-cert$/, instead: "`ingress.certificate`" },
  { object: /^Secret\. openshift(-config)?\/pull-secret$/, instead: "`pullSecret`" },
  { object: /^Secret\. kube-system\/kubeadmin$/, instead: "`identityProviders`, which removes kubeadmin" },
  {
    object: /^ConfigMap\. (openshift-config\/user-ca-bundle|openshift-controller-manager\/openshift-user-ca)$/,
    instead: "`additionalTrustBundle` or `proxy.trustedCA`",
  },
  { object: /^OAuth\.config\.openshift\.io /, instead: "`identityProviders`" },
  { object: /^Proxy\.config\.openshift\.io /, instead: "`proxy`" },
  { object: /^ClusterVersion\.config\.openshift\.io /, instead: "`release` and `channel`" },
  {
    object: /^(APIServer|Authentication|FeatureGate|Image|Ingress|Network|Scheduler)\.config\.openshift\.io /,
    instead: "`overrides.configuration`",
  },
  { object: /^(Infrastructure|DNS)\.config\.openshift\.io /, instead: "the cluster's own keys" },
  {
    object:
      /^(Image(Digest|Tag)MirrorSet|ImageContentPolicy)\.config\.openshift\.io |^ImageContentSourcePolicy\.operator\.openshift\.io /,
    instead: "`imageContentSources`",
  },
  {
    object:
      /^CatalogSource\.operators\.coreos\.com openshift-marketplace\/((redhat|certified|community)-operators|redhat-marketplace)$/,
    instead: "another name",
  },
  { object: /^ConfigMap\. kube-system\/cluster-config-v1$/, instead: "the cluster's own keys" },
  // A hosted cluster has no machine config operator, so nothing would read these.
  {
    object: /^(MachineConfig|KubeletConfig|ContainerRuntimeConfig)\.machineconfiguration\.openshift\.io /,
    instead: "a pool's `config`",
  },
];

export function groupOf({ apiVersion }: Pick<Manifest, "apiVersion">): string {
  return apiVersion.split("/").at(-2) ?? "";
}

/** What to use instead, if the control plane would undo or refuse this object. */
export function insteadOf(manifest: Manifest, olmCatalogPlacement: string): string | undefined {
  if (manifest.kind === "OperatorHub" && olmCatalogPlacement !== "guest") return "`olmDisableDefaultSources`";
  const { namespace = "", name } = manifest.metadata;
  const text = `${manifest.kind}.${groupOf(manifest)} ${namespace}/${name}`;
  return RECONCILED.find(({ object }) => object.test(text))?.instead;
}
