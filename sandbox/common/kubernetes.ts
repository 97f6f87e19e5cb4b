import type { AnyObject, Condition, Kind } from "../../components/kubernetes/objects";

// The plain API client is all that the stand-ins share with the product. The kinds are written again here.

export type {
  AnyObject,
  Collection,
  Condition,
  Kind,
  KubeObject,
  Manifest,
  ObjectRef,
} from "../../components/kubernetes/objects";
export { apiPath, qualifiedName, refOf } from "../../components/kubernetes/objects";
export { KubeApi } from "../../components/kubernetes/api";
export { Watches } from "../../components/kubernetes/watch";
export { hasStatus, HttpError, unlessMissing } from "../../components/run/http";

export const HOSTED_CLUSTER: Kind = {
  apiVersion: "hypershift.openshift.io/v1beta1",
  kind: "HostedCluster",
  acrossNamespaces: true,
};
export const NODE_POOL: Kind = { ...HOSTED_CLUSTER, kind: "NodePool" };
export const CONFIG_MAP: Kind = { apiVersion: "v1", kind: "ConfigMap" };
export const DEPLOYMENT: Kind = { apiVersion: "apps/v1", kind: "Deployment" };
export const NAMESPACE: Kind = { apiVersion: "v1", kind: "Namespace" };
export const POD: Kind = { apiVersion: "v1", kind: "Pod" };
export const SECRET: Kind = { apiVersion: "v1", kind: "Secret" };
export const SERVICE: Kind = { apiVersion: "v1", kind: "Service" };

export function condition(object: AnyObject | undefined, wanted: string): Condition | undefined {
  return object?.status?.conditions?.find(({ type }) => type === wanted);
}

export function toBase64(text: string): string {
  return Buffer.from(text).toString("base64");
}

export function secretText(secret: AnyObject | undefined, key: string): string | undefined {
  const encoded = secret?.data?.[key];
  return encoded && Buffer.from(encoded, "base64").toString();
}
