import * as pulumi from "@pulumi/pulumi";
import { PENDING } from "../run/pending";
import { settled } from "../run/values";
import { type Manifest, type Metadata, type ObjectRef, refOf } from "./objects";

/** Any Kubernetes object, under the type token that the SDK's own class has, without loading those classes. */
export class KubernetesObject extends pulumi.CustomResource {
  declare readonly metadata: pulumi.Output<Metadata>;
  readonly ref: ObjectRef;

  constructor(name: string, manifest: Manifest, opts: pulumi.CustomResourceOptions) {
    const { apiVersion, kind } = manifest;
    const isSecret = kind === "Secret";
    const hidden = ["data", "stringData"].filter((key) => isSecret && manifest[key] !== undefined);
    super(
      `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`,
      name,
      { ...manifest, ...Object.fromEntries(hidden.map((key) => [key, pulumi.secret(manifest[key])])) },
      pulumi.mergeOptions(opts, { additionalSecretOutputs: isSecret ? ["data", "stringData"] : [] }),
    );
    this.ref = refOf(manifest);
  }

  /** The object's metadata as Pulumi last wrote it, or nothing if it has not been created. */
  async written(): Promise<Metadata | undefined> {
    const metadata = await settled(this.metadata);
    return metadata !== PENDING && metadata?.uid && metadata.uid !== PENDING ? metadata : undefined;
  }
}
