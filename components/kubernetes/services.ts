import type { KubeObject } from "./objects";

// Finds the targets of a cluster's DNS records. A record points at IP addresses, or at one other DNS name.

export type LiveService = KubeObject<
  { ports?: { name?: string; nodePort?: number }[] },
  { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] } }
>;

/** The addresses of a Service's load balancer, or else its one DNS name. */
export function balancerTargets(service: LiveService | undefined): string[] {
  const entries = service?.status?.loadBalancer?.ingress ?? [];
  const addresses = entries.flatMap(({ ip }) => ip ?? []).sort();
  return addresses.length > 0 ? addresses : entries.flatMap(({ hostname }) => hostname ?? []).slice(0, 1);
}
