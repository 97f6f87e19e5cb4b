import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { HostedClusterSpec, LiveCluster } from "../hypershift/hosted-cluster-api";
import { isInNetwork, isIpv6 } from "../input/addresses";
import { isSameRelease } from "../input/release";

const IMAGE_ANNOTATION = "hypershift.openshift.io/control-plane-operator-image";

interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/**
 * Whether a new release of the cluster rolls all of its pools at once. Nodes that reach the API through an HTTPS proxy
 * run a relay from the control plane's release, and its image is part of their boot configuration.
 */
export function upgradeRollsPools(
  cluster: LiveCluster,
  wantedSpec: HostedClusterSpec,
  isPrivate = false,
): "yes" | "no" | "maybe" {
  const { spec = {}, metadata } = cluster;
  const relayRelease = ({ controlPlaneRelease, release }: HostedClusterSpec): string | undefined =>
    controlPlaneRelease?.image ?? release?.image;
  if (isSameRelease(relayRelease(spec), relayRelease(wantedSpec)) || metadata.annotations?.[IMAGE_ANNOTATION])
    return "no";
  const { httpsProxy, noProxy = "" } = spec.configuration?.proxy ?? {};
  if (!httpsProxy || isPrivate) return "no";

  const entries = noProxy.split(",").map((entry) => entry.trim().toLowerCase());
  const { serviceNetwork, clusterNetwork, apiServer } = spec.networking ?? {};
  const networks = [serviceNetwork, clusterNetwork].flatMap((list) => list?.[0]?.cidr ?? []);
  if (noProxy.includes("kubernetes") || networks.some((network) => entries.includes(network))) return "no";

  const onNode = {
    host: apiServer?.advertiseAddress ?? (isIpv6(networks[0] ?? "") ? "fd00::1" : "172.20.0.1"),
    port: apiServer?.port ?? 6443,
  };
  const endpoints = [onNode, cluster.status?.controlPlaneEndpoint ?? []].flat();
  // Operators up to release 4.22 look for the API's address in the text. Later ones match suffixes and networks.
  const byText = endpoints.some(({ host }) => noProxy.includes(host));
  const byRule = endpoints.some((endpoint) => entries.some((entry) => exempts(entry, endpoint)));
  if (byText !== byRule) return "maybe";
  return byRule ? "no" : "yes";
}

/** Whether one entry of `NO_PROXY` exempts this endpoint from the proxy, as Go reads the entry. */
function exempts(entry: string, { host, port }: Endpoint): boolean {
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) return isIP(host) !== 0 && isInNetwork(host, entry);
  const name = isIP(entry) ? entry : entry.replace(new RegExp(`:${port}$`), "").replace(/^\*(?=\.)|[[\]]/g, "");
  return host === name || (name !== "" && !isIP(host) && host.endsWith(name.startsWith(".") ? name : `.${name}`));
}
