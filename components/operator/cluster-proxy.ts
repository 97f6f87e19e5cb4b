import * as pulumi from "@pulumi/pulumi";
import { deepMerge } from "../input/json";
import type { KubeObject, Manifest, ObjectRef } from "../kubernetes/objects";
import type { DeploymentManifest } from "./rendering";

export const CLUSTER_PROXY: ObjectRef = { apiVersion: "config.openshift.io/v1", kind: "Proxy", name: "cluster" };

export type ClusterProxy = KubeObject<unknown, { httpProxy?: string; httpsProxy?: string; noProxy?: string }>;

export function isExternalDns(object: Manifest): object is DeploymentManifest {
  return object.kind === "Deployment" && object.metadata.name === "external-dns";
}

/**
 * Gives External DNS the management cluster's proxy. `install render` copies in the proxy of whatever cluster its
 * caller is signed in to, or none, so its output would differ between a colleague, CI and a container.
 */
export function withClusterProxy(deployment: DeploymentManifest, proxy: ClusterProxy["status"] = {}): Manifest {
  const variables = { HTTP_PROXY: proxy.httpProxy, HTTPS_PROXY: proxy.httpsProxy, NO_PROXY: proxy.noProxy };
  const [container, ...others] = deployment.spec.template.spec.containers;
  const env = [
    ...(container?.env ?? []).filter(({ name }) => !(name in variables)),
    ...Object.entries(variables).flatMap(([name, value]) =>
      // A proxy's URL may hold a password.
      value ? [{ name, value: value.includes("@") ? pulumi.secret(value) : value }] : [],
    ),
  ];
  const containers = [{ ...container, env: env.length > 0 ? env : undefined }, ...others];
  return deepMerge(deployment, { spec: { template: { spec: { containers } } } }) as Manifest;
}
