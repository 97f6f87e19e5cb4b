import { isIP } from "node:net";
import { unreachableAddressConcerns } from "../../components/hosted-cluster/endpoint-concerns";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { isInNetwork, normalizeAddress } from "../../components/input/addresses";
import { type Concern, refusedIfNew, warning } from "../../components/input/concerns";
import { valueAt } from "../../components/input/json";
import { listAt } from "../../components/input/lists";
import { type NmState, normalizeMac } from "./settings";

/** What a host's settings say of its network. */
export interface NetworkedHost {
  readonly name: string;
  /** The host's key, for messages. */
  readonly key: string;
  readonly mac?: string;
  readonly nmState?: NmState;
  readonly powervs?: { readonly ipAddress?: string };
  readonly powervc?: { readonly ipAddress?: string };
}

/** A MAC, address or interface name that a host uses, with its key relative to the host. */
interface Use {
  readonly value: string;
  readonly key: string;
}

/** The interfaces that nmstate will bring up. */
function interfacesOf(nmState: NmState | undefined): { entry: unknown; key: string }[] {
  return listAt(nmState?.config, "interfaces")
    .map((entry, index) => ({ entry, key: `nmState.config.interfaces.${index}` }))
    .filter(({ entry }) => !["absent", "down", "ignore"].includes(String(valueAt(entry, "state"))));
}

/** Every host may have the same loopback and link-local addresses. */
function isLocal(address: string): boolean {
  return ["127.0.0.0/8", "169.254.0.0/16", "::1/128", "fe80::/10"].some((network) => isInNetwork(address, network));
}

function staticAddresses({ nmState, powervs, powervc }: NetworkedHost): Use[] {
  const configured = interfacesOf(nmState).flatMap(({ entry, key }) =>
    ["ipv4", "ipv6"]
      .filter((family) => String(valueAt(entry, `${family}.enabled`)) !== "false")
      .flatMap((family) =>
        listAt(entry, `${family}.address`).map((address, index) => ({
          value: String(valueAt(address, "ip")).split("/")[0],
          key: `${key}.${family}.address.${index}.ip`,
        })),
      ),
  );
  const assigned = [
    { value: powervs?.ipAddress, key: "powervs.ipAddress" },
    { value: powervc?.ipAddress, key: "powervc.ipAddress" },
  ];
  return [...configured, ...assigned]
    .flatMap(({ value = "", key }) => (isIP(value) ? { value: normalizeAddress(value), key } : []))
    .filter(({ value }) => !isLocal(value));
}

/** The MACs in `nmState.interfaces`. The image uses them to pick a machine's static network and name its interfaces. */
function mappedMacs({ nmState }: NetworkedHost): Use[] {
  return Object.entries(nmState?.interfaces ?? {}).map(([name, value]) => ({
    value,
    key: `nmState.interfaces.${name}`,
  }));
}

/** The `mac-address` values in `nmState.config`. */
function configuredMacs({ nmState }: NetworkedHost): (Use & { entry: unknown })[] {
  return interfacesOf(nmState).flatMap(({ entry, key }) => {
    const value = normalizeMac(String(valueAt(entry, "mac-address")));
    return value ? { value, key: `${key}.mac-address`, entry } : [];
  });
}

/** The configured MACs that must be unique. A bond's ports share its MAC, so they count only if identified by MAC. */
function ethernetMacs(host: NetworkedHost): Use[] {
  const ports = interfacesOf(host.nmState).flatMap(({ entry }) => [
    ...["port", "ports", "slaves"].flatMap((list) => listAt(entry, `link-aggregation.${list}`)),
    ...listAt(entry, "link-aggregation.ports-config").map((port) => valueAt(port, "name")),
  ]);
  return configuredMacs(host).filter(
    ({ entry }) =>
      valueAt(entry, "type") === "ethernet" &&
      (valueAt(entry, "identifier") === "mac-address" || !ports.includes(valueAt(entry, "name"))),
  );
}

function interfaceNames({ nmState }: NetworkedHost): Use[] {
  // An Open vSwitch bridge and its interface may share a name.
  return interfacesOf(nmState)
    .filter(({ entry }) => valueAt(entry, "name") && valueAt(entry, "type") !== "ovs-bridge")
    .map(({ entry, key }) => ({ value: String(valueAt(entry, "name")), key: `${key}.name` }));
}

function repeatsWithin(host: NetworkedHost): Concern[] {
  return [mappedMacs, ethernetMacs, staticAddresses, interfaceNames].flatMap((usesOf) =>
    usesOf(host).flatMap(({ value, key }, index, all) => {
      const first = all.slice(0, index).find((other) => other.value === value);
      const message = `repeats ${value} from ${first?.key}. Give each interface its own.`;
      return first ? refusedIfNew(`${host.key}.${key}`, message) : [];
    }),
  );
}

/** Finds each MAC or address that an earlier host also uses, or that is the `mac` of any other host. */
function repeatsBetween(hosts: readonly NetworkedHost[]): { use: Use; host: NetworkedHost; holder: NetworkedHost }[] {
  const holders = new Map<string | undefined, NetworkedHost>(hosts.map((host) => [host.mac, host]));
  return hosts.flatMap((host) =>
    [...mappedMacs(host), ...configuredMacs(host), ...staticAddresses(host)].flatMap((use) => {
      const holder = holders.get(use.value) ?? host;
      holders.set(use.value, holder);
      return holder === host ? [] : { use, host, holder };
    }),
  );
}

/** Finds values that must be unique but repeat among one cluster's hosts, as happens when a block is copied. */
export function duplicateConcerns(hosts: readonly NetworkedHost[]): Concern[] {
  const between = repeatsBetween(hosts).map(({ use, host, holder }) =>
    refusedIfNew(`${host.key}.${use.key}`, `${use.value} is also that of the host ${holder.name}. Give each its own.`),
  );
  return [...hosts.flatMap(repeatsWithin), ...between];
}

/** Finds repeats between clusters. A repeated IP address is only a warning, since the networks may be separate. */
export function duplicatesAcross(clusters: readonly (readonly NetworkedHost[])[]): Concern[] {
  const clusterOf = new Map(clusters.flatMap((hosts) => hosts.map((host) => [host, hosts] as const)));
  return repeatsBetween(clusters.flat())
    .filter(({ host, holder }) => clusterOf.get(host) !== clusterOf.get(holder))
    .map(({ use: { value, key }, host, holder }) => {
      const message = `${value} is also that of ${holder.key}. Give each its own`;
      return isIP(value)
        ? warning(`${host.key}.${key}`, `${message}, unless their networks are apart.`)
        : refusedIfNew(`${host.key}.${key}`, `${message}.`);
    });
}

/** Finds a host's own, router and name server addresses that lie in its cluster's pod or service network. */
export function addressConcerns(host: NetworkedHost, cluster: ClusterSettings): Concern[] {
  const config = host.nmState?.config;
  const routers = listAt(config, "routes.config").map((route, index) => ({
    value: String(valueAt(route, "next-hop-address")),
    key: `nmState.config.routes.config.${index}.next-hop-address`,
  }));
  const nameServers = listAt(config, "dns-resolver.config.server").map((server, index) => ({
    value: String(server),
    key: `nmState.config.dns-resolver.config.server.${index}`,
  }));
  return [...staticAddresses(host), ...routers, ...nameServers].flatMap(({ value, key }) =>
    unreachableAddressConcerns(cluster, `${host.key}.${key}`, value),
  );
}
