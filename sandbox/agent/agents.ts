import { Resolver } from "node:dns/promises";
import {
  type Agent,
  AGENT,
  BARE_METAL_HOST,
  INFRA_ENV,
  INFRA_ENV_LABEL,
  type InfraEnv,
  IRONIC_ANNOTATION,
} from "../common/assisted-kinds";
import { sha256, valueAt } from "../common/json";
import { HOSTED_CLUSTER, type KubeObject, qualifiedName, SECRET } from "../common/kubernetes";
import { INSTALLED } from "../simulator/agent-machines";
import { type Controller, ownedBy, type World } from "../simulator/world";
import { plainConditions } from "./engine";
import type { Booted, Machines } from "./machines";
import { METAL3_WEBHOOK } from "./metal3-webhook";

const ARCHITECTURE_LABEL = "inventory.agent-install.openshift.io/cpu-architecture";
const AGENT_LABEL_PREFIX = "bmac.agent-install.openshift.io.agent-label.";

function isBound({ spec }: Agent): boolean {
  return Boolean(spec?.clusterDeploymentName?.name);
}

/** An Agent's name is its machine's UUID, which tells nothing of the order in which hosts are declared. */
export function agentName(mac: string): string {
  return sha256(mac).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

/** A machine's faults go by its MAC without colons, such as `525400000001.little-memory`. */
function faultOf(world: World, mac: string, fault: string): string | undefined {
  return world.fault(mac.replaceAll(":", ""), fault);
}

function addressOf(mac: string): string {
  return `192.168.122.${parseInt(mac.slice(-2), 16)}`;
}

/** Creates the Agents of an image. `<InfraEnv>.boot` lists the MACs of machines that somebody boots from its ISO. */
export function registrations(machines: Machines): Controller<InfraEnv> {
  // Fault `wiped` is a machine that boots the image once more, with an empty disk.
  const wiped = new Set<string>();
  async function reconcile(infraEnv: InfraEnv, world: World): Promise<void> {
    const { name, namespace } = infraEnv.metadata;
    const own = qualifiedName(infraEnv.metadata);
    machines.builtTogether = Number(world.fault("powervs", "together") ?? 0);
    machines.slowFirmware = world.fault("power", "misses-boot")?.toLowerCase();
    if (!infraEnv.status?.isoDownloadURL) return;
    // Ironic's agent comes with the assisted one disabled: see internal/ignition/discovery.go of assisted-service.
    const needsMetal3 = infraEnv.metadata.annotations?.[IRONIC_ANNOTATION] === "true";
    const listed =
      world
        .fault(name, "boot")
        ?.toLowerCase()
        .match(/([0-9a-f]{2}[:-]?){6}/g) ?? [];
    for (const mac of listed.map((given) => given.replace(/[:-]/g, "").replace(/..(?!$)/g, "$&:"))) {
      if (!needsMetal3 && machines.booted.get(mac)?.infraEnv !== own)
        machines.boot({ mac, ipAddress: addressOf(mac), infraEnv: own });
    }
    for (const { mac, infraEnv: image } of machines.booted.values()) {
      if (faultOf(world, mac, "wiped") && !wiped.has(mac)) {
        wiped.add(mac);
        machines.registered.delete(mac);
      }
      if (image !== own || machines.registered.has(mac) || faultOf(world, mac, "no-network")) continue;
      if (!world.elapsed(infraEnv, `boot ${mac}`)) continue;
      const metadata = {
        name: agentName(mac),
        namespace,
        labels: { [INFRA_ENV_LABEL]: name },
        ...ownedBy(INFRA_ENV, infraEnv),
      };
      await world.apply({
        apiVersion: AGENT.apiVersion,
        kind: AGENT.kind,
        metadata,
        spec: { approved: false, role: "auto-assign" },
      });
      machines.registered.add(mac);
    }
  }
  return { kind: INFRA_ENV, reconcile };
}

/** Metal3, and the service's part in it. Fault `bad-login` is a BMC that refuses the password. */
export function bareMetalHosts(machines: Machines): Controller<KubeObject> {
  let hasWebhook = false;
  async function reconcile(host: KubeObject, world: World): Promise<void> {
    if (!hasWebhook) for (const object of METAL3_WEBHOOK) await world.apply(object);
    hasWebhook = true;
    const { namespace, labels, annotations } = host.metadata;
    const mac = String(host.spec?.bootMACAddress);
    const infraEnv = (await world.all<InfraEnv>({ ...INFRA_ENV, namespace })).find(
      ({ metadata }) => metadata.name === labels?.[INFRA_ENV_LABEL],
    );
    const secrets = await world.all({ ...SECRET, namespace });
    const login = secrets.find(({ metadata }) => metadata.name === valueAt(host.spec, "bmc.credentialsName"))?.data;
    const url = infraEnv?.status?.isoDownloadURL;
    if (!url || !login?.username || !login.password || !host.spec?.online) return;
    // As `AddIronicAgentToInfraEnv` in preprovisioningimage_controller.go does, which gives the image a new URL.
    if (!infraEnv.metadata.annotations?.[IRONIC_ANNOTATION])
      return world.patch(INFRA_ENV, infraEnv, { metadata: { annotations: { [IRONIC_ANNOTATION]: "true" } } });
    const refused = faultOf(world, mac, "bad-login");
    if (!refused && !host.spec.image) {
      await world.patch(BARE_METAL_HOST, host, { spec: { image: { url, format: "live-iso" } } });
      return machines.boot({ mac, ipAddress: addressOf(mac), infraEnv: qualifiedName(infraEnv.metadata) });
    }
    await world.setStatus(BARE_METAL_HOST, host, {
      errorCount: refused ? 1 : 0,
      errorType: refused ? "registration error" : undefined,
      errorMessage: refused ? "Failed to get power state: HTTP 401" : "",
      operationalStatus: refused ? "error" : "OK",
      poweredOn: !refused,
      provisioning: { ID: "", state: refused ? "registering" : "provisioned", image: { url } },
    });
    const agent = (await world.all<Agent>({ ...AGENT, namespace })).find(
      ({ metadata }) => metadata.name === agentName(mac),
    );
    if (!agent?.status?.inventory || agent.spec?.approved) return;
    const hostname = annotations?.["bmac.agent-install.openshift.io/hostname"];
    const copied = Object.entries(annotations ?? {})
      .filter(([key]) => key.startsWith(AGENT_LABEL_PREFIX))
      .map(([key, value]) => [key.slice(AGENT_LABEL_PREFIX.length), value]);
    await world.patch(AGENT, agent, {
      metadata: { labels: Object.fromEntries(copied) },
      spec: { approved: true, hostname },
    });
  }
  return { kind: BARE_METAL_HOST, reconcile };
}

/** With `dns.server`, such as 127.0.0.1:5353, the three names must resolve there. Without, they are taken to. */
async function resolvesCluster(agent: Agent, world: World): Promise<boolean> {
  const server = world.fault("dns", "server");
  if (!server) return true;
  const name = agent.spec?.clusterDeploymentName?.name;
  const cluster = (await world.all(HOSTED_CLUSTER)).find(({ metadata }) => metadata.name === name);
  const domain = `${name}.${String(valueAt(cluster?.spec, "dns.baseDomain"))}`;
  const resolver = new Resolver({ timeout: 500, tries: 1 });
  resolver.setServers([server]);
  const lookups = ["api", "api-int", "console-openshift-console.apps"].map((start) =>
    Promise.any(["A", "AAAA", "CNAME"].map((type) => resolver.resolve(`${start}.${domain}`, type))),
  );
  return (await Promise.allSettled(lookups)).every(({ status }) => status === "fulfilled");
}

/** Fault `iso-first` is a machine that boots the image again after it is written: see internal/host/statemachine.go. */
async function nextState(agent: Agent, mac: string, valid: boolean, world: World): Promise<string> {
  const state = agent.status?.debugInfo?.state;
  const stage = `${agent.metadata.generation}`;
  if (isBound(agent)) {
    if (state === INSTALLED) return state;
    if (!(await resolvesCluster(agent, world))) return "insufficient";
    if (!world.elapsed(agent, stage)) return "installing-in-progress";
    return faultOf(world, mac, "iso-first") ? "installing-pending-user-action" : INSTALLED;
  }
  // Longer than a pool takes to report its new size, as on a real cluster.
  if ((state === INSTALLED || state === "reclaiming") && !world.elapsed(agent, stage, 4)) return "reclaiming";
  return valid ? "known-unbound" : "insufficient-unbound";
}

/** The declared interface comes second, with its MAC in capitals. */
function inventoryOf({ mac, ipAddress }: Booted, architecture: string): object {
  const link = { flags: [], ipV4Addresses: [], ipV6Addresses: [] };
  const addresses = { ipV4Addresses: [`${ipAddress}/24`], ipV6Addresses: ["fe80::1/64"] };
  return {
    hostname: "localhost",
    cpu: { architecture },
    interfaces: [
      { ...link, name: "eth0", macAddress: `02${mac.slice(2)}` },
      { ...link, ...addresses, name: "eth1", macAddress: mac.toUpperCase() },
    ],
  };
}

/** The inventory comes after the Agent does, and a host fails validation until it has a name. */
export function agents(machines: Machines): Controller<Agent> {
  async function reconcile(agent: Agent, world: World): Promise<void> {
    const { name, labels } = agent.metadata;
    const machine = [...machines.booted.values()].find(({ mac }) => agentName(mac) === name);
    if (!machine || !world.elapsed(agent, "inventory")) return;
    const infraEnv = (await world.all(INFRA_ENV)).find(({ metadata }) => qualifiedName(metadata) === machine.infraEnv);
    const architecture = machine.architecture ?? String(infraEnv?.spec?.cpuArchitecture).replace("arm64", "aarch64");
    if (!labels?.[ARCHITECTURE_LABEL])
      return world.patch(AGENT, agent, { metadata: { labels: { [ARCHITECTURE_LABEL]: architecture } } });

    const result = (id: string, fails: unknown, message: string): object[] => [
      { id, status: fails ? "failure" : "success", message: fails ? message : "" },
    ];
    const [small, nameless] = [faultOf(world, machine.mac, "little-memory"), !agent.spec?.hostname];
    const state = await nextState(agent, machine.mac, !small && !nameless, world);
    await world.setStatus(AGENT, agent, {
      inventory: inventoryOf(machine, architecture),
      debugInfo: { state },
      validationsInfo: {
        hardware: result("has-min-memory", small, "The host has 4 GiB of RAM, and needs 8 GiB"),
        network: [
          ...result("hostname-valid", nameless, "Hostname localhost is forbidden"),
          ...result(
            "api-domain-name-resolved-correctly",
            state === "insufficient",
            "Couldn't resolve domain name on the host",
          ),
        ],
      },
      conditions: plainConditions(agent, {
        Connected: [true],
        Validated: [!small && !nameless && state !== "insufficient"],
        Bound: [isBound(agent)],
        Installed: [state === INSTALLED],
      }),
    });
    if (state !== agent.status?.debugInfo?.state) machines.log(state, machine.mac);
  }
  return { kind: AGENT, reconcile };
}
