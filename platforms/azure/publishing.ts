import type { z } from "zod";
import { isInZone } from "../../components/dns/provider";
import { publishedServices } from "../../components/hosted-cluster/manifest";
import type { LiveCluster, PublishedService, PublishingStrategy } from "../../components/hypershift/hosted-cluster-api";
import { domain, oneOf, uuid } from "../../components/input/fields";
import { listOf, optional, type Validator, section, withDefault } from "../../components/input/schema";
import { idField } from "./ids";
import type { AzurePrivate } from "./spec";

const MOST_SUBSCRIPTIONS = 50;

export const publishingShape = {
  topology: withDefault(
    oneOf(["Public", "PublicAndPrivate", "Private"]),
    "Public",
    "From where the control plane is reached. With either private kind, application ingress is internal too.",
  ),
  privateLink: optional(
    section({
      natSubnetID: optional(
        idField("network:Subnet"),
        "A subnet of the management cluster's VNet for the Private Link Service. The operator makes one unless set.",
      ),
      additionalAllowedSubscriptions: optional(listOf(uuid), "Other subscriptions that may make private endpoints."),
    }),
    "The Private Link Service of a private topology.",
  ),
  externalDnsDomain: optional(
    domain,
    "The domain of the control plane's names, or `none`. A new cluster takes that of `azure.externalDns` unless set.",
  ),
  oauthPublishing: withDefault(oneOf(["Route", "LoadBalancer"]), "Route", "How the OAuth server is published."),
};

export type PublishingSettings = z.output<z.ZodObject<typeof publishingShape>>;

export function validatePublishing({ topology, privateLink }: PublishingSettings, validator: Validator): void {
  if (privateLink && topology === "Public")
    validator.refuse("privateLink", "has no effect with `topology: Public`. Remove it, or choose a private topology.");
  if ((privateLink?.additionalAllowedSubscriptions?.length ?? 0) > MOST_SUBSCRIPTIONS && validator.valid("privateLink"))
    validator.refuse("privateLink.additionalAllowedSubscriptions", `has over ${MOST_SUBSCRIPTIONS} ids. Remove some.`);
}

/** Refuses an External DNS domain that holds the cluster's own: its private zone would hide the `*.apps` names. */
export function shadowProblem(externalDomain: string, clusterDomains: readonly string[]): string | undefined {
  const shadowed = clusterDomains.find((own) => isInZone(own, externalDomain));
  return (
    shadowed &&
    `the External DNS domain ${externalDomain} would shadow the cluster's own domain ${shadowed}. ` +
      `Use one beside it, such as control-planes.${externalDomain}, or set this key to \`none\`.`
  );
}

/** The names under which a cluster's services are published. */
export function hostnamesOf({ spec }: Pick<LiveCluster, "spec">): string[] {
  return (spec?.services ?? []).flatMap(
    ({ servicePublishingStrategy: { route, loadBalancer } }) => route?.hostname ?? loadBalancer?.hostname ?? [],
  );
}

/** `services` is fixed at creation, so a cluster that exists follows neither a new default domain nor a new topology. */
export function servicesOf(
  clusterName: string,
  { topology, oauthPublishing, externalDnsDomain }: PublishingSettings,
  defaultDomain: string | undefined,
  existing?: LiveCluster,
): PublishedService[] {
  const chosen = externalDnsDomain ?? (existing && hostnamesOf(existing).length === 0 ? "none" : defaultDomain);
  const external = chosen === "none" ? undefined : chosen;
  const apiIsRoute = existing
    ? existing.spec?.services?.find(({ service }) => service === "APIServer")?.servicePublishingStrategy.type ===
      "Route"
    : topology === "Private";
  const strategy = (type: string, prefix: string, isNamed = true): PublishingStrategy => {
    const details = type === "Route" ? "route" : "loadBalancer";
    return external && isNamed ? { type, [details]: { hostname: `${prefix}-${clusterName}.${external}` } } : { type };
  };
  return publishedServices({
    APIServer: strategy(external || apiIsRoute ? "Route" : "LoadBalancer", "api"),
    Ignition: strategy("Route", "ignition", topology === "Public"),
    Konnectivity: strategy("Route", "konnectivity", topology === "Public"),
    OAuthServer: strategy(oauthPublishing, "oauth"),
  });
}

export function privateSpec(
  { topology, privateLink }: PublishingSettings,
  subscription: string,
): AzurePrivate | undefined {
  if (topology === "Public") return undefined;
  const { natSubnetID, additionalAllowedSubscriptions: others = [] } = privateLink ?? {};
  // The API refuses an empty `privateLink`, and the cluster's own subscription is allowed in any case.
  const additionalAllowedSubscriptions = natSubnetID || others.length > 0 ? others : [subscription];
  return { type: "PrivateLink", privateLink: { natSubnetID, additionalAllowedSubscriptions } };
}
