import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { normalizeDomain, textField } from "./fields";
import { Invalid, show } from "./invalid";

export function normalizeAddress(input: string): string {
  if (!isIP(input.trim())) throw new Invalid(`${show(input)} is not an IP address. Write one such as 192.0.2.10.`);
  return ipaddr.parse(input.trim()).toString();
}

export function normalizeCidr(input: string): string {
  const written = input.trim();
  const family = isIP(written.split("/")[0] ?? "");
  if (!family || !(family === 4 ? ipaddr.IPv4 : ipaddr.IPv6).isValidCIDR(written)) {
    throw new Invalid(`${show(input)} is not a network. Write one such as 10.0.0.0/16.`);
  }
  const [address, bits] = parseCidr(written);
  const network = (family === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(written).toString();
  if (network !== address.toString()) {
    throw new Invalid(`${show(input)} is an address inside a network. The network is ${network}/${bits}.`);
  }
  return `${network}/${bits}`;
}

export function isIpv6(addressOrCidr: string): boolean {
  return addressOrCidr.includes(":");
}

/**
 * Each of a cluster's networks is compared with at most this many earlier ones. A cluster may have only six, and a list
 * of thousands would give millions of errors.
 */
export const MOST_COMPARED_NETWORKS = 16;

/** `ipaddr.parseCIDR` tries IPv6 first, and takes most of its time to throw and catch an error for an IPv4 network. */
export function parseCidr(network: string): [ipaddr.IPv4 | ipaddr.IPv6, number] {
  return (isIpv6(network) ? ipaddr.IPv6 : ipaddr.IPv4).parseCIDR(network);
}

export function cidrsOverlap(first: string, second: string): boolean {
  if (isIpv6(first) !== isIpv6(second)) return false;
  const [firstAddress, firstBits] = parseCidr(first);
  const [secondAddress, secondBits] = parseCidr(second);
  return firstAddress.match(secondAddress, Math.min(firstBits, secondBits));
}

export function isInNetwork(ipAddress: string, network: string): boolean {
  return cidrsOverlap(network, `${ipAddress}/${isIpv6(ipAddress) ? 128 : 32}`);
}

export const address = textField(normalizeAddress);

export const cidr = textField(normalizeCidr);

/** An IP address or a DNS name. */
export const host = textField((input) => (isIP(input.trim()) ? normalizeAddress(input) : normalizeDomain(input)));

export const ipv4 = address.refine((value) => !isIpv6(value), { error: "is an IPv6 address. Only IPv4 works here." });
export const ipv4Network = cidr.refine((value) => !isIpv6(value), {
  error: "is an IPv6 network. Only IPv4 works here.",
});
