import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { managersOf } from "../../components/changes/compare";
import { warning } from "../../components/input/concerns";
import { isLate } from "../../components/input/outputs";
import type { Path } from "../../components/input/paths";
import { section, type Section } from "../../components/input/schema";
import { isPulumi } from "../../components/management/marks";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { poolShape } from "../../components/node-pool/settings";
import { parseSettings } from "../../components/run/component";
import { failure } from "../../components/run/failure";
import { parseInput, plainOr, type WithInputs } from "../../components/run/late-input";
import type { Report } from "../../components/run/scope";
import type { AzureIdentity } from "./azure-identity";
import type { AzureNetwork } from "./azure-network";
import { azurePoolConcerns } from "./concerns";
import type { OperatorOrigin } from "./floors";
import { idField, parseId, sameId } from "./ids";
import { describeLink, linksOfPool } from "./linked-roles";
import { AZURE_POOL_LIMITS, type MachineSettings, machineShape, validateMachine } from "./machine-settings";
import { vnetIdOfSubnet } from "./network-settings";
import { AZURE_NEWER_FIELDS, type AzurePoolSpec, type LiveAzurePool } from "./spec";
import { AZURE_POOL_KEYS, machineSpec } from "./spec-keys";

const poolSchema: Section<typeof machineShape & Pick<typeof poolShape, "arch">> = section(
  { ...machineShape, arch: poolShape.arch },
  validateMachine,
);

/** Used until `forPool` gives the pool's `arch`. Until then, a size or an image of either architecture may fit. */
const anyArchSchema = section({ ...machineShape, arch: poolShape.arch });

export interface AzurePoolArgs extends WithInputs<Readonly<z.input<typeof poolSchema>>, "subnetID"> {
  /** The cluster's network. */
  readonly network: AzureNetwork;
  /**
   * The cluster's identities. They get a role on an image or an encryption set that lies outside the cluster's groups.
   * @default none: you grant those roles
   */
  readonly identity?: AzureIdentity;
  /**
   * The operator that this program installs, as for `azureCluster`.
   * @default none
   */
  readonly operator?: OperatorOrigin;
}

/** The `platform` of a NodePool on Azure. Its `arch` is that of the pool unless set. */
export function azurePool({ network, identity, operator, ...given }: AzurePoolArgs): PoolPlatform {
  const args = { ...given, subnetID: given.subnetID && plainOr(given.subnetID, undefined) };
  const settings = parseSettings(args.arch ? poolSchema : anyArchSchema, args, "azurePool");
  const { cloud, layout, management } = network;
  const subnet =
    given.subnetID && isLate(given.subnetID)
      ? lateSubnet(network, given.subnetID)
      : (settings.subnetID ?? layout.subnet.id);
  return {
    spec: machineSpec(settings, subnet),
    forPool({ arch }) {
      const told = parseSettings(poolSchema, { ...args, arch: args.arch ?? arch }, "azurePool");
      return told.arch === settings.arch ? {} : { spec: machineSpec(told, subnet) };
    },
    newerFields: AZURE_NEWER_FIELDS,
    limits: AZURE_POOL_LIMITS,
    rules: AZURE_POOL_KEYS.rules,
    uses: identity?.linkedRoles.forPool(settings),
    concerns: (pool) => [
      ...azurePoolConcerns(pool, operator),
      ...(identity ? [] : linksOfPool(network, settings)).map((link) =>
        warning("", `${describeLink(link)}. Grant it, or give azurePool the cluster's \`identity\`.`),
      ),
    ],
    check(key, existing) {
      void management.check(key, "its image", async (report) =>
        checkImageChange(settings, await existing, key, report),
      );
      const { subnetID } = settings;
      if (!subnetID || sameId(subnetID, layout.subnet.id)) return;
      void cloud.inspect(key, "its subnet", async (report) => {
        const problem = outsideVnet(network, subnetID);
        if (problem) report.error(`${key}.subnetID`, problem);
        else if (!(await existing) && !(await cloud.find(parseId("network:Subnet", subnetID))))
          report.error(`${key}.subnetID`, `${subnetID} does not exist. Create it, or correct this key.`);
      });
    },
  };
}

/** Checks a change of image. The operator writes the release's image into a pool that names none, and it stays. */
function checkImageChange(
  settings: MachineSettings,
  pool: LiveAzurePool | undefined,
  key: string,
  report: Report,
): void {
  const { sku, imageGeneration: generation = "Gen2" } = pool?.spec?.platform?.azure?.image?.azureMarketplace ?? {};
  if (!pool || settings.marketplace || !sku) return;
  if (managersOf(pool, "platform.azure.image.azureMarketplace.sku" satisfies Path<AzurePoolSpec>).every(isPulumi)) {
    if (!settings.imageID)
      report.warn(`${key}.marketplace`, "without it the pool takes the release's image, which may replace its nodes.");
  } else if (settings.imageID || (settings.imageGeneration ?? "Gen2") !== generation) {
    report.error(
      `${key}.${settings.imageID ? "imageID" : "imageGeneration"}`,
      "cannot change, since the operator has written its choice of image into this pool. Add a new pool and then remove this one.",
    );
  }
}

function outsideVnet({ layout: { vnet } }: AzureNetwork, subnetID: string): string | undefined {
  return sameId(vnetIdOfSubnet(subnetID), vnet.id)
    ? undefined
    : `is not in the cluster's VNet ${vnet.id}. Name one that is.`;
}

/** A subnet whose id is another resource's output must exist, so only its VNet is checked. */
function lateSubnet(network: AzureNetwork, input: pulumi.Input<string>): pulumi.Output<string> {
  const key = "azurePool.subnetID";
  return pulumi.output(parseInput(network.management, idField("network:Subnet"), input, key)).apply((subnetID) => {
    const problem = outsideVnet(network, subnetID);
    if (problem) throw failure(`${key}: ${problem}`);
    return subnetID;
  });
}
