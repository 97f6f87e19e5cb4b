import { stringify } from "yaml";

// Files in the form that oc-mirror writes them, for a made-up registry.

export const REGISTRY = "mirror.example:8443";
export const RELEASES = "quay.io/openshift-release-dev/ocp-release";
export const PAYLOAD = "quay.io/openshift-release-dev/ocp-v4.0-art-dev";

export const RELEASE_ENTRIES = [
  { mirrors: [`${REGISTRY}/openshift/release`], source: PAYLOAD },
  { mirrors: [`${REGISTRY}/openshift/release-images`], source: RELEASES },
];
export const OPERATOR_ENTRY = { mirrors: [`${REGISTRY}/lvms4`], source: "registry.redhat.io/lvms4" };
export const UBI_ENTRY = { mirrors: [`${REGISTRY}/ubi9`], source: "registry.redhat.io/ubi9" };

const annotations = (createdAt = "Monday, 05-Jan-26 08:00:00 UTC") => ({ createdAt, createdBy: "oc-mirror v2" });

function mirrorSets(apiVersion, kind, list) {
  return (...groups) =>
    groups
      .map((entries, index) => {
        const metadata = { annotations: annotations(), name: `set-${index}` };
        return `---\n${stringify({ apiVersion, kind, metadata, spec: { [list]: entries }, status: {} })}`;
      })
      .join("");
}

export const idms = mirrorSets("config.openshift.io/v1", "ImageDigestMirrorSet", "imageDigestMirrors");
export const itms = mirrorSets("config.openshift.io/v1", "ImageTagMirrorSet", "imageTagMirrors");
export const icsp = mirrorSets("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", "repositoryDigestMirrors");

export const IDMS = idms([OPERATOR_ENTRY], RELEASE_ENTRIES);

export function catalog(index = "redhat-operator-index", tag = "v4.20", createdAt = undefined) {
  const name = `cs-${index}-${tag.replace(".", "-")}`;
  return stringify({
    apiVersion: "operators.coreos.com/v1alpha1",
    kind: "CatalogSource",
    metadata: { annotations: annotations(createdAt), name, namespace: "openshift-marketplace" },
    spec: { image: `${REGISTRY}/redhat/${index}:${tag}`, sourceType: "grpc" },
    status: {},
  });
}

export const MIRROR_LOGIN = JSON.stringify({ auths: { [REGISTRY]: { auth: "dXNlcjpwYXNz" } } });
