import { sandboxConfig } from "../e2e/support/configs";

/** A stack of like clusters with three pools each, with an ingress address and a DNS record for each. */
export function fleet(size) {
  const pool = () => ({ replicas: 2, flavor: "m1.large" });
  return sandboxConfig(Object.fromEntries(Array.from({ length: size }, (_, index) => [`c${index}`, {}])), {
    timeouts: {},
    clusterDefaults: { baseDomain: "example.com", release: "4.20.4", nodePools: { a: pool(), b: pool(), c: pool() } },
  });
}
