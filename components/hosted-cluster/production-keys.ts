import { outsideSpec, Rows } from "../changes/key-table";
import type { OidcProvider } from "../hypershift/authentication-api";
import type { HostedClusterSpec } from "../hypershift/hosted-cluster-api";
import { oidcProvider, type OidcReferences, readOidc, readOidcReferences } from "./oidc";
import type { ExternalOidc } from "./oidc-settings";

const row = new Rows<HostedClusterSpec, { readonly objects: OidcReferences }>();

const AUDIT = "configuration.apiServer.audit";
const PROVIDERS = "configuration.authentication.oidcProviders";

/** None of these rolls nodes: of a cluster's `configuration`, a pool's hash covers only the proxy and the images. */
export const PRODUCTION_ROWS = {
  channel: row.same("channel", "free"),
  audit: {
    profile: row.same(`${AUDIT}.profile`, "free"),
    customRules: row.same(`${AUDIT}.customRules`, "free"),
  },
  autoscaling: {
    maxNodesTotal: row.same("autoscaling.maxNodesTotal", "free"),
    maxPodGracePeriod: row.same("autoscaling.maxPodGracePeriod", "free"),
    maxNodeProvisionTime: row.same("autoscaling.maxNodeProvisionTime", "free"),
    podPriorityThreshold: row.same("autoscaling.podPriorityThreshold", "free"),
    scaling: row.same("autoscaling.scaling", "free", { usual: "ScaleUpAndScaleDown" }),
    scaleDown: row.same("autoscaling.scaleDown", "free"),
  },
  externalOIDC: [
    row.converted("configuration.authentication.type", "free", {
      write: (oidc: ExternalOidc | undefined) => oidc && "OIDC",
      read: false,
    }),
    row.converted(PROVIDERS, "free", {
      write: (oidc: ExternalOidc | undefined, { objects }) => oidc && [oidcProvider(oidc, objects)],
      read: readOidc,
    }),
  ],
  nodePoolDefaults: outsideSpec("the same as that change in each pool that inherits it"),
};

/** The row of `externalOIDC` writes these names, so their own rows only read them back. */
const nameOf = (role: keyof OidcReferences): ReturnType<typeof row.converted<typeof PROVIDERS, unknown>> =>
  row.converted(PROVIDERS, "free", {
    write: () => undefined,
    read: (providers: OidcProvider[] | undefined, spec) => readOidcReferences(providers, spec)[role],
  });

export const OIDC_OBJECT_ROWS = { oidcCA: nameOf("oidcCA"), oidcClientSecret: nameOf("oidcClientSecret") };
