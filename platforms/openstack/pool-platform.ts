import type { z } from "zod";
import { uuid } from "../../components/input/fields";
import { type JsonObject, withoutEmpty } from "../../components/input/json";
import { isLate } from "../../components/input/outputs";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { parseSettings } from "../../components/run/component";
import { parseInput, type WithInputs } from "../../components/run/late-input";
import { afterDeclarations } from "../../components/run/values";
import { openstackPoolConcerns } from "./concerns";
import { imageOf } from "./image-users";
import type { OpenStackCloud } from "./openstack-cloud";
import type { GlanceImage, RhcosImage } from "./rhcos-image";
import { machineSchema, OPENSTACK_POOL_LIMITS } from "./settings";
import { type LiveOpenStackPool, OPENSTACK_NEWER_FIELDS } from "./spec";
import { OPENSTACK_POOL_KEYS, type PoolValues } from "./spec-keys";

type MachineArgs = Readonly<z.input<typeof machineSchema>>;

type PortArgs = WithInputs<NonNullable<MachineArgs["additionalPorts"]>[number], "networkID">;

/** What the schema sees in place of a network's id that is an output. */
const ANY_UUID = "00000000-0000-0000-0000-000000000000";

export interface OpenStackPoolArgs extends Omit<MachineArgs, "additionalPorts"> {
  /**
   * More network ports for each node.
   * @default none
   */
  readonly additionalPorts?: PortArgs[];
  /** The cloud and project. */
  readonly cloud: OpenStackCloud;
  /**
   * An image that this stack uploads.
   * @default `imageName`, or else the one that the operator uploads
   */
  readonly image?: RhcosImage;
}

/** The `platform` of a NodePool on OpenStack. */
export function openstackPool({ cloud, image, ...args }: OpenStackPoolArgs): PoolPlatform {
  const machine = parseMachine(cloud, args);
  const { flavor, imageName, availabilityZone } = machine;
  // Which upload of an image a pool uses depends on the live pool, and `check` learns of that only after `spec` is
  // read. So the name is a promise. Pools that share this object share the name, so a new pool follows the others.
  const uploads: Promise<string>[] = [];
  const uploadName =
    image &&
    afterDeclarations().then(
      async () => (await Promise.all(uploads)).find((name) => name !== image.imageName) ?? image.imageName,
    );
  const { platform } = OPENSTACK_POOL_KEYS.write(machine, { imageName: uploadName ?? imageName });
  return {
    spec: withoutEmpty({ type: "OpenStack", ...(platform as JsonObject) }),
    newerFields: OPENSTACK_NEWER_FIELDS,
    limits: OPENSTACK_POOL_LIMITS,
    rules: OPENSTACK_POOL_KEYS.rules,
    uses: image?.ready,
    concerns: (settings) => openstackPoolConcerns(settings, availabilityZone),
    check(key, existing, pool) {
      if (image) uploads.push(image.addPool(key, pool));
      if (pool.claim.retains) warnOfLeftImage(cloud, uploadName ?? imageName, key, existing);
      checkFlavor(cloud, flavor, key, existing);
      if (imageName && !image) checkImage(cloud, imageName, key, existing);
    },
  };
}

function parseMachine({ scope }: OpenStackCloud, args: Omit<OpenStackPoolArgs, "cloud">): PoolValues {
  const given = Array.isArray(args.additionalPorts) ? args.additionalPorts : undefined;
  const plainPorts = given?.map((port) => (isLate(port?.networkID) ? { ...port, networkID: ANY_UUID } : port));
  const machine = parseSettings(
    machineSchema,
    { ...args, ...(given && { additionalPorts: plainPorts }) },
    "openstackPool",
  );
  const additionalPorts = machine.additionalPorts?.map((port, index) => ({
    ...port,
    networkID: parseInput(
      scope,
      uuid,
      given?.[index]?.networkID ?? "",
      `openstackPool.additionalPorts.${index}.networkID`,
    ),
  }));
  return { ...machine, additionalPorts };
}

type Existing = Promise<LiveOpenStackPool | undefined>;

/** A retired flavor or image that the live pool already uses is only a warning, so that it blocks no other change. */
async function severity(existing: Existing, field: "flavor" | "imageName", value: string): Promise<"warn" | "error"> {
  return (await existing)?.spec?.platform?.openstack?.[field] === value ? "warn" : "error";
}

function checkFlavor(cloud: OpenStackCloud, flavor: string, key: string, existing: Existing): void {
  void cloud.inspect(cloud.key, "its flavors", async (api, report) => {
    const names = (await api.list<{ name: string }>("compute", "flavors")).map(({ name }) => name);
    const { length } = names.filter((name) => name === flavor);
    if (length === 1) return;
    const choices = [...new Set(names)].filter((name) => name !== flavor).slice(0, 20);
    report[await severity(existing, "flavor", flavor)](
      `${key}.flavor`,
      `the cloud has ${length || "no"} flavors named "${flavor}". Choose one such as ${choices.join(", ")}.`,
    );
  });
}

/**
 * Warns that a retained cluster's old image stays in Glance. The state has `retainOnDelete` for that image, and a run
 * that no longer declares the image cannot change that.
 */
function warnOfLeftImage(
  cloud: OpenStackCloud,
  wanted: Promise<string> | string | undefined,
  key: string,
  existing: Existing,
): void {
  void cloud.inspect(cloud.key, "its images", async (api, report) => {
    const name = imageOf(await existing);
    if (!name || name === (await wanted)) return;
    const [left] = await api.list<GlanceImage>("image", "images", { name });
    if (!left?.tags?.includes(cloud.mark("image"))) return;
    report.warn(
      key,
      `its cluster is retained, so its old image stays. Once no pool uses it, run \`openstack image delete ${name}\`.`,
    );
  });
}

function checkImage(cloud: OpenStackCloud, name: string, key: string, existing: Existing): void {
  void cloud.inspect(cloud.key, "its images", async (api, report) => {
    const images = await api.list<GlanceImage>("image", "images", { name });
    const [only] = images;
    if (only?.tags?.includes(cloud.mark("image"))) {
      report.error(
        `${key}.imageName`,
        `this stack uploaded "${name}", and deletes it once no \`image\` asks for it. Use \`image\`.`,
      );
    } else if (images.length !== 1 || only?.status !== "active") {
      const found =
        images.length === 1
          ? `the image "${name}" is ${only?.status}`
          : `Glance has ${images.length || "no"} images named "${name}"`;
      report[await severity(existing, "imageName", name)](
        `${key}.imageName`,
        `${found}. Name exactly one active image.`,
      );
    }
  });
}
