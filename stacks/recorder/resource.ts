import type { JsonObject } from "../../components/input/json";
import { Output, unwrap } from "./output";

// Resources as the SDK's resource.js has them, as far as a program can tell. Nothing is serialized or sent.

/** A secret among a resource's inputs. */
export class Secret {
  constructor(readonly value: unknown) {}
}

export interface Options {
  readonly parent?: Resource;
  readonly dependsOn?: unknown;
  readonly transformations?: readonly Transformation[];
}

interface Declaration {
  readonly props: JsonObject;
  readonly opts: Options;
}

type Transformation = (
  declared: Declaration & { resource: Resource; type: string; name: string },
) => Declaration | undefined;

/** What takes the engine's place. */
export interface Recorder {
  /** Is told of each resource. Its inputs are worked out only if they are asked for, or if something waits for it. */
  declared(type: string, inputs: () => Promise<JsonObject>): void;
  /** The outputs of a type of resource, other than those that repeat its inputs. */
  outputsOf(type: string): JsonObject | undefined;
  /** The id of every resource. */
  readonly id: string;
}

let recorder: Recorder;

export function useRecorder(given: Recorder): void {
  recorder = given;
}

export class Resource {
  // The product and the providers' classes read these members of the SDK's resources.
  __transformations: readonly Transformation[];
  readonly __parentResource?: Resource;
  readonly urn: Output;
  readonly #declared: Declaration;
  #registered?: Promise<JsonObject>;
  #isRegistered = false;

  constructor(type: string, name: string, isCustom: boolean, props: JsonObject = {}, opts: Options = {}) {
    this.__parentResource = opts.parent;
    const inherited = opts.parent?.__transformations ?? [];
    this.__transformations = opts.transformations ? [...opts.transformations, ...inherited] : inherited;
    this.#declared = this.__transformations.reduce<Declaration>(
      (declared, transform) =>
        transform({ props: declared.props, opts: declared.opts, resource: this, type, name }) ?? declared,
      { props, opts },
    );
    this.urn = this.#output(() => `${type}::${name}`);
    if (isCustom) {
      const outputs = this as unknown as JsonObject;
      for (const key of Object.keys(this.#declared.props))
        if (key !== "urn") outputs[key] = this.#output((inputs) => recorder.outputsOf(type)?.[key] ?? inputs[key]);
      outputs.id = this.#output(() => recorder.id);
    }
    recorder.declared(type, () => this.#register());
  }

  static isInstance(value: unknown): boolean {
    return value instanceof this;
  }

  /** As in the engine, an output that has a secret anywhere inside it is secret as a whole. */
  #output(read: (inputs: JsonObject) => unknown): Output {
    return new Output(() =>
      this.#register().then((inputs) => {
        let isSecret = false;
        const value = withSecrets(read(inputs), (secret) => {
          isSecret = true;
          return secret;
        });
        return { value, isSecret };
      }),
    );
  }

  /** Gives the inputs, once all that the resource depends on is registered. */
  #register(): Promise<JsonObject> {
    return (this.#registered ??= this.#resolveInputs());
  }

  async #resolveInputs(): Promise<JsonObject> {
    const { props, opts } = this.#declared;
    const others = [opts.parent, await unwrap(opts.dependsOn, (secret) => secret)];
    // The loop also reaches what it appends, which flattens lists of any depth.
    for (const other of others) {
      if (Array.isArray(other)) for (const inner of other) others.push(inner);
      else if (other instanceof Resource && !other.#isRegistered) await other.#register();
    }
    const inputs = await unwrap(props, (secret) => new Secret(secret));
    this.#isRegistered = true;
    return inputs as JsonObject;
  }
}

/**
 * Inputs as the engine would get them, with each secret replaced by what `reveal` makes of it. The SDK leaves an unset
 * value out of a map, and sends it as `null` anywhere else.
 */
export function withSecrets(value: unknown, reveal: (secret: unknown) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Secret) return reveal(withSecrets(value.value, reveal) ?? null);
  if (Array.isArray(value)) return value.map((item) => withSecrets(item, reveal) ?? null);
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const child = (value as JsonObject)[key];
    if (child !== undefined) copy[key] = withSecrets(child, reveal);
  }
  return copy;
}

export class CustomResource extends Resource {
  constructor(type: string, name: string, props?: JsonObject, opts?: Options) {
    super(type, name, true, props, opts);
  }
}

export class ProviderResource extends CustomResource {
  constructor(packageName: string, name: string, props?: JsonObject, opts?: Options) {
    super(`pulumi:providers:${packageName}`, name, props, opts);
  }
}

export class ComponentResource extends Resource {
  constructor(type: string, name: string, props?: JsonObject, opts?: Options) {
    super(type, name, false, props, opts);
  }

  registerOutputs(): void {}
}

/** Lists are joined, `dependsOn` always becomes one, and for anything else the second wins. */
export function mergeOptions(first: JsonObject = {}, second: JsonObject = {}): JsonObject {
  const merged = { ...first };
  for (const [key, value] of Object.entries(second)) {
    const isList = key === "dependsOn" || Array.isArray(value) || Array.isArray(merged[key]);
    merged[key] = isList ? ([] as unknown[]).concat(merged[key] ?? [], value ?? []) : value;
  }
  return merged;
}
