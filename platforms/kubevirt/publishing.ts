import { type Endpoint, endpointsOf } from "../../components/hosted-cluster/endpoint-concerns";
import { type Publishing, publishedEndpoints, validatePublishing } from "../../components/hosted-cluster/publishing";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { mapValues } from "../../components/input/json";
import type { Validator } from "../../components/input/schema";
import type { KubeVirtClusterSettings } from "./settings";

const HOSTNAME_PREFIXES = {
  APIServer: "api",
  Ignition: "ignition",
  Konnectivity: "konnectivity",
  OAuthServer: "oauth",
};

/** The publishing keys, with the names that `externalDnsDomain` gives to each service that `services` does not list. */
export function publishingOf(
  name: string,
  { externalDnsDomain, apiServerAddress, services }: KubeVirtClusterSettings,
): Publishing {
  if (!externalDnsDomain) return { apiServerAddress, services };
  const routes = mapValues(HOSTNAME_PREFIXES, (prefix) => ({
    type: "Route" as const,
    hostname: `${prefix}-${name}.${externalDnsDomain}`,
  }));
  return { services: { ...routes, ...services } };
}

export function validateKubeVirtPublishing(settings: KubeVirtClusterSettings, validator: Validator): void {
  if (settings.externalDnsDomain && settings.apiServerAddress)
    validator.refuse(
      "externalDnsDomain",
      "is set together with apiServerAddress, which publishes node ports. Keep one of the two.",
    );
  else validatePublishing(settings, validator);
}

export function kubevirtEndpoints(name: string, settings: KubeVirtClusterSettings): Endpoint[] {
  return publishedEndpoints(publishingOf(name, settings)).map((endpoint) =>
    settings.externalDnsDomain && !(endpoint.service in (settings.services ?? {}))
      ? { ...endpoint, keyOf: () => "externalDnsDomain" }
      : endpoint,
  );
}

export const NO_API_HOSTNAME =
  "publishes the API as a Route with no hostname, and its control plane then never starts. Remove it, and set externalDnsDomain.";

/** The CLI's `--external-dns-domain` writes such services, and the API accepts them. */
export function lacksApiHostname(settings: Pick<ClusterSettings, "overrides">): boolean {
  return endpointsOf(settings).some(
    ({ service, type, hostname }) => service === "APIServer" && type === "Route" && !hostname,
  );
}
