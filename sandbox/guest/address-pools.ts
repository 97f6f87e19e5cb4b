import { IPv4 } from "ipaddr.js";
import type { KubeObject } from "../common/kubernetes";
import { addressOf, type Service } from "../common/services";

// After controller/service.go and internal/allocator of metallb/metallb, for IPv4 and with no shared addresses.

export type AddressPool = KubeObject<{ addresses?: string[]; autoAssign?: boolean; avoidBuggyIPs?: boolean }>;

export type Allocation = { readonly ip: string; readonly pool: string } | { readonly error: string };

function toNumber(address: IPv4): number {
  return address.octets.reduce((sum, octet) => sum * 256 + octet, 0);
}

/** Each entry is a CIDR or a range. A bare address is neither. */
function rangesOf({ spec }: AddressPool): [first: number, last: number][] {
  return (spec?.addresses ?? []).flatMap((entry): [number, number][] => {
    if (IPv4.isValidCIDR(entry))
      return [[toNumber(IPv4.networkAddressFromCIDR(entry)), toNumber(IPv4.broadcastAddressFromCIDR(entry))]];
    const [first = "", last = ""] = entry.split("-").map((end) => end.trim());
    if (![first, last].every((end) => IPv4.isValidFourPartDecimal(end))) return [];
    return [[toNumber(IPv4.parse(first)), toNumber(IPv4.parse(last))]];
  });
}

function holds(pool: AddressPool, ip: string): boolean {
  if (!IPv4.isValidFourPartDecimal(ip) || (pool.spec?.avoidBuggyIPs && /\.(0|255)$/.test(ip))) return false;
  const wanted = toNumber(IPv4.parse(ip));
  return rangesOf(pool).some(([first, last]) => first <= wanted && wanted <= last);
}

function firstFree(pool: AddressPool, users: ReadonlyMap<string, string>): string | undefined {
  for (const [first, last] of rangesOf(pool)) {
    for (let next = first; next <= last; next++) {
      const ip = [24, 16, 8, 0].map((shift) => (next >>> shift) & 255).join(".");
      if (!users.has(ip) && holds(pool, ip)) return ip;
    }
  }
  return undefined;
}

function annotation({ metadata: { annotations = {} } }: Service, key: string): string | undefined {
  return annotations[`metallb.io/${key}`] ?? annotations[`metallb.universe.tf/${key}`];
}

/** `users` names the other Service that has each address. A Service keeps its own for as long as that still fits. */
export function allocate(service: Service, pools: AddressPool[], users: ReadonlyMap<string, string>): Allocation {
  const [poolName, annotated] = [annotation(service, "address-pool"), annotation(service, "loadBalancerIPs")];
  if (annotated && service.spec?.loadBalancerIP)
    return { error: "service can not have both metallb.io/loadBalancerIPs and svc.Spec.LoadBalancerIP" };
  const assign = (ip: string): Allocation => {
    const pool = pools.find((one) => holds(one, ip))?.metadata.name;
    if (!pool) return { error: `["${ip}"] is not allowed in config` };
    if (users.has(ip)) return { error: `can't change sharing key, address also in use by ${users.get(ip)}` };
    if (poolName && pool !== poolName)
      return {
        error: `requested loadBalancer IP(s) ["${ip}"] is not compatible with requested address pool ${poolName}`,
      };
    return { ip, pool };
  };
  const wanted = annotated?.trim() || service.spec?.loadBalancerIP;
  if (wanted) return assign(wanted);
  const kept = assign(addressOf(service) ?? "");
  if ("ip" in kept) return kept;

  const candidates = pools.filter(({ metadata, spec }) =>
    poolName ? metadata.name === poolName : spec?.autoAssign !== false,
  );
  if (poolName && candidates.length === 0) return { error: `unknown pool "${poolName}"` };
  const free = candidates.map((pool) => firstFree(pool, users)).find(Boolean);
  return free ? assign(free) : { error: `no available IPs${poolName ? ` in pool ${poolName}` : ""}` };
}
