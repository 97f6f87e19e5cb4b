import type { JsonObject } from "../input/json";

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  /** Whether to read this kind from all namespaces in one request, if the caller is allowed to. */
  readonly acrossNamespaces?: boolean;
}

/** The objects of one kind: in a namespace, or everywhere. */
export interface Collection extends Kind {
  readonly namespace?: string;
}

export interface ObjectRef extends Collection {
  readonly name: string;
}

export interface Condition {
  readonly type: string;
  readonly status: "True" | "False" | "Unknown";
  readonly reason?: string;
  readonly message?: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
}

export interface FieldManager {
  readonly manager: string;
  readonly subresource?: string;
  readonly time?: string;
  readonly fieldsV1?: JsonObject;
}

export interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  readonly uid?: string;
  readonly generation?: number;
  readonly resourceVersion?: string;
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly managedFields?: readonly FieldManager[];
}

export interface KubeObject<Spec = JsonObject, Status = JsonObject> {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata: Metadata;
  readonly spec?: Spec;
  readonly status?: Status & { readonly conditions?: readonly Condition[] };
  readonly data?: Record<string, string>;
}

/** A live object of any kind. */
export type AnyObject = KubeObject<unknown, object>;

/** An object to send to the API server. Any value but its API version, kind, name and namespace may be an output. */
export interface Manifest extends JsonObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Pick<Metadata, "name" | "namespace" | "labels" | "annotations">;
}

const HYPERSHIFT = "hypershift.openshift.io/v1beta1";

export const HOSTED_CLUSTER: Kind = { apiVersion: HYPERSHIFT, kind: "HostedCluster", acrossNamespaces: true };
export const NODE_POOL: Kind = { apiVersion: HYPERSHIFT, kind: "NodePool", acrossNamespaces: true };
export const CONFIG_MAP: Kind = { apiVersion: "v1", kind: "ConfigMap" };
export const DEPLOYMENT: Kind = { apiVersion: "apps/v1", kind: "Deployment" };
export const NAMESPACE: Kind = { apiVersion: "v1", kind: "Namespace" };
export const POD: Kind = { apiVersion: "v1", kind: "Pod" };
export const SECRET: Kind = { apiVersion: "v1", kind: "Secret" };

export function refOf({ apiVersion, kind, metadata }: Manifest): ObjectRef {
  const acrossNamespaces = apiVersion === HYPERSHIFT;
  return { apiVersion, kind, acrossNamespaces, namespace: metadata.namespace, name: metadata.name };
}

export function qualifiedName({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** Guesses a kind's plural. The guess is right for most kinds, but only the server's discovery knows for sure. */
export function usualPlural(kind: string): string {
  return `${kind
    .toLowerCase()
    .replace(/s$/, "se")
    .replace(/([^aeiou])y$/, "$1ie")}s`;
}

/** Whether `usualPlural` is known to be right for this kind. */
export function hasUsualPlural({ apiVersion, kind }: Kind): boolean {
  return [HOSTED_CLUSTER, NODE_POOL, CONFIG_MAP, DEPLOYMENT, NAMESPACE, POD, SECRET].some(
    (known) => known.apiVersion === apiVersion && known.kind === kind,
  );
}

/** The discovery path at which the server lists the kinds of one API version. */
export function versionPath(apiVersion: string): string {
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;
}

/** The URL path of a collection, or of one object. To send a request there, use `KubeApi.requestFor`. */
export function apiPath(
  { apiVersion, kind, namespace, name }: Collection & { name?: string },
  plural = usualPlural(kind),
): string {
  const parts = [...(namespace ? ["namespaces", namespace] : []), plural, ...(name ? [name] : [])];
  return `${versionPath(apiVersion)}/${parts.map(encodeURIComponent).join("/")}`;
}

export function condition(object: AnyObject | undefined, type: string): Condition | undefined {
  return object?.status?.conditions?.find((candidate) => candidate.type === type);
}

/** The condition, only if the controller set it after the last change of the spec. */
export function currentCondition(object: AnyObject, type: string): Condition | undefined {
  const found = condition(object, type);
  return found?.observedGeneration === object.metadata.generation ? found : undefined;
}

export function describeCondition({ type, status, reason, message }: Condition): string {
  return `${type}=${status}${reason ? ` (${reason})` : ""}${message ? `: ${message}` : ""}`;
}

export function toBase64(text: string): string {
  return Buffer.from(text).toString("base64");
}

export function secretText(secret: AnyObject | undefined, key: string): string | undefined {
  const encoded = secret?.data?.[key];
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64").toString();
}
