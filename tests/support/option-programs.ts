import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import * as hs from "../../library";
import { AGENT_POOL_LIMITS } from "../../platforms/agent/settings";
import { SUBSCRIPTION } from "./azure";
import { CLOUDS, PULL_SECRET, SSH_KEY } from "./stacks";

// Users' programs that give the components resource options, or that declare something late.

const DEAF = { error() {}, warn() {}, note() {} };

/**
 * Its checks wait for what the real ones wait for, but find no fault. Of those that do not read the management cluster,
 * only the clouds' run, against stubs: the others would go to a bastion, a KVM host or the internet.
 */
class Management extends hs.ManagementCluster {
  check(key, subject, run) {
    if (!/(management|cloud|powervc)$/.test(key)) return Promise.resolve(undefined);
    return super.check(key, subject, () => run(DEAF).catch(() => undefined));
  }

  inspect(_key, subject, run) {
    return super.inspect("management", subject, run);
  }
}

class Own extends pulumi.CustomResource {
  constructor(name, opts) {
    super("own:index:Resource", name, {}, opts);
  }
}

const CLUSTER = { baseDomain: "example.com", release: "4.21.0", pullSecret: PULL_SECRET };
const MACHINE_CONFIG = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata: { name: a }\n";
const IMAGE = { url: "http://127.0.0.1:1/image", sha256: "0".repeat(64) };
const AZURE = { subscriptionID: SUBSCRIPTION, tenantID: SUBSCRIPTION };

/** For each exported component: how to declare it under the name `n`, with what it needs, and with the options `o`. */
export const COMPONENTS = {
  ManagementCluster: (_, n, o) => new Management(`${n}-management`, {}, o),
  HyperShiftOperator: (management, n, o) => new hs.HyperShiftOperator(n, { management, source: "existing" }, o),
  HostedCluster: (management, n, o) => {
    const platform = { spec: () => ({ platform: { type: "None" } }), rules: [] };
    return new hs.HostedCluster(n, { ...CLUSTER, management, platform }, o);
  },
  Backups: (management, n, o) => {
    const s3 = { bucket: "backups", region: "eu-west-1", accessKeyId: "id", secretAccessKey: "key" };
    const operator = COMPONENTS.HyperShiftOperator(management, `${n}-o`);
    return new hs.Backups(n, { management, operator, s3 }, o);
  },
  NodePool: (m, n, o) => pool(COMPONENTS.HostedCluster(m, `${n}-c`), n, o),
  DnsRecords: (scope, n, o) => {
    const records = { api: { name: `${n}.example.com`, type: "A", values: ["192.0.2.1"] } };
    return new hs.DnsRecords(n, { scope, provider: hs.manualDns(), records }, o);
  },
  OpenStackCloud: (scope, n, o) => new hs.OpenStackCloud(`${n}-cloud`, { scope, cloudsYaml: CLOUDS }, o),
  IngressFloatingIp: (m, n, o) => new hs.IngressFloatingIp(n, { cloud: COMPONENTS.OpenStackCloud(m, n) }, o),
  RhcosImage: (m, n, o) => new hs.RhcosImage(n, { ...IMAGE, cloud: COMPONENTS.OpenStackCloud(m, n) }, o),
  AgentNamespace: (management, n, o) =>
    new hs.AgentNamespace(n, { management, namespace: n, pullSecret: PULL_SECRET }, o),
  AgentService: (management, n, o) => new hs.AgentService(n, { management }, o),
  InfraEnv: (m, n, o) =>
    new hs.InfraEnv(n, { arch: "amd64", agentNamespace: COMPONENTS.AgentNamespace(m, `${n}-n`) }, o),
  AgentHost: (m, n, o) => {
    const boot = hs.manualBoot({ mac: "52:54:00:00:00:01" });
    return new hs.AgentHost(n, { infraEnv: COMPONENTS.InfraEnv(m, `${n}-e`), boot, hostname: n, pool: "p" }, o);
  },
  Bastion: (scope, n, o) => new hs.Bastion(n, { scope, host: "127.0.0.1", address: "10.0.0.2" }, o),
  PowerVc: (scope, n, o) => new hs.PowerVc(`${n}-powervc`, { scope, cloudsYaml: CLOUDS, network: "a", image: "b" }, o),
  PowerVsWorkspace: (scope, n, o) => {
    const workspace = `crn:v1:bluemix:public:power-iaas:dal10:a/${"0".repeat(32)}:${SUBSCRIPTION}::`;
    return new hs.PowerVsWorkspace(n, { scope, workspace, apiKey: "key", subnet: "a", image: "b" }, o);
  },
  AzureCloud: (scope, n, o) => new hs.AzureCloud(`${n}-cloud`, { ...AZURE, scope }, o),
  AzureNetwork: (m, n, o) => azureNetwork(m, COMPONENTS.AzureCloud(m, n), n, o),
  AzureIdentity: (m, n, o) => new hs.AzureIdentity(n, { network: COMPONENTS.AzureNetwork(m, `${n}-n`) }, o),
  ExternalDns: (management, n, o) => {
    const cloud = COMPONENTS.AzureCloud(management, n);
    return new hs.ExternalDns(n, { management, cloud, domain: "cp.example.com", resourceGroup: "dns" }, o);
  },
  LibvirtHost: (scope, n, o) => new hs.LibvirtHost(n, { scope }, o),
  LibvirtNetwork: (m, n, o) => new hs.LibvirtNetwork(n, { host: COMPONENTS.LibvirtHost(m, `${n}-h`) }, o),
  LibvirtLab: (m, n, o) => lab(COMPONENTS.LibvirtNetwork(m, `${n}-n`), n, o),
  // All that is declared after an engine waits for it.
  MulticlusterEngine: (management, n, o) => new hs.MulticlusterEngine(n, { management }, o),
};

