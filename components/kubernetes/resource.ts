import * as pulumi from "@pulumi/pulumi";
import { isPlainObject } from "../input/json";
import { keepValuesOutOfDebugLog } from "../run/debug-log";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";
import { type Manifest, type Metadata, type ObjectRef, refOf } from "./objects";

// This runs on import, so that it also covers the resources that a program declares before its first component.
keepValuesOutOfDebugLog();

function outputsIn(value: unknown): pulumi.Output<unknown>[] {
  if (pulumi.Output.isInstance(value)) return [value];
  return Array.isArray(value) || isPlainObject(value) ? Object.values(value).flatMap(outputsIn) : [];
}

/**
 * `kubectl apply` copies the whole object into an annotation, which Pulumi reads back into the state. So the metadata
 * of an object that holds a secret is secret too.
 */
function secretOutputsOf(manifest: Manifest, given: readonly string[] = []): string[] {
  if (manifest.kind === "Secret") return [...given, "data", "stringData", "metadata"];
  if (given.includes("spec")) return [...given, "metadata"];
  const outputs = outputsIn({ ...manifest, metadata: undefined });
  if (outputs.length === 0) return [...given];
  // Whether an output is secret is known only once it resolves, so `metadata` is listed now and removed if none is. The
  // SDK reads the list after all inputs resolve. If it ever read it sooner, the metadata would merely stay secret.
  const names = [...given, "metadata"];
  Promise.all(outputs.map((output) => pulumi.isSecret(output))).then(
    (areSecret) => areSecret.includes(true) || names.pop(),
    () => undefined,
  );
  return names;
}

/** The type that the class for this kind has in @pulumi/kubernetes. */
export function typeTokenOf({ apiVersion, kind }: Manifest): string {
  return `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`;
}

/** Any Kubernetes object, without loading its class. As a `patch` it owns only the fields that its manifest has. */
export class KubernetesObject extends pulumi.CustomResource {
  declare readonly metadata: pulumi.Output<Metadata>;
  readonly ref: ObjectRef;

  constructor(name: string, manifest: Manifest, opts: pulumi.CustomResourceOptions, form?: "patch") {
    const isSecret = manifest.kind === "Secret";
    const hidden = ["data", "stringData"].filter((key) => isSecret && manifest[key] !== undefined);
    super(
      typeTokenOf(manifest) + (form === "patch" ? "Patch" : ""),
      name,
      { ...manifest, ...Object.fromEntries(hidden.map((key) => [key, pulumi.secret(manifest[key])])) },
      { ...opts, additionalSecretOutputs: secretOutputsOf(manifest, opts.additionalSecretOutputs) },
    );
    this.ref = refOf(manifest);
  }

  /** The object's metadata as Pulumi last wrote it, or nothing if it has not been created. */
  async written(): Promise<Metadata | undefined> {
    const metadata = await resolveInputs(this.metadata);
    return metadata !== UNKNOWN && metadata?.uid && metadata.uid !== UNKNOWN ? metadata : undefined;
  }
}
