import * as pulumi from "@pulumi/pulumi";
import { isPlainObject } from "../input/json";
import { keepValuesOutOfDebugLog } from "../run/debug-log";
import { PENDING } from "../run/pending";
import { settled } from "../run/values";
import { type Manifest, type Metadata, type ObjectRef, refOf } from "./objects";

// On loading, so that it also covers what a program declares before its first component.
keepValuesOutOfDebugLog();

/** Only an output can be secret, and whether it is comes out too late for a resource's options. */
function mayHoldSecret(value: unknown): boolean {
  if (pulumi.Output.isInstance(value)) return true;
  return (Array.isArray(value) || isPlainObject(value)) && Object.values(value).some(mayHoldSecret);
}

/** Any Kubernetes object, under the type token that the SDK's own class has, without loading those classes. */
export class KubernetesObject extends pulumi.CustomResource {
  declare readonly metadata: pulumi.Output<Metadata>;
  readonly ref: ObjectRef;

  constructor(name: string, manifest: Manifest, opts: pulumi.CustomResourceOptions) {
    const { apiVersion, kind } = manifest;
    const isSecret = kind === "Secret";
    const hidden = ["data", "stringData"].filter((key) => isSecret && manifest[key] !== undefined);
    // `kubectl apply` copies the whole object into an annotation, which Pulumi reads back into the state.
    const hidesMetadata =
      isSecret || opts.additionalSecretOutputs?.includes("spec") || mayHoldSecret({ ...manifest, metadata: undefined });
    const additionalSecretOutputs = [
      ...(isSecret ? ["data", "stringData"] : []),
      ...(hidesMetadata ? ["metadata"] : []),
    ];
    super(
      `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`,
      name,
      { ...manifest, ...Object.fromEntries(hidden.map((key) => [key, pulumi.secret(manifest[key])])) },
      pulumi.mergeOptions(opts, { additionalSecretOutputs }),
    );
    this.ref = refOf(manifest);
  }

  /** The object's metadata as Pulumi last wrote it, or nothing if it has not been created. */
  async written(): Promise<Metadata | undefined> {
    const metadata = await settled(this.metadata);
    return metadata !== PENDING && metadata?.uid && metadata.uid !== PENDING ? metadata : undefined;
  }
}
