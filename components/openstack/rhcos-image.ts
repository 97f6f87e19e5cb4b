import { rm } from "node:fs/promises";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { messageOf } from "../input/invalid";
import { CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import type { Report } from "../run/scope";
import { settled } from "../run/values";
import type { OpenStackApi } from "./api";
import { fetchImage, type ImageSource } from "./image-file";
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

/** An RHCOS image in Glance. Its checksum identifies it, so only an `up` that must upload it opens the source. */
export class RhcosImage extends CheckedComponent {
  /** Its name in Glance. */
  readonly imageName: string;
  readonly ready: Ready;
  private readonly stagedFile: string;
  private readonly tag: string;

  constructor(
    name: string,
    { cloud, configKey = name, ...args }: RhcosImageArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const source = parseSettings(imageSchema, args, configKey);
    super("RhcosImage", name, cloud.scope, opts);
    this.imageName = `rhcos-${cloud.scope.owner}-${source.sha256.slice(0, 12)}`;
    this.stagedFile = `${STAGING_FOLDER}/${this.imageName}.qcow2`;
    this.tag = cloud.mark("image");
    const uploaded = cloud.inspect(configKey, "the image", (api, report) =>
      this.findOrStage(api, source, configKey, report),
    );
    this.ready = cloud.scope.checked().then(async () => [await this.upload(name, cloud, await uploaded)]);
    cloud.guard(this.ready);
    this.registerOutputs();
  }

  /** Gives the id of the image if it is in Glance. Otherwise `up` gets the file ready, while nothing has been made yet. */
  private async findOrStage(
    api: OpenStackApi,
    source: ImageSource,
    key: string,
    report: Report,
  ): Promise<string | undefined> {
    const images = await api.list<GlanceImage>("image", "images", { name: this.imageName });
    if (images.some(({ tags }) => !tags?.includes(this.tag))) {
      report.error(
        key,
        `Glance has an image named ${this.imageName} that this stack did not make. Rename or delete it.`,
      );
      return undefined;
    }
    const whole = images.find(({ status }) => !UNFINISHED.includes(status));
    if (whole || pulumi.runtime.isDryRun()) return whole?.id;
    try {
      void pulumi.log.info(`Getting the image ${source.sha256.slice(0, 12)}`, undefined, undefined, true);
      await fetchImage(source, this.stagedFile);
    } catch (error) {
      report.error(
        key,
        `cannot be uploaded: ${messageOf(error)}. Correct its ${source.url ? "url" : "file"} or its sha256.`,
      );
      return undefined;
    }
    // What an upload that was cut short left behind.
    await Promise.all(images.map(({ id }) => api.delete("image", `images/${id}`)));
    return undefined;
  }

  private async upload(
    name: string,
    { provider }: OpenStackCloud,
    existingId: string | undefined,
  ): Promise<pulumi.Resource> {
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
      // `import` does nothing for an image that is in state, and recovers one whose run was killed.
      {
        parent: this,
        provider,
        import: existingId,
        ignoreChanges: ["localFilePath", "imageCachePath"],
        customTimeouts: { create: "3h" },
      },
    );
    await settled(image.id);
    if (!pulumi.runtime.isDryRun()) await rm(this.stagedFile, { force: true });
    return image;
  }
}
