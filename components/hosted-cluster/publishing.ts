import type { z } from "zod";
import { apiCertificateConcerns } from "./certificate-concerns";
import { type Endpoint, endpointConcerns, endpointsIn, endpointsOf } from "./endpoint-concerns";
import { publishedServices } from "./manifest";
import type { ClusterSettings } from "./settings";
import type { PublishedService, PublishingStrategy } from "../hypershift/hosted-cluster-api";
import { host } from "../input/addresses";
import type { Concern } from "../input/concerns";
import { domain, oneOf, port } from "../input/fields";
import { mapValues } from "../input/json";
import { uniqueValues, optional, type Validator, section } from "../input/schema";

// The keys that say how a control plane is published, for platforms that leave that choice to the user.

const TYPES = ["NodePort", "Route", "LoadBalancer"] as const;

const serviceSchema = section({
  type: optional(oneOf(TYPES), "How it is published. It is NodePort with `apiServerAddress`, and else the usual way."),
  hostname: optional(domain, "With Route or LoadBalancer: the name under which it is reached."),
  address: optional(host, "With NodePort: its address, in place of `apiServerAddress`."),
  port: optional(port, "With NodePort: its port, in place of a free one. Node ports are usually 30000 to 32767."),
});

const servicesSchema = section({
  APIServer: optional(serviceSchema, "The Kubernetes API. Its usual way is LoadBalancer."),
  Ignition: optional(serviceSchema, "What nodes boot from. Its usual way is Route, and it takes no LoadBalancer."),
  Konnectivity: optional(serviceSchema, "The tunnel from the control plane to the nodes. Its usual way is Route."),
  OAuthServer: optional(serviceSchema, "The sign-in server. Its usual way is Route, and it takes no LoadBalancer."),
});

export const publishingShape = {
  apiServerAddress: optional(
    host,
    "An address or name that leads to the management cluster's nodes. With it, services are node ports, as with the CLI.",
  ),
  services: optional(servicesSchema, "How each service of the control plane is published. It cannot change."),
};

export type Publishing = z.output<z.ZodObject<typeof publishingShape>>;

type Service = z.output<typeof serviceSchema> & { type: (typeof TYPES)[number] };

export const USUAL_TYPES = {
  APIServer: "LoadBalancer",
  Ignition: "Route",
  Konnectivity: "Route",
  OAuthServer: "Route",
} as const;

function resolved({ apiServerAddress, services = {} }: Publishing): Record<string, Service> {
  return mapValues(USUAL_TYPES, (usual, name) => {
    const given = services[name as keyof typeof services] ?? {};
    const address = given.address ?? apiServerAddress;
    return { ...given, address, type: given.type ?? (address ? "NodePort" : usual) };
  });
}

/** Refuses publishing settings that the CRD accepts but that do not work. */
export function validatePublishing(settings: Publishing, validator: Validator): void {
  if (!validator.valid("apiServerAddress", "services")) return;
  const requireUnique = uniqueValues(validator);
  const services = resolved(settings);
  for (const [name, { type, hostname, address, port: nodePort }] of Object.entries(services)) {
    const at = `services.${name}`;
    const given = settings.services?.[name as keyof typeof USUAL_TYPES] ?? {};
    if (type === "LoadBalancer" && (name === "Ignition" || name === "OAuthServer"))
      validator.refuse(`${at}.type`, `LoadBalancer does not work for ${name}. Use Route or NodePort.`);
    if (type === "NodePort" && !address)
      validator.refuse(`${at}.type`, "NodePort needs an address. Set apiServerAddress, or `address` here.");
    if (type === "Route" && name === "APIServer" && !hostname)
      validator.refuse(`${at}.hostname`, "is required for the API as a Route. Give a name that leads to the router.");
    for (const key of type === "NodePort" ? (["hostname"] as const) : (["address", "port"] as const)) {
      if (given[key] !== undefined)
        validator.refuse(`${at}.${key}`, `has no effect with ${type}. Remove it, or set \`type\`.`);
    }
    const own = type === "NodePort" ? nodePort && `port ${nodePort}` : hostname && `hostname ${hostname}`;
    if (own) requireUnique(own, at);
  }
  if (settings.apiServerAddress && !Object.values(services).some(({ type }) => type === "NodePort"))
    validator.refuse("apiServerAddress", "has no effect, since no service is a NodePort. Remove it.");
}

/** A HostedCluster's `spec.services`. */
export function servicesFor(settings: Publishing): PublishedService[] {
  const strategies = mapValues(
    resolved(settings),
    ({ type, hostname, address, port: nodePort }): PublishingStrategy => {
      if (type === "NodePort") return { type, nodePort: { address, ...(nodePort && { port: nodePort }) } };
      if (!hostname) return { type };
      return type === "Route" ? { type, route: { hostname } } : { type, loadBalancer: { hostname } };
    },
  );
  // Nothing uses OIDC, but the CLI lists it, and the list can never change.
  const { apiServerAddress: address } = settings;
  return publishedServices({ ...strategies, ...(address && { OIDC: { type: "NodePort", nodePort: { address } } }) });
}

/** The endpoints that the publishing keys produce, before any `overrides`. */
export function publishedEndpoints(settings: Publishing): Endpoint[] {
  return endpointsIn(servicesFor(settings), (service, field) => {
    const hasOwnAddress = settings.services?.[service as keyof typeof USUAL_TYPES]?.address !== undefined;
    return field === "address" && !hasOwnAddress ? "apiServerAddress" : `services.${service}.${field}`;
  });
}

export function apiEndpoint(settings: Publishing & Pick<ClusterSettings, "overrides">): Endpoint | undefined {
  return endpointsOf(settings, publishedEndpoints(settings)).find(({ service }) => service === "APIServer");
}

/**
 * The concerns about how a cluster is published, with keys relative to the cluster. A node's kubeconfig uses exactly
 * the address or hostname of the API's endpoint, so `api` and `api-int` matter only if one of them is that name.
 */
export function publishingConcerns(settings: ClusterSettings & Publishing): Concern[] {
  // Services that are set in `overrides` get the concerns that all platforms share.
  if (settings.overrides?.services !== undefined) return [];
  const api = apiEndpoint(settings);
  const nodeFacingNames = [api?.address, api?.hostname].filter((name) => name !== undefined);
  const all = [
    ...endpointConcerns(settings, publishedEndpoints(settings)),
    ...apiCertificateConcerns(settings, nodeFacingNames),
  ];
  // Several services may share `apiServerAddress`, which would repeat its concerns.
  return [...new Map(all.map((concern) => [`${concern.key} ${concern.message}`, concern])).values()];
}
