import { isIP } from "node:net";
import type { OsImage } from "../common/assisted-kinds";
import { type JsonObject, valueAt } from "../common/json";

// What the assisted service refuses in an InfraEnv, and what it keeps of one in its database. The sources are in
// openshift/assisted-service at release-ocm-2.15.

/** `sshPublicKeyRegex` in internal/cluster/validations/validations.go. */
const KEY_STARTS = [
  "ssh-rsa AAAAB3NzaC1yc2",
  "ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNT",
  "ecdsa-sha2-nistp384 AAAAE2VjZHNhLXNoYTItbmlzdHAzODQAAAAIbmlzdHAzOD",
  "ecdsa-sha2-nistp521 AAAAE2VjZHNhLXNoYTItbmlzdHA1MjEAAAAIbmlzdHA1Mj",
  "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5",
  "ssh-dss AAAAB3NzaC1kc3",
];
const SSH_KEY = new RegExp(`^(${KEY_STARTS.join("|")})[0-9A-Za-z+/]+={0,3}( .*)?$`);

function textAt(spec: JsonObject, path: string): string {
  return String(valueAt(spec, path) ?? "");
}

/** `ValidateSSHPublicKey`, to which an empty last line is a key like any other. */
function sshKeyError(keys: string): string | undefined {
  const bad = keys.split("\n").find((line) => !SSH_KEY.test(line.trim()));
  if (bad === undefined) return undefined;
  return `SSH key: ${bad.trim()} does not match any supported type: ssh-rsa, ssh-ed25519, ecdsa-[VARIANT]`;
}

/** `validateNoProxyEntry` in pkg/validations/validations.go. */
function isNoProxyEntry(entry: string): boolean {
  const bare = entry.replace(/^\./, "");
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(bare) ?? [];
  if (bits) return isIP(network) > 0 && Number(bits) <= (isIP(network) === 4 ? 32 : 128);
  return isIP(bare) > 0 || /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*[._]?$/.test(bare);
}

/** `validateProxySettings` in internal/bminventory/inventory.go. A `*` anywhere lets the whole of `noProxy` pass. */
function proxyError(spec: JsonObject): string | undefined {
  for (const [field, name] of Object.entries({ httpProxy: "HTTP", httpsProxy: "HTTPS" })) {
    const url = textAt(spec, `proxy.${field}`);
    if (/^https:/i.test(url))
      return `Failed to validate ${name} Proxy: The URL scheme must be http; https is currently not supported: '${url}'`;
    if (url && !url.startsWith("http://"))
      return `Failed to validate ${name} Proxy: Proxy URL format is not valid: '${url}'`;
  }
  const noProxy = textAt(spec, "proxy.noProxy");
  const entries = noProxy === "" || noProxy.includes("*") ? [] : noProxy.split(",");
  for (const [index, entry] of entries.entries()) {
    if (entries.indexOf(entry) < index) return `duplicate no_proxy entry defined: ${entry}`;
    if (!isNoProxyEntry(entry)) return `${entry} is not a valid no_proxy entry`;
  }
  return undefined;
}

/** `ValidateNTPSource` in pkg/validations/validations.go. */
function ntpError({ additionalNTPSources }: JsonObject): string | undefined {
  const sources = (additionalNTPSources ?? []) as string[];
  const valid = sources.every((source) => isIP(source) || /^[a-z0-9][a-z0-9.-]{0,61}[a-z0-9]$/.test(source));
  return valid ? undefined : `Invalid NTP source: ${sources.join(",")}`;
}

/** `ValidatePEMCertificateBundle`, which wants another certificate for as long as any text is left. */
function bundleError(spec: JsonObject): string | undefined {
  return /^$|-----END CERTIFICATE-----\n?$/.test(textAt(spec, "additionalTrustBundle")) ? undefined : "invalid block";
}

/** `validateMacInterfaceName` in pkg/staticnetworkconfig/generator.go. */
function networkError(networks: readonly JsonObject[]): string | undefined {
  const index = networks.findIndex(({ interfaces = [] }) => {
    const macs = (interfaces as { macAddress: string }[]).map(({ macAddress }) => macAddress);
    return new Set(macs).size < macs.length;
  });
  return index < 0 ? undefined : `MACs and Interfaces for host ${index} must be unique`;
}

/** With no list, the service has its built-in images. */
function hasImage({ cpuArchitecture, osImageVersion }: JsonObject, images: readonly OsImage[] | undefined): boolean {
  if (!images) return ["x86_64", "arm64", "aarch64", "ppc64le"].includes(String(cpuArchitecture));
  return images.some(
    (image) =>
      image.cpuArchitecture === cpuArchitecture &&
      image.openshiftVersion === (osImageVersion ?? image.openshiftVersion),
  );
}

export interface Request {
  readonly spec: JsonObject;
  /** The specs of its NMStateConfigs. */
  readonly networks?: readonly JsonObject[];
  /** The OS images with which the service was last started. */
  readonly images?: readonly OsImage[];
}

/** `createInfraEnv` in infraenv_controller.go, and `validateInfraEnvCreateParams`, which does not trim the key. */
export function creationError({ spec, networks = [], images }: Request): string | undefined {
  if (!hasImage(spec, images)) {
    return spec.osImageVersion
      ? "Specified OSImageVersion is missing from AgentServiceConfig"
      : `The requested CPU architecture (${String(spec.cpuArchitecture)}) isn't specified in OS images list`;
  }
  const keys = textAt(spec, "sshAuthorizedKey");
  const keyError = keys && sshKeyError(keys) ? "SSH key is not valid" : undefined;
  return proxyError(spec) ?? ntpError(spec) ?? keyError ?? networkError(networks) ?? bundleError(spec);
}

/** `UpdateInfraEnvInternal`, which does trim it. */
export function updateError({ spec, networks = [], images }: Request): string | undefined {
  const keys = textAt(spec, "sshAuthorizedKey").trim();
  const wanted = `version (${String(spec.osImageVersion)}) and CPU architecture (${String(spec.cpuArchitecture)})`;
  const imageError = hasImage(spec, images)
    ? undefined
    : `The requested OS image for ${wanted} isn't specified in OS images list`;
  return (
    (keys ? sshKeyError(keys) : undefined) ?? proxyError(spec) ?? ntpError(spec) ?? networkError(networks) ?? imageError
  );
}

/** `updateInfraEnv` in infraenv_controller.go sends none of these when it is empty, so the database keeps the old value. */
export function recordOf(spec: JsonObject, earlier: JsonObject = {}): JsonObject {
  const kept = (path: string): unknown => valueAt(spec, path) || valueAt(earlier, path);
  return {
    cpuArchitecture: spec.cpuArchitecture,
    imageType: spec.imageType,
    kernelArguments: spec.kernelArguments,
    additionalTrustBundle: textAt(spec, "additionalTrustBundle").trim(),
    sshAuthorizedKey: String(kept("sshAuthorizedKey") ?? "").trim(),
    osImageVersion: kept("osImageVersion"),
    additionalNTPSources: kept("additionalNTPSources"),
    ignitionConfigOverride: kept("ignitionConfigOverride"),
    proxy: { httpProxy: kept("proxy.httpProxy"), httpsProxy: kept("proxy.httpsProxy"), noProxy: kept("proxy.noProxy") },
  };
}
