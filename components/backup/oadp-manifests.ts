import { type JsonObject, withoutEmpty } from "../input/json";
import { type Manifest, SECRET, toBase64 } from "../kubernetes/objects";
import { OPERATOR_GROUP, SUBSCRIPTION } from "../olm/subscription";
import { DEFAULT_LOCATION, type OadpSettings, type S3Settings } from "./settings";
import { APPLICATION } from "./velero";

export const PACKAGE = "redhat-oadp-operator";
export const APPLICATION_NAME = "hypershift";

const CREDENTIAL = { name: "hypershift-backup-credentials", key: "cloud" };

/** OADP works only in its own namespace. */
export function operatorGroupManifest(namespace: string): Manifest {
  return { ...OPERATOR_GROUP, metadata: { name: PACKAGE, namespace }, spec: { targetNamespaces: [namespace] } };
}

export function subscriptionManifest(namespace: string, oadp: OadpSettings): Manifest {
  return {
    ...SUBSCRIPTION,
    metadata: { name: PACKAGE, namespace },
    spec: withoutEmpty({ name: PACKAGE, ...oadp, installPlanApproval: "Automatic" }),
  };
}

export function credentialsFile(id: string, secret: string): string {
  return `[default]\naws_access_key_id=${id.trim()}\naws_secret_access_key=${secret.trim()}\n`;
}

/** `encoded` is the credentials file in base64, or an output of that. */
export function credentialsManifest(namespace: string, encoded: unknown): Manifest {
  const metadata = { name: CREDENTIAL.name, namespace };
  return { ...SECRET, metadata, type: "Opaque", data: { [CREDENTIAL.key]: encoded } };
}

function locationSpec({ bucket, prefix, region = "us-east-1", url, caCert }: S3Settings): JsonObject {
  return {
    provider: "aws",
    default: true,
    credential: CREDENTIAL,
    objectStorage: { bucket, prefix, ...(caCert && { caCert: toBase64(caCert) }) },
    config: { region, profile: "default", ...(url && { s3Url: url, s3ForcePathStyle: "true" }) },
  };
}

/** After "Sample DPA Configurations" in HyperShift's guide to OADP 1.5. */
export function applicationManifest(namespace: string, s3: S3Settings, plugins: readonly string[]): Manifest {
  return {
    ...APPLICATION,
    metadata: { name: APPLICATION_NAME, namespace },
    spec: {
      // A control plane has no image streams.
      backupImages: false,
      backupLocations: [{ name: DEFAULT_LOCATION, velero: locationSpec(s3) }],
      configuration: {
        // The node agent moves the volumes' data to the bucket.
        nodeAgent: { enable: true, uploaderType: "kopia" },
        velero: { defaultPlugins: ["openshift", "aws", "csi", "hypershift", ...plugins], resourceTimeout: "2h" },
      },
    },
  };
}
