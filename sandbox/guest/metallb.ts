import { plainConditions } from "../agent/engine";
import { type KubeObject, qualifiedName, SERVICE } from "../common/kubernetes";
import { addressOf, type Service } from "../common/services";
import { shortHash } from "../simulator/objects";
import { type AddressPool, allocate, type Allocation } from "./address-pools";
import { runningIn } from "./csvs";
import { leadsToRouter } from "./ingress";
import { enforce, type Inside } from "./inside";
import { ADDRESS_POOL, L2_ADVERTISEMENT, METALLB } from "./kinds";

const FROM_POOL = "metallb.io/ip-allocated-from-pool";

type Advertisement = KubeObject<{
  ipAddressPools?: string[];
  ipAddressPoolSelectors?: { matchLabels?: Record<string, string> }[];
}>;

/** After controllers/metallb_controller.go and pkg/status of metallb-operator. Says whether MetalLB itself runs. */
async function deploy(namespace: string, { world, elapsed }: Inside): Promise<boolean> {
  let runs = false;
  for (const instance of await world.all({ ...METALLB, namespace })) {
    const { name } = instance.metadata;
    const isMisnamed = name !== "metallb";
    const isUp = !isMisnamed && elapsed(instance, "deploy");
    const conditions = plainConditions(instance, {
      Available: [isUp, "Available"],
      Upgradeable: [isUp, "Upgradeable"],
      Progressing: [!isUp && !isMisnamed, "Progressing"],
      Degraded: isMisnamed
        ? [true, "IncorrectMetalLBResourceName", `Incorrect MetalLB resource name: ${name}`]
        : [false, "Degraded"],
    });
    await world.setStatus(METALLB, instance, { conditions });
    runs ||= isUp;
  }
  return runs;
}

/** One that neither names nor selects a pool is for all pools. */
function advertises({ spec }: Advertisement, { metadata: { name, labels } }: AddressPool): boolean {
  const { ipAddressPools: names = [], ipAddressPoolSelectors: selectors = [] } = spec ?? {};
  const isSelected = selectors.some(({ matchLabels = {} }) =>
    Object.entries(matchLabels).every(([key, value]) => labels?.[key] === value),
  );
  return names.length + selectors.length === 0 || names.includes(name) || isSelected;
}

/** The real controller says why a Service has no address only in an Event. */
async function record(service: Service, allocation: Allocation, { world }: Inside): Promise<void> {
  const { name, namespace, uid, annotations } = service.metadata;
  const { ip, pool } = "ip" in allocation ? allocation : {};
  if ("error" in allocation) {
    await enforce(world, {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: `${name}.${shortHash(uid, allocation.error)}`, namespace },
      involvedObject: { ...SERVICE, name, namespace, uid },
      source: { component: "metallb-controller" },
      type: "Warning",
      reason: "AllocationFailed",
      message: `Failed to allocate IP for "${namespace}/${name}": ${allocation.error}`,
    });
  }
  const change = { metadata: { annotations: { [FROM_POOL]: pool ?? null } } };
  const latest = annotations?.[FROM_POOL] === pool ? service : await world.patched(SERVICE, service, change);
  if (addressOf(service) !== ip)
    await world.setStatus(SERVICE, latest, { loadBalancer: ip ? { ingress: [{ ip }] } : {} });
}

/**
 * MetalLB reads its configuration only from the operator's namespace. A pool alone gives a Service its address, but
 * nobody can reach that address until an advertisement covers the pool.
 */
export async function metallb(inside: Inside): Promise<void> {
  const { world, report } = inside;
  const namespace = await runningIn("metallb-operator", inside);
  const announced: string[] = [];
  if (namespace && (await deploy(namespace, inside))) {
    const pools = await world.all<AddressPool>({ ...ADDRESS_POOL, namespace });
    const advertisements = await world.all<Advertisement>({ ...L2_ADVERTISEMENT, namespace });
    const advertised = pools.filter((pool) => advertisements.some((one) => advertises(one, pool)));
    const services = (await world.all<Service>(SERVICE)).filter(
      ({ spec }) => spec?.type === "LoadBalancer" && !spec.loadBalancerClass,
    );
    const users = new Map<string, string>();
    // Those that have an address go first, so that no newcomer takes it.
    for (const service of [...services.filter(addressOf), ...services.filter((one) => !addressOf(one))]) {
      const allocation = allocate(service, pools, users);
      await record(service, allocation, inside);
      if ("error" in allocation) continue;
      users.set(allocation.ip, qualifiedName(service.metadata));
      if (leadsToRouter(service) && advertised.some(({ metadata }) => metadata.name === allocation.pool))
        announced.push(allocation.ip);
    }
  }
  report.routerAddresses = announced;
}
