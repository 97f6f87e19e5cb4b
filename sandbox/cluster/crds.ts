import { apiPath, type Kind, type Manifest } from "../common/kubernetes";

/** A CRD that accepts anything. End-to-end tests use upstream's own in its place. */
export function schemalessCrd(
  { apiVersion, kind }: Kind,
  {
    namespaced = true,
    scalable = false,
    shortNames = [] as string[],
    plural = apiPath({ apiVersion, kind }).split("/").at(-1),
  } = {},
): Manifest {
  const [group, version] = apiVersion.split("/");
  const scale = scalable ? { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" } : undefined;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    // The API server takes a CRD in one of Kubernetes' own groups only with this annotation.
    metadata: {
      name: `${plural}.${group}`,
      ...(group?.endsWith(".k8s.io") && { annotations: { "api-approved.kubernetes.io": "unapproved, a stand-in" } }),
    },
    spec: {
      group,
      scope: namespaced ? "Namespaced" : "Cluster",
      names: { kind, plural, ...(shortNames.length > 0 && { shortNames }) },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {}, scale } }],
    },
  };
}
