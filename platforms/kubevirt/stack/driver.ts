import type { ClusterPlatform } from "../../../components/hosted-cluster/platform";
import { deepMerge, pick } from "../../../components/input/json";
import type { Driver, FleetRun } from "../../../components/platform/driver";
import { unknownInPreview } from "../../../components/run/values";
import { infraClusterOf, kubevirtCluster } from "../platform";
import { kubevirtPool } from "../pool-platform";
import { kubevirtClusterShape, kubevirtPoolShape } from "../settings";
import type { KubeVirtConfig } from "./schema";

/** The load balancer's ports come from the running cluster, so `render` cannot show it. */
const WITHOUT_BALANCER = { routerLoadBalancer: "none" } as const;

export function kubevirtDriver(config: KubeVirtConfig, run: FleetRun): Driver<KubeVirtConfig> {
  const { offline } = run;
  return {
    declareShared(management) {
      const provider = run.dnsProvider(management);
      const dns = provider && { provider, ttl: config.dns?.ttl };
      return {
        declareClusterParts({ settings }) {
          const platform = kubevirtCluster({
            ...pick(settings, kubevirtClusterShape),
            dns,
            ...(offline && WITHOUT_BALANCER),
          });
          return {
            platform: offline && !settings.baseDomain ? withEmptyDomain(platform) : platform,
            complete({ claim }) {
              const ingress = infraClusterOf(claim)?.ingress;
              return ingress ? { ingressAddress: unknownInPreview(ingress.then(({ seen }) => seen?.[0])) } : {};
            },
            pool: (pool) => kubevirtPool(pick(pool, kubevirtPoolShape)),
          };
        },
      };
    },
  };
}

/**
 * `render` prints `dns.baseDomain: ""` as the CLI does. `up` leaves the field out, which means the same to the operator
 * and can never overwrite the domain that it has filled in.
 */
function withEmptyDomain(platform: ClusterPlatform): ClusterPlatform {
  return {
    ...platform,
    forCluster(cluster) {
      const { spec = platform.spec, ...rest } = platform.forCluster?.(cluster) ?? {};
      return { ...rest, spec: (nameOf) => deepMerge(spec(nameOf), { dns: { baseDomain: "" } }) };
    },
  };
}
