import * as pulumi from "@pulumi/pulumi";
import { DnsRecords } from "../../components/dns/dns-records";
import { type DnsChoice, recordsFor } from "../../components/dns/provider";
import type { GuestCluster } from "../../components/guest/guest-cluster";
import { ROUTER_NAMESPACE } from "../../components/guest/ingress-manifests";
import { RemoteCluster } from "../../components/guest/remote-cluster";
import { followedBy, type Stage } from "../../components/guest/stage";
import { appsDomain } from "../../components/hypershift/names";
import { type Manifest, qualifiedName, refOf } from "../../components/kubernetes/objects";
import { balancerTargets, type LiveService } from "../../components/kubernetes/services";
import { ownerOf } from "../../components/management/marks";
import { annotated, ownedObject } from "../../components/management/ownership";
import { DONE, waiting } from "../../components/management/progress";
import type { Wait } from "../../components/management/wait";
import { gate, type WaitResult } from "../../components/run/failure";
import { UNKNOWN } from "../../components/run/unknown";
import { resolveInputs, unknownInPreview } from "../../components/run/values";
import type { InfraCluster } from "./infra-cluster";

// A cluster with a base domain has its router on node ports of its VMs. HyperShift leaves the rest to the user: a load
// balancer in front of those ports, and the DNS record for it.

const ROUTER_SERVICE: Manifest = {
  apiVersion: "v1",
  kind: "Service",
  metadata: { namespace: ROUTER_NAMESPACE, name: "router-nodeport-default" },
};

const PORTS = { http: 80, https: 443 };

/** Gives the balancer's addresses, or its one DNS name, once `*.apps` points at them. */
export async function exposeRouter(
  infra: InfraCluster,
  guest: GuestCluster,
  dns: DnsChoice,
): Promise<WaitResult<string[]>> {
  const { timeouts } = infra.cluster.claim.management;
  const router = untilSeen(guest.remote, guest.withNodes, ROUTER_SERVICE, {
    subject: "its router",
    timeout: { key: "timeouts.operator", duration: timeouts.operator },
    of: refOf(ROUTER_SERVICE),
    assess: ([service]) => (service ? DONE : waiting("waiting for the router's node ports")),
  });
  const nodePorts = router.then(({ seen }) => seen?.[0]);
  const stage = followedBy(guest.withNodes, () => router);
  const targets = await (infra.isExternal ? inOtherCluster : inManagementCluster)(
    infra,
    guest,
    serviceFor(infra, nodePorts),
    stage,
  );
  if (!targets.ok) return targets;
  await publish(infra, guest, dns, targets.seen);
  return targets;
}

/** Waits for a Service after `stage`. A run that does not wait, such as a preview or one that failed, takes the Service as it is. */
async function untilSeen(
  remote: RemoteCluster,
  stage: Stage,
  service: Manifest,
  wait: Omit<Wait<LiveService>, "shownOn">,
): Promise<WaitResult<(LiveService | undefined)[]>> {
  const before = await stage.done;
  if (before.ok && before.seen) return remote.until(wait);
  return { ...before, seen: [await remote.read<LiveService>(service)] };
}

/** It has the name that HyperShift's guide gives it. The infra id keeps it off other clusters' VMs in a shared namespace. */
function serviceFor({ cluster, namespace }: InfraCluster, router: Promise<LiveService | undefined>): Manifest {
  const ports = Object.entries(PORTS).map(([name, port]) => ({
    name: `${name}-${port}`,
    protocol: "TCP",
    port,
    targetPort: unknownInPreview(router.then((live) => live?.spec?.ports?.find((one) => one.name === name)?.nodePort)),
  }));
  const selector = { "kubevirt.io": "virt-launcher", "hypershift.openshift.io/infra-id": cluster.claim.liveInfraID };
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: `${cluster.name}-apps`, namespace },
    spec: { type: "LoadBalancer", selector, ports },
  };
}

