import { valueAt } from "../input/json";
import { HOSTED_CLUSTER, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Report } from "../run/scope";
import { exclusivePartOf, endpointsIn, isInPortRange, USUAL_NODE_PORTS } from "./endpoint-concerns";

const NETWORK_CONFIG = { apiVersion: "config.openshift.io/v1", kind: "Network", name: "cluster" };

/** The hosted cluster that has each node port and hostname, whichever stack made it. */
function holders(live: Snapshot): Promise<Map<string | undefined, string>> {
  return live.once("clusters by endpoint", async () => {
    const holdings = (await live.list(HOSTED_CLUSTER)).flatMap(({ metadata, spec }) =>
      endpointsIn(spec?.services, String).map(
        (found) => [exclusivePartOf(found)?.thing, qualifiedName(metadata)] as const,
      ),
    );
    return new Map(holdings);
  });
}

/** Whether the management cluster can give a new cluster the node ports and hostnames in its spec's `services`. */
export async function checkEndpoints(live: Snapshot, report: Report, key: string, services: unknown): Promise<void> {
  for (const endpoint of endpointsIn(services, (service, field) => `${key}.services.${service}.${field}`)) {
    const exclusive = exclusivePartOf(endpoint);
    if (!exclusive) continue;
    const holder = (await holders(live)).get(exclusive.thing);
    if (holder) report.error(exclusive.key, `the hosted cluster ${holder} has the ${exclusive.thing}. Choose another.`);

    // Only OpenShift says what its range is.
    const network = endpoint.port ? await live.get(NETWORK_CONFIG) : undefined;
    const range = String(valueAt(network, "spec.serviceNodePortRange") || USUAL_NODE_PORTS);
    if (network && endpoint.port && !isInPortRange(endpoint.port, range))
      report.error(exclusive.key, `the management cluster's node ports are ${range}. Choose one of those.`);
  }
}
