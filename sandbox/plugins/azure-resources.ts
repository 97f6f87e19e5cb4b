import { dirname } from "node:path";
import { inputsOfImport } from "../azure/defaults";
import { callAzure } from "../azure/server";
import type { Resource } from "../azure/subscription";
import type { JsonObject } from "../common/json";
import { unlessMissing } from "../common/kubernetes";
import { Layout } from "../layout";
import type { StandInType } from "./serve";

// What the two stand-in plugins share. They are not given the provider's settings, so they use their sandbox's cloud.

export function call<T = Resource>(method: string, path: string, body?: object): Promise<T> {
  return callAzure<T>(new Layout(dirname(process.env.PULUMI_HOME ?? "")), method, path, body);
}

export function stateOf({ id, inputs, outputs }: Resource): JsonObject {
  return { ...inputs, ...outputs, id };
}

/** As with the real provider, a create never takes over what exists, and an update writes the whole object. */
export function storedType(
  kind: string,
  idOf: (inputs: JsonObject) => string,
  replacedBy: readonly string[],
): StandInType<JsonObject> {
  return {
    replacedBy,
    async create(inputs) {
      const id = idOf(inputs);
      if (await unlessMissing(call("GET", id))) throw new Error(`cannot create already existing resource '${id}'`);
      return { id, outputs: (await call("PUT", id, { kind, inputs })).outputs };
    },
    update: async (id, inputs) => (await call("PUT", id, { kind, inputs })).outputs,
    read: (id) => unlessMissing(call("GET", id).then(({ inputs, outputs }) => ({ ...inputs, ...outputs }))),
    importedInputs: async (id) => inputsOfImport(await call("GET", id)),
    delete: (id) => call<void>("DELETE", id),
  };
}
