import { isPlainObject, type JsonObject } from "../../components/input/json";

// Outputs as the SDK's output.js has them in an update, where no value is unknown. They track no dependencies.

/** What an output holds once it has its value. */
export interface Settled {
  readonly value: unknown;
  readonly isSecret: boolean;
}

/** As in the SDK, reading any other property of an output gives the output of that property of its value. */
const LIFTING = new Proxy(
  {},
  {
    get(plain, key, self: Output) {
      if (key in plain || typeof key === "symbol" || key === "then" || key.startsWith("__"))
        return Reflect.get(plain, key);
      return self.apply((value) => (value as JsonObject | undefined)?.[key]);
    },
  },
);

export class Output {
  // The members are private to the language, so that they hide no property of the value.
  #source: Promise<Settled> | (() => Promise<Settled>);

  /** A function is called only once the value is needed. Most outputs of a resource never are. */
  constructor(source: Promise<Settled> | (() => Promise<Settled>)) {
    this.#source = source;
  }

  static isInstance(value: unknown): value is Output {
    return value instanceof Output;
  }

  static settled(output: Output): Promise<Settled> {
    return typeof output.#source === "function" ? (output.#source = output.#source()) : output.#source;
  }

  get __pulumiOutput(): boolean {
    return true;
  }

  get isKnown(): Promise<boolean> {
    return Output.settled(this).then(() => true);
  }

  promise(): Promise<unknown> {
    return Output.settled(this).then(({ value }) => value);
  }

  apply(convert: (value: unknown) => unknown): Output {
    const applied = Output.settled(this).then(async ({ value, isSecret }) => {
      const result = await convert(value);
      if (!(result instanceof Output)) return { value: result, isSecret };
      const inner = await Output.settled(result);
      return { value: inner.value, isSecret: isSecret || inner.isSecret };
    });
    return new Output(applied);
  }
}

Object.setPrototypeOf(Output.prototype, LIFTING);

/**
 * Replaces each promise and output inside a value by what it holds, and each secret by what `onSecret` makes of it. The
 * result is a promise only if there was something to wait for. Parts that need no change are shared, not copied.
 */
export function unwrap(value: unknown, onSecret: (secret: unknown) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Promise) return value.then((inner) => unwrap(inner, onSecret));
  if (value instanceof Output)
    return Output.settled(value).then(({ value: inner, isSecret }) =>
      isSecret ? Promise.resolve(unwrap(inner, onSecret)).then(onSecret) : unwrap(inner, onSecret),
    );
  if (!Array.isArray(value) && !isPlainObject(value)) return value;
  const source = value as JsonObject;
  let copy: JsonObject | undefined;
  let waits: Promise<unknown>[] | undefined;
  for (const key of Object.keys(source)) {
    const child = unwrap(source[key], onSecret);
    if (!(child instanceof Promise)) continue;
    const target = (copy ??= (Array.isArray(value) ? [...value] : { ...value }) as JsonObject);
    (waits ??= []).push(child.then((resolved) => (target[key] = resolved)));
  }
  return waits ? (waits.length === 1 ? waits[0] : Promise.all(waits))?.then(() => copy) : value;
}

/** An output of a value with any outputs inside. It is secret if one of those is. */
export function output(input: unknown, isSecret = false): Output {
  const value = unwrap(input, (secret) => {
    isSecret = true;
    return secret;
  });
  return new Output(Promise.resolve(value).then((known) => ({ value: known, isSecret })));
}
