import { sha256 } from "../input/digest";
import { dnsLabel } from "../input/fields";
import type { JsonObject } from "../input/json";
import { clusterField } from "./hosted-cluster-api";

const LONGEST_LABEL = 63;

/** In the CLI's form, but the same on every run, and different for clusters of one name in two stacks. */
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

/** What stands for any text in an object's name: the text itself if it is a DNS label, or else a label that only it gets. */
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

/** What `api.` and `*.apps.` stand before. */
export function clusterDomain(
  name: string,
  { baseDomain, baseDomainPrefix = name }: { baseDomain: string; baseDomainPrefix?: string },
): string {
  return baseDomainPrefix === "none" ? baseDomain : `${baseDomainPrefix}.${baseDomain}`;
}

/** What the cluster's routes end in. */
export function appsDomain(
  name: string,
  settings: Parameters<typeof clusterDomain>[1] & { overrides?: JsonObject },
): string {
  return String(
    clusterField(settings.overrides, "configuration.ingress.domain") ?? `apps.${clusterDomain(name, settings)}`,
  );
}

/** What the console's name ends in. With no `domain`, HyperShift takes `appsDomain` in its place. */
export function consoleDomain(name: string, settings: Parameters<typeof appsDomain>[1]): string {
  const field = (key: "domain" | "appsDomain"): unknown =>
    clusterField(settings.overrides, `configuration.ingress.${key}`);
  return String(field("domain") || field("appsDomain") || appsDomain(name, settings));
}
