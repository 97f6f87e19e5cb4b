import { isDeepStrictEqual } from "node:util";
// The whole SDK takes four times as long to load, and each run starts every plugin.
import type { Provider } from "@pulumi/pulumi/provider/provider";
import { main } from "@pulumi/pulumi/provider/server";
import { specialSecretSig, specialSigKey } from "@pulumi/pulumi/runtime/rpc";
import { isPlainObject, type JsonObject, mapValues } from "../common/json";
import { pluginVersion } from "../tools/versions";

/** One resource type of a stand-in plugin. Inputs come without their secret marks, and outputs that echo them get those back. */
export interface StandInType<Inputs = never> {
  /** The inputs whose change replaces the resource, or all of them. */
  readonly replacedBy: readonly string[] | "all";
  /** A replacement has the name of the old resource, which must therefore go first. */
  readonly deletesFirst?: boolean;
  readonly secretOutputs?: readonly string[];
  create(inputs: Inputs, name: string): Promise<{ id: string; outputs?: object }>;
  update?(id: string, inputs: Inputs, previous: JsonObject): Promise<object | void>;
  /** Gives nothing if the resource is gone. A type without it never drifts. */
  read?(id: string): Promise<object | undefined>;
  /** The inputs of a resource that is imported, where they are not all that `read` gives. */
  importedInputs?(id: string): Promise<object>;
  delete?(id: string, state: Inputs): Promise<void>;
}

/** One function of a stand-in plugin. */
export type StandInFunction = (args: JsonObject) => Promise<object>;

function plain<T>(value: unknown): T {
  if (Array.isArray(value)) return value.map(plain) as T;
  if (!isPlainObject(value)) return value as T;
  return (value[specialSigKey] === specialSecretSig ? plain(value.value) : mapValues(value, plain)) as T;
}

/** The wire format has no `undefined`. */
function withoutUndefined(values: object | void): JsonObject {
  return JSON.parse(JSON.stringify(values ?? {})) as JsonObject;
}

export function servePlugin(
  name: string,
  types: Record<string, StandInType>,
  functions: Record<string, StandInFunction> = {},
): void {
  const typeOf = (urn: string): StandInType => {
    const token = urn.split("::")[2]?.split("$").at(-1) ?? "";
    const type = types[token];
    if (!type) throw new Error(`The stand-in plugin has no type ${token}.`);
    return type;
  };
  const state = (type: StandInType, inputs: JsonObject, outputs: object | void): JsonObject => ({
    ...inputs,
    ...mapValues(withoutUndefined(outputs), (value, key) =>
      type.secretOutputs?.includes(key) ? { [specialSigKey]: specialSecretSig, value } : value,
    ),
  });

  const provider: Provider = {
    version: pluginVersion(name),
    async diff(_id, urn, olds: JsonObject, news: JsonObject) {
      const { replacedBy, deletesFirst } = typeOf(urn);
      const keys = replacedBy === "all" ? Object.keys(news) : replacedBy;
      const replaces = keys.filter((key) => !isDeepStrictEqual(plain(olds[key]), plain(news[key])));
      // An empty answer leaves the comparison to the engine, which `replaceOnChanges` depends on.
      return replaces.length > 0 ? { changes: true, replaces, deleteBeforeReplace: deletesFirst } : {};
    },
    async create(urn, inputs: JsonObject) {
      const type = typeOf(urn);
      const { id, outputs } = await type.create(plain<never>(inputs), urn.split("::").at(-1) ?? "");
      return { id, outs: state(type, inputs, outputs) };
    },
    async update(id, urn, olds: JsonObject, news: JsonObject) {
      const type = typeOf(urn);
      if (!type.update) throw new Error(`${urn} cannot be updated.`);
      return { outs: state(type, news, await type.update(id, plain<never>(news), plain(olds))) };
    },
    async read(id, urn, props: JsonObject = {}) {
      const type = typeOf(urn);
      if (!type.read) return { id, props };
      const found = await type.read(id);
      if (!found) return {};
      if (Object.keys(props).length > 0) return { id, props: state(type, props, found) };
      // On an import, a bridged provider takes the inputs from the state that it has read, so the state has them all.
      const inputs = withoutUndefined((await type.importedInputs?.(id)) ?? found);
      return { id, props: state(type, inputs, found), inputs };
    },
    async invoke(token, args: JsonObject) {
      const run = functions[token];
      if (!run) throw new Error(`The stand-in plugin has no function ${token}.`);
      // What a function throws would be printed with its stack, though the program may well expect it.
      return run(plain(args)).then(
        (outputs) => ({ outputs: withoutUndefined(outputs) }),
        (error: Error) => ({ outputs: {}, failures: [{ property: "", reason: error.message }] }),
      );
    },
    delete: async (id, urn, props: JsonObject) => typeOf(urn).delete?.(id, plain<never>(props)),
  };
  // The SDK prints each error with its stack, besides handing it to the engine.
  console.error = () => undefined;
  void main(provider, process.argv.slice(2));
}
