import type { z } from "zod";
import { integer, matching, oneOf } from "../../components/input/fields";
import { minorsBetween, type Release } from "../../components/input/release";
import { optional, required, type Validator, section, withDefault } from "../../components/input/schema";
import type { Architecture, PoolLimits } from "../../components/node-pool/settings";
import { idField } from "./ids";

export const AZURE_POOL_LIMITS: PoolLimits = {
  architectures: ["amd64", "arm64"],
  defaultUpgradeType: "Replace",
  autoScalesFromZero: true,
};

const FIRST_RELEASE_WITH_IMAGES = "4.20";

export const machineShape = {
  vmSize: optional(
    matching(
      /^(Standard_|Basic_)?[A-Z]+\d+(-\d+)?[abdilmptsCNP]*(_[A-Z]*\d+[A-Z]*)?(_v\d+)?$/,
      "a VM size that HyperShift accepts. Write one such as Standard_D4s_v5, in that letter case",
    ),
    "The size of the VMs. It is Standard_D4s_v5, or Standard_D4ps_v5 on arm64, unless set.",
  ),
  availabilityZone: optional(matching(/^[123]$/, "a zone. Write 1, 2 or 3"), "The zone of the VMs."),
  subnetID: optional(idField("network:Subnet"), "Another subnet of the cluster's VNet for these nodes."),
  marketplace: optional(
    section({
      publisher: required(
        matching(/^[a-z0-9][a-z0-9_-]{2,49}$/, "a publisher such as azureopenshift"),
        "Its publisher.",
      ),
      offer: required(matching(/^\S+$/, "an offer such as aro4"), "Its offer."),
      sku: required(matching(/^[a-z0-9_-]+$/, "a SKU such as 419-v2"), "Its SKU."),
      version: required(matching(/^(\d+\.\d+\.\d+|latest)$/, "a version such as 419.6.20250523"), "Its version."),
    }),
    "A Marketplace image to boot. From 4.20 on, the release names one.",
  ),
  imageGeneration: optional(
    oneOf(["Gen1", "Gen2"]),
    "The Marketplace image's Hyper-V generation. It is Gen2 unless set.",
  ),
  imageID: optional(
    matching(
      /^\/(subscriptions|CommunityGalleries|SharedGalleries)\/\S+$/i,
      "an image's id. Give its whole resource id",
    ),
    "An image of your own, in place of one from the Marketplace.",
  ),
  osDisk: withDefault(
    section({
      sizeGiB: withDefault(integer(16, 32767), 120, "Its size."),
      diskStorageAccountType: withDefault(
        oneOf(["Premium_LRS", "PremiumV2_LRS", "StandardSSD_LRS", "Standard_LRS"]),
        "Premium_LRS",
        "Its kind of storage.",
      ),
      persistence: optional(oneOf(["Persistent", "Ephemeral"]), "With `Ephemeral`, it is on the VM's own host."),
      encryptionSetID: optional(idField("compute:DiskEncryptionSet"), "A disk encryption set, for a key of your own."),
    }),
    {},
    "Each node's root disk.",
  ),
  encryptionAtHost: optional(
    oneOf(["Enabled", "Disabled"], { true: "Enabled", false: "Disabled" }),
    "It is Enabled unless set, which needs the subscription's feature Microsoft.Compute/EncryptionAtHost.",
  ),
  diagnostics: optional(
    section(
      {
        storageAccountType: required(
          oneOf(["Managed", "UserManaged", "Disabled"]),
          "Whose storage account holds them.",
        ),
        storageAccountURI: optional(
          matching(/^https:\/\/\S+$/, "a URL that starts with https://"),
          "With `UserManaged`: the account's URL.",
        ),
      },
      ({ storageAccountType, storageAccountURI }, validator) => {
        if (
          validator.valid("storageAccountType") &&
          (storageAccountType === "UserManaged") !== Boolean(storageAccountURI)
        )
          validator.refuse("storageAccountURI", "goes with `storageAccountType: UserManaged`. Set both or neither.");
      },
    ),
    "Boot diagnostics. They are off unless set.",
  ),
};

export type MachineSettings = z.output<z.ZodObject<typeof machineShape>> & { arch: Architecture };

export function validateMachine(settings: MachineSettings, validator: Validator): void {
  const { arch, vmSize, imageID, imageGeneration } = settings;
  for (const key of ["marketplace", "imageGeneration"] as const) {
    if (imageID && settings[key]) validator.refuse(key, "is set together with imageID. Keep one of the two.");
  }
  if (arch === "arm64" && imageGeneration === "Gen1")
    validator.refuse("imageGeneration", "arm64 has no Gen1 images. Use Gen2.");
  if (!vmSize || !validator.valid("vmSize", "arch")) return;
  // Among the letters after a size's CPU count, p stands for an Arm processor.
  const sizeArch = /\d[a-z]*p/.test(vmSize) ? "arm64" : "amd64";
  if (sizeArch !== arch)
    validator.refuse("vmSize", `${vmSize} is an ${sizeArch} size, and the pool is ${arch}. Change it, or \`arch\`.`);
}

/** What keeps these machines from running a release, with the key to correct. */
export function releaseProblems(
  { arch, marketplace, imageID }: MachineSettings,
  { version, architecture }: Release,
): [key: string, message: string][] {
  const problems: [string, string][] = [];
  if (version && minorsBetween(FIRST_RELEASE_WITH_IMAGES, version) < 0 && !marketplace && !imageID) {
    problems.push([
      "marketplace",
      `is required with ${version}: releases name their image only from ${FIRST_RELEASE_WITH_IMAGES} on. Set it, or imageID.`,
    ]);
  }
  if (architecture && architecture !== "multi" && architecture !== (arch === "arm64" ? "aarch64" : "x86_64"))
    problems.push(["arch", `${arch} cannot run a release for ${architecture}. Use a -multi release.`]);
  return problems;
}
