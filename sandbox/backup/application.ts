import { type KubeObject, secretText } from "../common/kubernetes";

// After internal/controller/validator.go and bsl.go in openshift/oadp-operator, on the branch oadp-1.5.

interface LocationSpec {
  readonly provider?: string;
  readonly default?: boolean;
  readonly credential?: { readonly name: string; readonly key: string };
  readonly objectStorage?: { readonly bucket?: string; readonly prefix?: string };
  readonly config?: Record<string, string>;
}

export type Application = KubeObject<{
  backupImages?: boolean;
  backupLocations?: { name?: string; velero?: LocationSpec }[];
  configuration?: { velero?: { defaultPlugins?: string[] }; restic?: object };
}>;

function awsRefusal({ objectStorage, config = {} }: LocationSpec): string | undefined {
  if (!objectStorage) return "object storage configuration for AWS backupstoragelocation cannot be nil";
  if (!objectStorage.bucket) return "bucket name for AWS backupstoragelocation cannot be empty";
  if (!config.region)
    return "region for AWS backupstoragelocation not automatically discoverable. Please set the region in the backupstoragelocation config";
  // This one is the sandbox's own. Velero is real, and would go where the location says.
  const isLocal = URL.canParse(config.s3Url ?? "") && new URL(config.s3Url ?? "").hostname === "127.0.0.1";
  return isLocal ? undefined : "the sandbox reaches no S3 service but one on 127.0.0.1";
}

function locationRefusal(
  { spec }: Application,
  { name, velero }: { name?: string; velero?: LocationSpec },
  secrets: readonly KubeObject[],
): string | undefined {
  if (!velero) return "BackupLocation must have velero or bucket configuration";
  if (velero.objectStorage && !velero.objectStorage.prefix && spec?.backupImages !== false)
    return "BackupLocation must have velero prefix when backupImages is not set to false";
  const { name: secretName, key } = velero.credential ?? { name: "cloud-credentials", key: "cloud" };
  const secret = secrets.find(({ metadata }) => metadata.name === secretName);
  if (!secret) return `Secret "${secretName}" not found`;
  if (!secretText(secret, key)) return `secret name ${secretName} is missing data for key ${key}`;
  if (!velero.default && name === "default") return "Storage location named 'default' must be set as default";
  if (!velero.provider) return "no provider specified for one of the backupstoragelocations configured";
  return /^(velero\.io\/)?aws$/.test(velero.provider) ? awsRefusal(velero) : "invalid provider";
}

/** Why OADP does not reconcile an application. `all` are those of its namespace, and so are `secrets`. */
export function refusalOf(
  application: Application,
  all: readonly Application[],
  secrets: readonly KubeObject[],
): string | undefined {
  const { configuration, backupLocations = [] } = application.spec ?? {};
  if (all.length > 1) return "only one DPA CR can exist per OADP installation namespace";
  if (!configuration?.velero) return "DPA CR Velero configuration cannot be nil";
  if (backupLocations.length === 0)
    return "no backupstoragelocations configured, ensure a backupstoragelocation has been configured or use the noDefaultBackupLocation flag";
  const ofLocation = backupLocations.map((location) => locationRefusal(application, location, secrets)).find(Boolean);
  if (ofLocation) return ofLocation;
  const { length: defaults } = backupLocations.filter(({ velero }) => velero?.default);
  if (defaults > 1) return "Only one Storage Location be set as default";
  if (defaults === 0)
    return "no default backupstoragelocations configured, ensure that one backupstoragelocation has been configured as the default location";
  return (
    configuration.restic && "Delete restic object from spec.configuration, use spec.configuration.nodeAgent instead"
  );
}
