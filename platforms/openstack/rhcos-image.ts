import { rm } from "node:fs/promises";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { ClusterClaim } from "../../components/hosted-cluster/claim";
import { messageOf } from "../../components/input/invalid";
import type { Management } from "../../components/management/management";
import type { DeclaredPool } from "../../components/node-pool/platform";
import { CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../../components/run/component";
import { failure } from "../../components/run/failure";
import { appliesChanges } from "../../components/run/operation";
import type { Report } from "../../components/run/scope";
import { resolveInputs } from "../../components/run/values";
import type { OpenStackApi } from "./api";
import { fetchImage, type ImageSource } from "./image-file";
import { imageOf, isUsedElsewhere } from "./image-users";
import type { OpenStackCloud } from "./openstack-cloud";
import { sdk } from "./sdk";
import { imageSchema } from "./settings";

export interface RhcosImageArgs extends Readonly<z.input<typeof imageSchema>>, ComponentArgs {
  /** The cloud and project. */
  readonly cloud: OpenStackCloud;
}

export interface GlanceImage {
  readonly id: string;
  readonly status: string;
  readonly tags?: readonly string[];
}

// Relative to the project, so that the provider's input is the same in every checkout.
const STAGING_FOLDER = "node_modules/.cache/pulumi-hypershift";

const UNFINISHED = ["queued", "saving", "uploading", "importing", "killed"];

/** What Glance has under the image's name. */
interface Uploads {
  readonly whole?: GlanceImage;
  /** What uploads that were cut short left behind. */
  readonly unfinished: readonly GlanceImage[];
  readonly api: OpenStackApi;
}

/** An RHCOS image in Glance. Its checksum identifies it, so only an `up` that must upload it opens the source. */
export class RhcosImage extends CheckedComponent {
  /** Its name in Glance. */
  readonly imageName: string;
  readonly ready: Ready;
  private readonly cloud: OpenStackCloud;
  private readonly key: string;
  /** The end of the image's name. It comes from the checksum, so it is the same whichever stack uploads the image. */
  private readonly suffix: string;
  private readonly stagedFile: string;
  private readonly tag: string;
  private readonly users: { readonly claim: ClusterClaim; readonly imageName: Promise<string> }[] = [];
  /** The result of `isUsedElsewhere`, for each management cluster that has a pool with this image. */
  private readonly usedElsewhere = new Map<Management, Promise<boolean | undefined>>();
  /** Whether Pulumi was told to leave the image in Glance. Unset until the image is registered. */
  private isKept?: boolean;

  constructor(
    name: string,
    { cloud, configKey = name, ...args }: RhcosImageArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const source = parseSettings(imageSchema, args, configKey);
    super("RhcosImage", name, cloud.scope, opts);
    this.cloud = cloud;
    this.key = configKey;
    this.suffix = `-${source.sha256.slice(0, 12)}`;
    this.imageName = `rhcos-${cloud.scope.owner}${this.suffix}`;
    this.stagedFile = `${STAGING_FOLDER}/${this.imageName}.qcow2`;
    this.tag = cloud.mark("image");
    const uploads = cloud.inspect(configKey, "the image", (api, report) => this.findOrStage(api, source, report));
    this.ready = cloud.scope.checked().then(async () => [await this.upload(name, await uploads)]);
    cloud.guard(this.ready);
    this.registerOutputs();
  }

  /**
   * `openstackPool` calls this, and gets the name for the pool's spec. A pool that runs on another stack's upload of the
   * same checksum stays on it, since a new name would replace its nodes.
   */
  addPool(key: string, { ref, claim }: DeclaredPool): Promise<string> {
    const { management } = claim;
    const liveName = management.inspect(key, "its image", async (live, report) => {
      if (claim.retains && this.isKept === false)
        report.error(key, `is retained, but ${this.key} was declared before an \`await\`. Declare the two together.`);
      const name = imageOf(await live.find(ref));
      return name !== this.imageName && name?.startsWith("rhcos-") && name.endsWith(this.suffix) ? name : undefined;
    });
    const isGone = this.cloud.inspect(key, "its image", async (api) => {
      const name = await liveName;
      return name !== undefined && (await api.list("image", "images", { name })).length === 0;
    });
    const imageName = Promise.all([liveName, isGone]).then(([name, gone]) => (name && !gone ? name : this.imageName));
    this.users.push({ claim, imageName });
    if (!this.usedElsewhere.has(management)) {
      const found = management.inspect(this.key, "who else uses the image", async (live) =>
        isUsedElsewhere(
          live,
          this.imageName,
          await management.writer,
          this.users.map((user) => user.claim),
        ),
      );
      this.usedElsewhere.set(management, found);
    }
    return imageName;
  }

  /** Finds the image in Glance. If it is missing, `up` fetches the file during the checks, before anything is made. */
  private async findOrStage(api: OpenStackApi, source: ImageSource, report: Report): Promise<Uploads | undefined> {
    const images = await api.list<GlanceImage>("image", "images", { name: this.imageName });
    if (images.some(({ tags }) => !tags?.includes(this.tag))) {
      report.error(
        this.key,
        `Glance has an image named ${this.imageName} that this stack did not make. Rename or delete it.`,
      );
      return undefined;
    }
    const whole = images.find(({ status }) => !UNFINISHED.includes(status));
    if (whole || !appliesChanges()) return { whole, unfinished: [], api };
    try {
      void pulumi.log.info(`Getting the image ${source.sha256.slice(0, 12)}`, undefined, undefined, true);
      await fetchImage(source, this.stagedFile);
    } catch (error) {
      report.error(
        this.key,
        `cannot be uploaded: ${messageOf(error)}. Correct its ${source.url ? "url" : "file"} or its sha256.`,
      );
    }
    return { unfinished: images, api };
  }

  /** Whether the image must stay in Glance. Clusters may share it, so it cannot be `deletedWith` one claim. */
  private async outlivesStack(): Promise<boolean> {
    const retained = this.users.filter(({ claim }) => claim.retains).map(({ imageName }) => imageName);
    const [names, elsewhere] = await Promise.all([Promise.all(retained), Promise.all(this.usedElsewhere.values())]);
    return names.includes(this.imageName) || elsewhere.includes(true);
  }

  private async upload(name: string, uploads: Uploads | undefined): Promise<pulumi.Resource> {
    for (const { id } of uploads?.unfinished ?? []) {
      await uploads?.api.delete("image", `images/${id}`).catch((error: unknown) => {
        throw failure(`${this.key}: could not delete the unfinished image ${id}: ${messageOf(error)}. Delete it.`);
      });
    }
    this.isKept = await this.outlivesStack();
    const { Image } = sdk.image();
    const image = new Image(
      name,
      {
        name: this.imageName,
        containerFormat: "bare",
        diskFormat: "qcow2",
        visibility: "private",
        tags: [this.tag],
        localFilePath: this.stagedFile,
        // Left out, it would be a path in the deployer's home folder.
        imageCachePath: STAGING_FOLDER,
      },
      // `import` does nothing for an image that is in the state, and recovers one that a killed run made.
      {
        parent: this,
        provider: this.cloud.provider,
        import: uploads?.whole?.id,
        retainOnDelete: this.isKept || undefined,
        ignoreChanges: ["localFilePath", "imageCachePath"],
        customTimeouts: { create: "3h" },
      },
    );
    await resolveInputs(image.id);
    if (!pulumi.runtime.isDryRun()) await rm(this.stagedFile, { force: true });
    if (uploads && !uploads.whole) {
      await this.cloud.confirmMade(
        image,
        "image",
        (id) => `images/${id}`,
        `${this.key}: the image ${this.imageName} was deleted outside Pulumi, so no new node can start. ` +
          "Run `pulumi up --refresh`, which uploads it again.",
      );
    }
    return image;
  }
}