function addressWait({ cluster, title }: InfraCluster, service: Manifest): Omit<Wait<LiveService>, "shownOn"> {
  return {
    subject: `the load balancer ${service.metadata.name}`,
    timeout: { key: "timeouts.operator", duration: cluster.claim.management.timeouts.operator },
    of: refOf(service),
    assess: ([live]) =>
      balancerTargets(live).length > 0
        ? DONE
        : waiting("waiting for its address", `${title} needs load balancers, such as MetalLB's`),
  };
}

function targetsOf(result: WaitResult<(LiveService | undefined)[]>): WaitResult<string[]> {
  const targets = balancerTargets(result.seen?.[0]);
  return { ...result, seen: targets.length > 0 ? targets : undefined };
}

async function inManagementCluster(
  infra: InfraCluster,
  guest: GuestCluster,
  service: Manifest,
  router: Stage,
): Promise<WaitResult<string[]>> {
  const { name, key, settings, claim } = infra.cluster;
  const { management } = claim;
  void management.inspect(key, "its load balancers", async (live, report) => {
    const services = await live.list({ apiVersion: "v1", kind: "Service", namespace: infra.namespace });
    const theirs = services.find(
      (one) =>
        !ownerOf(one) &&
        one.spec?.type === "LoadBalancer" &&
        JSON.stringify(one.spec.selector ?? {}).includes("virt-launcher") &&
        one.metadata.name.endsWith("-apps"),
    );
    if (theirs)
      report.error(
        `${key}.routerLoadBalancer`,
        `the Service ${qualifiedName(theirs.metadata)} is in front of its VMs already. Set none to keep that.`,
      );
  });
  const object = ownedObject(
    management,
    `${name}-router-balancer`,
    annotated(service, { "pulumi.com/skipAwait": "true" }),
    { key: `${key}.routerLoadBalancer`, adopt: settings.adopt },
    { parent: guest, dependsOn: gate(router.done, [...router.resources]) },
  );
  const allowed = await router.done;
  if (!allowed.ok || !(await object.written()))
    return targetsOf({ ...allowed, seen: [await management.read<LiveService>(refOf(service))] });
  return targetsOf(await management.until({ ...addressWait(infra, service), shownOn: object }));
}

async function inOtherCluster(
  infra: InfraCluster,
  guest: GuestCluster,
  service: Manifest,
  router: Stage,
): Promise<WaitResult<string[]>> {
  const { name, key, settings, claim } = infra.cluster;
  const { management } = claim;
  const wait = addressWait(infra, service);
  const text = management.checked().then(() => resolveInputs(infra.settings.infraCluster?.kubeconfig));
  const remote = new RemoteCluster(
    `${name}-infra`,
    {
      management,
      key,
      adopt: settings.adopt,
      subject: `the infrastructure cluster of ${name}`,
      title: `the infrastructure cluster of ${name}`,
      kubeconfig: text.then((known) => ({ ok: true, seen: known === UNKNOWN ? undefined : known })),
      patience: Promise.resolve({ key: "timeouts.grace", duration: management.timeouts.grace }),
    },
    guest,
  );
  const written = remote.write({ key: "routerLoadBalancer", manifest: service, mode: "own" }, router, wait.timeout);
  return targetsOf(await untilSeen(remote, written, service, wait));
}

/** The record's type depends on the balancer, so it is declared only now. Until that exists, a preview assumes IPv4. */
async function publish(
  { cluster }: InfraCluster,
  guest: GuestCluster,
  dns: DnsChoice,
  targets: string[] | undefined,
): Promise<void> {
  const { name, key, settings, claim } = cluster;
  const baseDomain = await resolveInputs(settings.baseDomain);
  if (baseDomain === UNKNOWN || (!targets && !pulumi.runtime.isDryRun())) return;
  const apps = `*.${appsDomain(name, { ...settings, baseDomain })}`;
  const values = unknownInPreview<string[]>(Promise.resolve(undefined)).apply((known) => known ?? []);
  const records = targets
    ? recordsFor("apps", apps, targets)
    : { "apps-a": { name: apps, type: "A" as const, values } };
  const declared = new DnsRecords(
    `${name}-dns-apps`,
    { ...dns, scope: claim.management, claim, configKey: key, records },
    { parent: guest },
  );
  if (dns.provider.zone) claim.guardLatePart("dns-apps", declared.ready);
  await declared.ready;
}
