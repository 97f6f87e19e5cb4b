import { idOf, type Kind, parametersOf, PATHS, SUBSCRIPTION_ID, TENANT_ID } from "../azure/ids";
import type { JsonObject } from "../common/json";
import { call, stateOf, storedType } from "./azure-resources";
import { servePlugin, type StandInFunction, type StandInType } from "./serve";

/** Besides the names and the region. */
const ALSO_REPLACED_BY: Record<string, string[]> = {
  "storage:Blob": ["source"],
  "authorization:RoleAssignment": ["principalId"],
};

/** As with the real provider, the id of a new blob has its name escaped, and an import cannot tell its source. */
function asBlob(stored: StandInType<JsonObject>): StandInType<JsonObject> {
  return {
    ...stored,
    async create(inputs, name) {
      const { id, outputs } = await stored.create(inputs, name);
      const blobName = String(inputs.blobName);
      return { id: id.slice(0, -blobName.length) + encodeURIComponent(blobName), outputs };
    },
    update: undefined,
    async read(id) {
      const found = await stored.read?.(decodeURIComponent(id));
      return found && { ...found, source: undefined };
    },
    importedInputs: async (id) => ({ ...(await stored.importedInputs?.(id)), source: undefined }),
    delete: async (id, state) => stored.delete?.(decodeURIComponent(id), state),
  };
}

const types: Record<string, StandInType<JsonObject>> = {};
const functions: Record<string, StandInFunction> = {
  "azure-native:authorization:getClientConfig": async () => ({ subscriptionId: SUBSCRIPTION_ID, tenantId: TENANT_ID }),
};

for (const kind of Object.keys(PATHS) as Kind[]) {
  const replacedBy = [...parametersOf(kind), "location", ...(ALSO_REPLACED_BY[kind] ?? [])];
  const type = { ...storedType(kind, (inputs) => idOf(kind, inputs), replacedBy), deletesFirst: true };
  types[`azure-native:${kind}`] = kind === "storage:Blob" ? asBlob(type) : type;
  if (kind !== "storage:Blob")
    functions[`azure-native:${kind.replace(":", ":get")}`] = async (args) =>
      stateOf(await call("GET", idOf(kind, args)));
}

servePlugin("azure-native", types, functions);
