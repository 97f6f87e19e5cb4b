import { randomUUID } from "node:crypto";
import { type Resource, TENANT_ID } from "../azure/subscription";
import type { JsonObject } from "../common/json";
import { call, stateOf, storedType } from "./azure-resources";
import { servePlugin } from "./serve";

const DEPLOYER = "5a4db0c5-0000-4000-8000-00000000000d";

async function search(matches: (resource: Resource) => boolean): Promise<Resource | undefined> {
  return (await call<Resource[]>("GET", "/resources")).find(matches);
}

/** A managed identity is a principal too. */
function principalOf(clientId: unknown): Promise<Resource | undefined> {
  return search((resource) => Boolean(resource.outputs.principalId) && stateOf(resource).clientId === clientId);
}

const principal = storedType("entra:ServicePrincipal", () => `/servicePrincipals/${randomUUID()}`, ["clientId"]);

servePlugin(
  "azuread",
  {
    "azuread:index/application:Application": storedType("entra:Application", () => `/applications/${randomUUID()}`, []),
    "azuread:index/servicePrincipal:ServicePrincipal": {
      ...principal,
      create: async (inputs: JsonObject, name) =>
        (inputs.useExisting ? await principalOf(inputs.clientId) : undefined) ?? principal.create(inputs, name),
    },
    "azuread:index/applicationPassword:ApplicationPassword": {
      ...storedType("entra:Password", ({ applicationId }) => `${String(applicationId)}/password/${randomUUID()}`, []),
      // Every change to a password makes a new one.
      update: undefined,
      replacedBy: "all",
      secretOutputs: ["value"],
    },
  },
  {
    "azuread:index/getClientConfig:getClientConfig": async () => ({ objectId: DEPLOYER, tenantId: TENANT_ID }),
    async "azuread:index/getApplication:getApplication"({ displayName }) {
      const found = await search(
        ({ kind, inputs }) => kind === "entra:Application" && inputs.displayName === displayName,
      );
      if (!found) throw new Error("no applications found matching filter");
      return stateOf(found);
    },
    async "azuread:index/getServicePrincipal:getServicePrincipal"({ clientId }) {
      const found = await principalOf(clientId);
      if (!found) throw new Error("no service principal found");
      return { objectId: found.outputs.principalId };
    },
  },
);
