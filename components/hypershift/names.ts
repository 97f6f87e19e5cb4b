import { sha256 } from "../input/digest";
import { dnsLabel } from "../input/fields";
import type { JsonObject } from "../input/json";
import { clusterField } from "./hosted-cluster-api";

const LONGEST_LABEL = 63;

/** An infra id in the format of HyperShift's CLI. It is the same on every run, but differs between stacks. */
export function deriveInfraId(project: string, stack: string, namespace: string, name: string): string {
  const suffix = BigInt(`0x${sha256(JSON.stringify([project, stack, namespace, name]))}`)
    .toString(36)
    .slice(-5);
  return `${name.slice(0, 21).replace(/-+$/, "")}-${suffix}`;
}

/** The project and the stack that an owner such as `hypershift.prod` stands for. Either may have dots of its own. */
export function splitOwner(owner: string, project: string, stack: string): [project: string, stack: string] {
  const usual = owner.endsWith(`.${stack}`) ? owner.length - stack.length - 1 : owner.indexOf(".");
  const dot = owner.startsWith(`${project}.`) ? project.length : usual;
  return [owner.slice(0, Math.max(dot, 0)), owner.slice(dot + 1)];
}

/** Turns any text into a DNS label for an object's name. A valid label stays as it is, and other text gets a hash. */
export function labelFor(text: string): string {
  if (dnsLabel.safeParse(text).data === text) return text;
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return [words.join("-").slice(0, 40).replace(/-$/, ""), sha256(text).slice(0, 8)].filter(Boolean).join("-");
}

export function controlPlaneNamespace(namespace: string, name: string): string {
  return `${namespace}-${name}`;
}

export function clusterNameProblem(namespace: string, name: string): string | undefined {
  const { length } = controlPlaneNamespace(namespace, name);
  if (length <= LONGEST_LABEL) return undefined;
  return (
    `the name is too long: its control plane's namespace, ${controlPlaneNamespace(namespace, name)}, would have ${length} ` +
    `characters and may have ${LONGEST_LABEL}. Shorten the name or the namespace by ${length - LONGEST_LABEL}.`
  );
}

/** The domain that follows `api.` and `*.apps.` in the cluster's DNS names. */
export function clusterDomain(
  name: string,
  { baseDomain, baseDomainPrefix = name }: { baseDomain: string; baseDomainPrefix?: string },
): string {
  return baseDomainPrefix === "none" ? baseDomain : `${baseDomainPrefix}.${baseDomain}`;
}

/** The domain of the cluster's routes. */
export function appsDomain(
  name: string,
  settings: Parameters<typeof clusterDomain>[1] & { overrides?: JsonObject },
): string {
  return String(
    clusterField(settings.overrides, "configuration.ingress.domain") ?? `apps.${clusterDomain(name, settings)}`,
  );
}

/** The domain of the console. If the ingress configuration has no `domain`, HyperShift uses its `appsDomain`. */
export function consoleDomain(name: string, settings: Parameters<typeof appsDomain>[1]): string {
  const field = (key: "domain" | "appsDomain"): unknown =>
    clusterField(settings.overrides, `configuration.ingress.${key}`);
  return String(field("domain") || field("appsDomain") || appsDomain(name, settings));
}
