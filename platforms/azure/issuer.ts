import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../../components/input/digest";
import { valueAt } from "../../components/input/json";
import { UNREADABLE_SECRET } from "../../components/input/schema";
import { download } from "../../components/run/dispatcher";
import { failure } from "../../components/run/failure";
import { HttpError } from "../../components/run/http";
import { UNKNOWN } from "../../components/run/unknown";
import { resolveInputs } from "../../components/run/values";
import type { AzureNetwork } from "./azure-network";
import type { AzureResources } from "./azure-resources";
import type { ArmRefOf } from "./ids";
import { DISCOVERY_PATH, discoveryDocument, KEYS_PATH, keysDocument } from "./oidc";
import { sdk } from "./sdk";
import { CLOUDS } from "./settings";

const FETCH_LIMIT_MS = 30_000;

/** An imported blob has no `source`, and Azure fills in these other inputs. */
const DIFFERS_AFTER_IMPORT = ["source", "accessTier", "contentMd5", "metadata"];

/** The issuer's storage account. Its name must be unique in all of Azure, and the same on every run. */
export function issuerAccount(
  { cloud, layout, settings }: AzureNetwork,
  chosen?: string,
): ArmRefOf<"storage:StorageAccount"> {
  const derived = `oidc${sha256(`${layout.group.id.toLowerCase()} ${settings.infraID}`).slice(0, 20)}`;
  return cloud.place("storage:StorageAccount", { ...layout.group.names, accountName: chosen ?? derived });
}

/** Publishes the two documents by which Entra verifies the cluster's tokens, and gives the issuer's URL. */
export function declareIssuer(
  network: AzureNetwork,
  resources: AzureResources,
  account: ArmRefOf<"storage:StorageAccount">,
  signingKey: pulumi.Output<string>,
): string {
  const { cloud } = network;
  const { accountName } = account.names;
  const url = `https://${accountName}.blob.${CLOUDS[cloud.cloudName].storage}/${accountName}`;
  const storage = resources.make(
    "issuer-account",
    account,
    { after: [network.groupOf(account.id)] },
    ({ name, names, tags, opts }) => {
      // Entra reads the documents without signing in, and the provider uploads them with the account's key.
      const access = {
        allowBlobPublicAccess: true,
        allowSharedKeyAccess: true,
        enableHttpsTrafficOnly: true,
        minimumTlsVersion: "TLS1_2",
      };
      const args = {
        ...names,
        ...access,
        location: network.settings.location,
        tags,
        kind: "StorageV2",
        sku: { name: "Standard_LRS" },
      };
      return new (sdk.storage().StorageAccount)(name, args, opts);
    },
  );
  const place = cloud.place("storage:BlobContainer", { ...account.names, containerName: accountName });
  const container = resources.make(
    "issuer-container",
    place,
    { after: [storage], isOurs: () => true },
    ({ name, names, opts }) => new (sdk.storage().BlobContainer)(name, { ...names, publicAccess: "Blob" }, opts),
  );
  const publish = publisher(network, resources, account, place, container);
  const keys = signingKey.apply((pem) => (pem === UNKNOWN || pem === UNREADABLE_SECRET ? UNKNOWN : keysDocument(pem)));
  publish("issuer-discovery", DISCOVERY_PATH, discoveryDocument(url));
  publish("issuer-keys", KEYS_PATH, pulumi.unsecret(keys));
  return url;
}

/** Returns the function that uploads a document. Each is written once, and is deleted only with its container. */
function publisher(
  { cloud, key }: AzureNetwork,
  resources: AzureResources,
  account: ArmRefOf<"storage:StorageAccount">,
  place: ArmRefOf<"storage:BlobContainer">,
  container: Promise<pulumi.Resource>,
): (role: string, blobName: string, text: pulumi.Input<string>) => void {
  // The provider has no lookup for blobs, so each blob is fetched from its public URL.
  const endpoint = cloud.inspect(key, "its issuer", async () =>
    valueAt(await cloud.find(account), "primaryEndpoints.blob"),
  );

  return (role, blobName, text) => {
    const { id, names } = cloud.place("storage:Blob", { ...place.names, blobName });
    void resources.add(async () => {
      const base = await endpoint;
      const look = (): Promise<Published> => published(`${String(base)}${names.containerName}/${blobName}`);
      const before = base ? await look() : {};
      const leftBehind = (await resources.isInState) ? undefined : before.text;
      // A lost signing key makes `text` reject. It is awaited here, since the SDK puts a prefix on an input's error.
      const wanted = await resolveInputs(text);
      if (leftBehind && ![leftBehind, UNKNOWN].includes(wanted)) {
        throw failure(
          `${key}.identity.signingKey: an earlier run has published another key. Restore that key, or remove the cluster from the stack for one run.`,
        );
      }
      const source = pulumi.output(text).apply((known) => new pulumi.asset.StringAsset(known));
      const opts = pulumi.mergeOptions(resources.options(), {
        dependsOn: await container,
        import: leftBehind ? id : undefined,
        ignoreChanges: leftBehind || (await resources.inUse) ? DIFFERS_AFTER_IMPORT : undefined,
        // The provider imports a blob under its plain name, but escapes the slashes in the id of a blob that it made.
        // So an import may replace a blob with the same blob, and deleting the "old" one would remove the document.
        retainOnDelete: true,
      });
      const args = { ...names, source, contentType: "application/json" };
      const resource = new (sdk.storage().Blob)(resources.nameOf(role), args, opts);
      if (before.isMissing && (await resources.inUse))
        resources.expectCreated({ id, resource, isMissing: async () => Boolean((await look()).isMissing) });
      return resource;
    });
  };
}

interface Published {
  readonly text?: string;
  readonly isMissing?: boolean;
}

/** Fetches a blob. On any failure but a 404, the provider is left to find out whether the blob exists. */
function published(url: string): Promise<Published> {
  return download(url, { signal: AbortSignal.timeout(FETCH_LIMIT_MS) })
    .then(async (response) => ({ text: await response.text() }))
    .catch((error: unknown) => (error instanceof HttpError ? { isMissing: error.status === 404 } : {}));
}
