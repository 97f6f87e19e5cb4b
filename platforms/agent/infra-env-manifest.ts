import type { Input, Output } from "@pulumi/pulumi";
import type { z } from "zod";
import { proxySchema } from "../../components/hosted-cluster/access-settings";
import { certificates, sshKey } from "../../components/input/credentials";
import { sha256 } from "../../components/input/digest";
import { dnsLabel } from "../../components/input/fields";
import { deepMerge, type JsonObject, valueAt, withoutEmpty } from "../../components/input/json";
import { fileFor, mapOf, optional, required, type Section, section } from "../../components/input/schema";
import { condition, describeCondition, type KubeObject, type Manifest } from "../../components/kubernetes/objects";
import { DONE, failing, type Progress, waiting } from "../../components/management/progress";
import { architecture, INFRA_ENV, NM_STATE_CONFIG, SPELLINGS } from "./kinds";
import { discoveryShape, interfaceMacs, mac, nmStateSchema } from "./settings";

const ownShape = {
  arch: required(architecture, "The hosts' architecture."),
  sshKey: optional(sshKey, "The public keys that may log in to a host in discovery."),
  sshKeyFile: fileFor("sshKey"),
  proxy: optional(proxySchema, "The proxy through which hosts reach the outside."),
  additionalTrustBundle: optional(certificates, "CA certificates that hosts trust."),
  staticHosts: optional(
    mapOf(dnsLabel, section({ mac: required(mac, "Its MAC."), nmState: required(nmStateSchema, "Its network.") })),
    "The hosts that have static addresses, by name.",
  ),
};

export const infraEnvSchema: Section<typeof discoveryShape & typeof ownShape> = section({
  ...discoveryShape,
  ...ownShape,
});

export type InfraEnvSettings = z.output<typeof infraEnvSchema>;

export type LiveInfraEnv = KubeObject<
  JsonObject,
  {
    isoDownloadURL?: string;
    createdTime?: string;
    bootArtifacts?: { kernel?: string; initrd?: string; rootfs?: string };
  }
>;

/** The service looks for NMStateConfigs in every namespace, so the value is unique to one InfraEnv. */
function networkLabels(name: string, namespace: string): Record<string, string> {
  return { "pulumi-hypershift/infraenv": sha256(`${namespace}/${name}`).slice(0, 32) };
}

/** Holds a digest of the static networks, because they change the image without changing the InfraEnv's spec. */
export const NETWORKS_ANNOTATION = "pulumi-hypershift/static-networks";

/** The assisted service reads a final newline as an empty SSH key, and allows only one space between a key's parts. */
function authorizedKeys(keys: Input<string> | undefined): Input<string> | undefined {
  const tidy = (text: string): string =>
    text
      .split("\n")
      .map((line) => line.trim().replace(/^(\S+)\s+(\S+)(\s?)/, (_, type, key, gap) => `${type} ${key}${gap && " "}`))
      .filter((line) => line !== "" && !line.startsWith("#"))
      .join("\n");
  if (keys === undefined) return undefined;
  if (typeof keys === "string") return tidy(keys);
  return keys instanceof Promise ? keys.then(tidy) : (keys as Output<string>).apply(tidy);
}

export function infraEnvManifest(
  name: string,
  { namespace, pullSecretName }: { namespace: string; pullSecretName?: string },
  settings: InfraEnvSettings,
  hide: (secret: Input<string>) => Input<string>,
): Manifest {
  const { proxy, staticHosts = {} } = settings;
  const hidden = (secret: Input<string> | undefined): Input<string> | undefined => secret && hide(secret);
  const networks = Object.keys(staticHosts)
    .sort()
    .map((host) => staticHosts[host]);
  const spec = withoutEmpty({
    cpuArchitecture: SPELLINGS[settings.arch].service,
    pullSecretRef: { name: pullSecretName },
    osImageVersion: settings.osImageVersion,
    imageType: settings.imageType,
    sshAuthorizedKey: authorizedKeys(settings.sshKey),
    additionalNTPSources: settings.additionalNTPSources,
    additionalTrustBundle: [settings.additionalTrustBundle, proxy?.trustedCA].join("") || undefined,
    kernelArguments: settings.kernelArguments?.map((value) => ({ operation: "append", value })),
    proxy: { httpProxy: hidden(proxy?.httpProxy), httpsProxy: hidden(proxy?.httpsProxy), noProxy: proxy?.noProxy },
    nmStateConfigLabelSelector: { matchLabels: networkLabels(name, namespace) },
  });
  const annotations = { [NETWORKS_ANNOTATION]: sha256(JSON.stringify(networks)).slice(0, 16) };
  return { ...INFRA_ENV, metadata: { name, namespace, annotations }, spec: deepMerge(spec, settings.overrides) };
}

/** The kernel arguments are read from the final spec, since `overrides` may set them. */
export function appendedArguments({ spec }: Manifest): string[] | undefined {
  const given = valueAt(spec, "kernelArguments");
  return Array.isArray(given) && given.length > 0 ? given.map((entry) => String(valueAt(entry, "value"))) : undefined;
}

export function nmStateManifests(name: string, namespace: string, { staticHosts = {} }: InfraEnvSettings): Manifest[] {
  return Object.entries(staticHosts).map(([host, { mac: own, nmState }]) => {
    const macs = interfaceMacs(nmState, own);
    const interfaces = Object.keys(macs)
      .sort()
      .map((link) => ({ name: link, macAddress: macs[link] }));
    return {
      ...NM_STATE_CONFIG,
      metadata: { name: `${name}-${host}`, namespace, labels: networkLabels(name, namespace) },
      spec: { config: nmState.config, interfaces },
    };
  });
}

/**
 * Removes secrets from a message of the assisted service. It quotes a pull secret or a proxy URL that it rejects, and
 * its own URLs hold a token that never expires.
 */
export function redacted(message: string): string {
  const secret = /pull[- ]?secret|dockerconfigjson|auths/i.exec(message);
  if (secret) return "the service rejects the pull secret. Its message quotes the secret, so it is left out here.";
  return withoutTokens(message);
}

export function withoutTokens(message: string): string {
  return message
    .replace(/(?<=:\/\/)\S*@/g, "[secret]@")
    .replace(/(byapikey\/|bytoken\/|api_key=|image_token=)[^\s/&"]+/g, "$1[secret]");
}

export function assessInfraEnv(infraEnv: LiveInfraEnv): Progress {
  const created = condition(infraEnv, "ImageCreated");
  if (created?.status === "True" && infraEnv.status?.isoDownloadURL) return DONE;
  const words = created && describeCondition({ ...created, message: redacted(created.message ?? "") });
  // A service that has just been given a new OS image does not know it until it has restarted.
  const isFault = created?.reason === "ImageCreationError" && !/OS ?image|RHCOS/i.test(words ?? "");
  return words && isFault ? failing(words) : waiting("making its image", words);
}