function pool(cluster, name, opts) {
  const platform = { spec: { type: "None" }, rules: [], limits: AGENT_POOL_LIMITS };
  return new hs.NodePool(name, { cluster, platform, config: { a: { manifest: MACHINE_CONFIG } } }, opts);
}

function azureNetwork(management, cloud, name, opts) {
  const publicZoneID = cloud.place("dns:Zone", { resourceGroupName: "dns", zoneName: "example.com" }).id;
  const place = { clusterName: name, infraID: name, location: "eastus", domain: `${name}.example.com` };
  return new hs.AzureNetwork(name, { ...place, management, cloud, publicZoneID }, opts);
}

const lab = (network, name, opts) => new hs.LibvirtLab(name, { ...CLUSTER, sshKey: SSH_KEY, network }, opts);

const OPTIONS = {
  "dependsOn: [management]": ({ management }) => ({ dependsOn: [management] }),
  "dependsOn: [cloud]": ({ cloud }) => ({ dependsOn: [cloud] }),
  "dependsOn: [cluster]": ({ cluster }) => ({ dependsOn: [cluster] }),
  "dependsOn: cluster.ready": ({ cluster }) => ({ dependsOn: cluster.ready }),
  "dependsOn: a resource that depends on those": ({ own }) => ({ dependsOn: own }),
  "parent: management": ({ management }) => ({ parent: management }),
  "parent: cluster": ({ cluster }) => ({ parent: cluster }),
};

function site(prefix = "s") {
  const management = COMPONENTS.ManagementCluster(undefined, prefix);
  const cluster = COMPONENTS.HostedCluster(management, `${prefix}-web`);
  pool(cluster, `${prefix}-general`);
  const cloud = COMPONENTS.OpenStackCloud(management, prefix);
  return { management, cluster, cloud, own: new Own(`${prefix}-own`, { dependsOn: [management, cluster, cloud] }) };
}

/** The message that each action throws, or null. */
function outcomes(actions) {
  const outcome = (action) => {
    try {
      action();
      return null;
    } catch (error) {
      return error.message;
    }
  };
  return Object.fromEntries(Object.entries(actions).map(([what, action]) => [what, outcome(action)]));
}

