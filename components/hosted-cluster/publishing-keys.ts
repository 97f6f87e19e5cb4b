import { refused, Rows, via } from "../changes/key-table";
import type { HostedClusterSpec, PublishedService, PublishingStrategy } from "../hypershift/hosted-cluster-api";
import { type JsonObject, mapValues } from "../input/json";
import type { Later } from "../input/paths";
import { USUAL_TYPES } from "./publishing";

/** Reads `apiServerAddress` back from the OIDC service's node port, since only that key adds OIDC to the services. */
function sharedAddress(services: readonly PublishedService[] = []): string | undefined {
  return strategyOf(services, "OIDC")?.nodePort?.address;
}

function strategyOf(services: readonly PublishedService[], name: string): PublishingStrategy | undefined {
  return services.find(({ service }) => service === name)?.servicePublishingStrategy;
}

function servicesKey(services: readonly PublishedService[] = []): JsonObject {
  const shared = sharedAddress(services);
  return mapValues(USUAL_TYPES, (_, name) => {
    const { type, route, loadBalancer, nodePort } = strategyOf(services, name) ?? {};
    return {
      type: shared && type === "NodePort" ? undefined : type,
      hostname: route?.hostname ?? loadBalancer?.hostname,
      address: nodePort?.address === shared ? undefined : nodePort?.address,
      port: nodePort?.port,
    };
  });
}

const row = new Rows<HostedClusterSpec, { readonly services: Later<PublishedService[]> }>();

/** The rows of `publishingShape`, for the key table of a platform that has those keys. */
export const PUBLISHING_ROWS = {
  apiServerAddress: [
    via("services"),
    row.converted("services", "free", { write: () => undefined, read: sharedAddress }),
  ],
  services: row.converted("services", refused({ reason: "`services` and `apiServerAddress` are fixed at creation" }), {
    write: (_, { services }) => services,
    read: servicesKey,
  }),
};
