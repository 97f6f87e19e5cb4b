import { randomUUID } from "node:crypto";
import ipaddr from "ipaddr.js";
import { sha256 } from "../../components/input/digest";
import { digestMark } from "../../components/run/mark";

/** Address offsets within the subnet. The workers of hosted clusters count down from the subnet's end. */
export const PLACES = { gateway: 1, api: 5, ingress: 6, masters: 11, firstLease: 20, lastLease: 50, workers: 51 };

export function addressAt(cidr: string, place: number): string {
  const [a = 0, b = 0, c = 0] = ipaddr.parseCIDR(cidr)[0].toByteArray();
  return [a, b, c + (place >> 8), place & 255].join(".");
}

export function lastPlace(cidr: string): number {
  return 2 ** (32 - ipaddr.parseCIDR(cidr)[1]) - 2;
}

/** Counts down from the subnet's end, as far as the lab's first worker. */
export function lastFreeAddress(cidr: string, taken: readonly string[]): string | undefined {
  for (let place = lastPlace(cidr); place >= PLACES.workers; place--) {
    if (!taken.includes(addressAt(cidr, place))) return addressAt(cidr, place);
  }
  return undefined;
}

export function macOf(owner: string, machine: string): string {
  return `52${sha256(`${owner} ${machine}`).slice(0, 10).replace(/../g, ":$&")}`;
}

/** The UUID of each domain, network and pool starts with its stack's mark. Pools have no other place for one. */
export function uuidMark(owner: string): string {
  return digestMark(12, owner).replace(/^.{8}/, "$&-");
}

/**
 * The stack's mark, followed by random digits. Each run reuses a live object's UUID, so a step gets a new one, and runs
 * again, exactly when its object is gone.
 */
export function freshUuid(owner: string): string {
  return uuidMark(owner) + randomUUID().slice(13);
}

const ROUTES = [
  "console-openshift-console",
  "oauth-openshift",
  "downloads-openshift-console",
  "assisted-image-service-multicluster-engine",
];

/** A hosts file has no wildcard, so these are the routes that a person and this program need. */
export function hostsLines({ domain, api, ingress }: LabAddresses): string[] {
  return [`${api} api.${domain}`, ...ROUTES.map((route) => `${ingress} ${route}.apps.${domain}`)];
}

/** A lab's domain, and the addresses of its API and its ingress. */
export interface LabAddresses {
  readonly domain: string;
  readonly api: string;
  readonly ingress: string;
}