export const PROGRAMS = {
  /** Gives the name of each component that it declares, by case. */
  everyOption() {
    const names = {};
    Object.entries(OPTIONS).forEach(([option, optionsFor], row) => {
      const given = site(`s${row}`);
      Object.entries(COMPONENTS).forEach(([type, declare], column) => {
        if (type === "AzureCloud" && option === "parent: cluster") return;
        names[`${type} with ${option}`] = declare(given.management, `s${row}c${column}`, optionsFor(given)).__name;
      });
    });
    return names;
  },

  ordering() {
    const { management, cluster, cloud } = site();
    const first = pool(cluster, "first", { dependsOn: [cluster] });
    pool(cluster, "second", { dependsOn: [cluster, first] });
    pool(cluster, "third", { dependsOn: first.ready });
    new hs.RhcosImage("image", { ...IMAGE, cloud }, { dependsOn: [cloud] });
    azureNetwork(management, COMPONENTS.AzureCloud(management, "azure", { dependsOn: cluster.ready }), "network");
    COMPONENTS.PowerVc(management, "power", { dependsOn: cluster.ready });
    COMPONENTS.OpenStackCloud(management, "inside", {
      parent: new pulumi.ComponentResource("own:index:Group", "group"),
    });
  },

  azureUnderCluster() {
    const { management, cluster } = site();
    COMPONENTS.AzureCloud(management, "azure", { parent: cluster });
  },

  cloudUnderWaitingParent() {
    const { management, cluster } = site();
    const parent = new pulumi.ComponentResource("own:index:Group", "group", {}, { dependsOn: [cluster] });
    COMPONENTS.OpenStackCloud(management, "inside", { parent });
  },

  poolAfterItsCluster() {
    const { cluster } = site();
    pool(cluster, "circular", { dependsOn: cluster.ready });
  },

  failedDependency() {
    const { management } = site();
    COMPONENTS.HostedCluster(management, "shop", { dependsOn: Promise.reject(new Error("the first fault")) });
  },

  async late() {
    const { management, cluster } = site();
    const service = COMPONENTS.AgentService(management, "service");
    const agentNamespace = COMPONENTS.AgentNamespace(management, "agents");
    const infraEnv = (name, arch) => new hs.InfraEnv(name, { agentNamespace, service, arch });
    infraEnv("early", "amd64");
    const network = COMPONENTS.LibvirtNetwork(management, "kvm");
    const engine = COMPONENTS.MulticlusterEngine(management, "engine");
    await nextTurn();
    return outcomes({
      pool: () => pool(cluster, "late-pool"),
      agentPool: () => hs.agentPool({ cluster, agentNamespace, name: "late", arch: "amd64", size: { replicas: 1 } }),
      host: () => agentNamespace.hosts.add("late"),
      newImage: () => infraEnv("power", "ppc64le"),
      lab: () => lab(network, "late-lab"),
      program: () => network.host.need("haproxy"),
      network: () => new hs.LibvirtNetwork("late-network", { host: network.host }),
      knownImage: () => infraEnv("again", "amd64"),
      knownProgram: () => network.host.need("virsh"),
      machine: () => network.host.count({ name: "vm", memoryMiB: 1, cpus: 1, diskGiB: 1 }),
      hugeMachine: () => {
        const live = { domains: [], memoryMiB: { total: 8192, available: 8192 }, cpus: 4, freeDiskGiB: 500 };
        const report = { error: (_key, message) => assert.fail(message) };
        network.host.inspect = (hostKey, run) => run({ live, report, settings: {}, hostKey });
        network.host.count({ name: "huge", memoryMiB: 65_536, cpus: 1, diskGiB: 1 });
      },
      importedCluster: () => engine.addCluster({ key: "shop", name: "shop", namespace: "clusters" }),
      clusterWithPool: () => COMPONENTS.NodePool(management, "together"),
    });
  },
};
