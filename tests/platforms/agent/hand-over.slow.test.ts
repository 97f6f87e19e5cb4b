import assert from "node:assert/strict";
import { deepMerge } from "../../../components/input/json";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";
import { withKeySecrets } from "../../support/key-secrets";
import { PULL_SECRET } from "../../support/stacks";

const MAC = "52:54:00:00:00:01";
const STACK = "pulumi-hypershift/stack";
const MANAGEMENT = [
  { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
  {
    kind: "StorageClass",
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  },
  { kind: "Provisioning", metadata: { name: "provisioning-configuration" }, spec: { watchAllNamespaces: true } },
];

/** Previews a program, which has `hs` and `management`. */
async function preview(body, { objects = [], owner, stackId } = {}) {
  const program = `(hs, pulumi) => {
    const management = new hs.ManagementCluster("management", ${JSON.stringify({ owner })});
    ${body};
  }`;
  const stdin = JSON.stringify({ program, objects: [...MANAGEMENT, ...withKeySecrets(objects)], stackId });
  const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
    stdin,
    timeoutSeconds: 100,
  });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  return { ...result, error: [...new Set(result.errors)].join("\n") };
}

const BMC = `hs.bmcBoot({ mac: "${MAC}", address: "redfish-virtualmedia://bmc.example/1", username: "u", password: "p" })`;

/** A cluster with one pool. `prefix` starts its components' names, and `former` their aliases. */
function cluster({ custody = {}, more = {}, boot = BMC, replicas = 1, shared = false, prefix = "web", former } = {}) {
  const names = (role) => `"${prefix}-${role}"`;
  const opts = (role) => JSON.stringify({ aliases: former && [{ name: `${former}-${role}` }] });
  const args = { baseDomain: "example.com", release: "4.20.4", pullSecret: PULL_SECRET, ...more };
  return `
    const claim = new hs.ClusterClaim({ management, name: "web", ...${JSON.stringify({ ...custody, namespace: more.namespace })} });
    const agentNamespace = new hs.AgentNamespace(${names("agents")}, { management, claim, namespace: "agents",
      shared: ${shared}, pullSecret: ${shared ? "undefined" : JSON.stringify(PULL_SECRET)} }, ${opts("agents")});
    const infraEnv = ${shared} ? undefined : new hs.InfraEnv(${names("amd64")}, { agentNamespace, arch: "amd64" }, ${opts("amd64")});
    const boot = ${shared ? "undefined" : boot};
    const hosts = boot ? [new hs.AgentHost(${names("w0")}, { infraEnv, boot, hostname: "w0", pool: "web-a" }, ${opts("w0")})] : [];
    const cluster = new hs.HostedCluster("web", { ...${JSON.stringify(args)}, controllerAvailabilityPolicy: "SingleReplica",
      management, claim, platform: hs.agentCluster({ agentNamespace, apiServerAddress: "192.0.2.1" }) });
    const size = { replicas: ${replicas} };
    new hs.NodePool("web-a", { cluster, ...size, platform: hs.agentPool({ cluster, agentNamespace, name: "web-a",
      arch: "amd64", size, infraEnv, hosts, agentLabelSelector: "none" }) })`;
}

const NODE = {
  kind: "Agent",
  metadata: {
    name: "one",
    namespace: "agents",
    labels: { [STACK]: "project.stack", "pulumi-hypershift/pool": "web-a" },
    annotations: { "pulumi-hypershift/resource": "web-w0", "pulumi-hypershift/boot": "bmc" },
  },
  spec: { approved: true, hostname: "w0", clusterDeploymentName: { name: "web" } },
  status: { inventory: { interfaces: [{ macAddress: MAC }] } },
};

describe("a running cluster whose nodes are Agents", function () {
  this.timeout(120_000);
  const heir = { owner: "other.prod", stackId: "stack-000000000002" };
  const custody = { adopt: { from: "project.stack" } };
  let running, released;
  const names = ({ resources }) =>
    Object.values(resources)
      .map(({ kind, metadata }) => `${kind} ${metadata.name}`)
      .sort();

  before(async () => {
    const { error, resources } = await preview(cluster());
    assert.equal(error, "");
    running = [...Object.values(resources).filter(({ metadata }) => metadata.labels?.[STACK]), NODE];
    const mark = { metadata: { annotations: { "pulumi-hypershift/released": "true" } } };
    released = running.map((object) => (object.kind === "HostedCluster" ? deepMerge(object, mark) : object));
  });

  it("is adopted with its namespace, InfraEnv and host, but not without `adopt`", async () => {
    assert.equal((await preview(cluster({ custody }), { ...heir, objects: released })).error, "");
    assert.match(
      (await preview(cluster(), { ...heir, objects: released })).error,
      /BareMetalHost agents\/web-w0 belongs to/,
    );
  });

  it("is adopted as the `adopt` command writes it, with no host leaving", async () => {
    const run = await preview(cluster({ custody, shared: true }), { ...heir, objects: released });
    assert.equal(run.error, "");
    assert.doesNotMatch(run.warnings.join("\n"), /WILL BE DELETED/);
  });

  it("keeps its machines from a namesake in another namespace", async () => {
    const elsewhere = deepMerge(NODE, { metadata: { namespace: "released-agents" } });
    const { error } = await preview(cluster(), { objects: [elsewhere] });
    assert.match(error, /web-w0: its machine is a node of another cluster, as the Agent released-agents\/one/);
  });

  it("cannot turn its own agent namespace into a shared one, which would delete it", async () => {
    assert.match((await preview(cluster({ shared: true }), { objects: running })).error, /made agents for one cluster/);
  });

  it("is not taken over if that would reboot a machine that has no Agent", async () => {
    const boot = `{ method: "bmc", start(request) {
      process.mainModule.require("../../platforms/agent/hosts/take-over").checkNoReboot(request, Promise.resolve("${MAC}"));
      return hs.manualBoot({ mac: "${MAC}" }).start(request);
    } }`;
    const without = (objects) => objects.filter((object) => object !== NODE);
    const adopt = (objects) => preview(cluster({ custody, boot }), { ...heir, objects });
    assert.match((await adopt(without(released))).error, /web-w0: its machine exists and has no Agent/);
    assert.equal((await adopt(released)).error, "");
    assert.equal((await preview(cluster({ boot }), { objects: without(running) })).error, "");
  });

  it("keeps its objects and its node when its components are renamed with aliases", async () => {
    const run = await preview(cluster({ prefix: "shop", former: "web" }), { objects: running });
    assert.equal(run.error, "");
    assert.deepEqual(names(run), names(await preview(cluster(), { objects: running })));
    const renamed = running.map((object) => (object.kind === "InfraEnv" ? run.resources["shop-amd64"] : object));
    assert.match(
      (await preview(cluster({ prefix: "shop" }), { objects: renamed })).error,
      /the InfraEnv web-amd64 would be made anew as shop-amd64/,
    );
  });

  it("does not lose all its hosts while it is protected", async () => {
    const emptied = (protect) =>
      preview(cluster({ boot: "undefined", replicas: 0, more: { protect } }), { objects: running });
    assert.match(
      (await emptied(true)).error,
      /web\.nodePools: this would delete all hosts of a protected cluster: w0\./,
    );
    assert.equal((await emptied(false)).error, "");
  });
});

describe("what clusters whose nodes are Agents share", function () {
  this.timeout(120_000);
  const shared = `const operator = new hs.MulticlusterEngine("mce", { management });
    new hs.AgentService("service", { management, operator, osImages: [{ mirrorVersion: "4.20.0" }] })`;
  const marks = (name, annotations = {}) => ({ name, labels: { [STACK]: "project.stack" }, annotations });

  it("stays through a destroy, with its OS image, while a released cluster needs it", async () => {
    const osImages = ["x86_64", "ppc64le"].map((cpuArchitecture) => ({ openshiftVersion: "4.20", cpuArchitecture }));
    const objects = [
      { kind: "AgentServiceConfig", metadata: marks("agent"), spec: { osImages } },
      { kind: "InfraEnv", metadata: { ...marks("web"), namespace: "agents" }, spec: { cpuArchitecture: "ppc64le" } },
      {
        kind: "HostedCluster",
        metadata: { ...marks("web", { "pulumi-hypershift/released": "true" }), namespace: "clusters" },
        spec: { platform: { agent: { agentNamespace: "agents" } } },
      },
    ];
    const { error, options, resources } = await preview(shared, { objects });
    assert.equal(error, "");
    for (const name of [
      "mce-namespace",
      "mce-operator-group",
      "mce-csv",
      "mce-subscription",
      "mce-engine",
      "mce-guard",
      "service",
      "service-guard",
    ])
      assert.equal(options[name].deletedWith, "management-stack-id", name);
    assert.deepEqual(resources.service.spec.osImages, [osImages[1]]);
  });

  for (const kind of ["MultiClusterEngine", "AgentServiceConfig"]) {
    it(`is refused if another state of this owner made the ${kind}`, async () => {
      const metadata = marks("agent", { "pulumi-hypershift/stack-id": "stack-lost" });
      assert.match((await preview(shared, { objects: [{ kind, metadata }] })).error, /recoverFrom: stack-lost/);
    });
  }

  it("is refused while the engine's operator has lost its CRDs", async () => {
    const objects = [
      { kind: "MultiClusterEngine", metadata: { name: "engine" } },
      { kind: "ConfigMap", metadata: { name: "supported-versions", namespace: "hypershift" } },
    ];
    assert.match(
      (await preview(shared, { objects })).error,
      /no CRD for HostedCluster or NodePool.* ConfigMap local-cluster\/hypershift-operator-install-flags/,
    );
  });

  it("has a Role of its own on each of two management clusters", async () => {
    const { resources } = await preview(`
      [management, new hs.ManagementCluster("standby")].forEach((management, index) =>
        new hs.AgentNamespace("agents-" + index, { management, namespace: "agents", shared: true }))`);
    assert.deepEqual(
      Object.keys(resources)
        .filter((name) => name.includes("role"))
        .sort(),
      ["agents-provider-role", "agents-provider-role-2"],
    );
  });

  it("refuses a new cluster a namespace that the program makes for another's Agents", async () => {
    const other = `new hs.AgentNamespace("shop-agents", { management, namespace: "taken" });
      new hs.AgentNamespace("third", { management, namespace: "taken", shared: true });`;
    const { error } = await preview(other + cluster({ more: { namespace: "taken" } }));
    assert.match(error, /web\.namespace: taken is made for the Agents of shop-agents/);
    assert.match(error, /third: taken is made for the Agents of shop-agents/);
  });

  it("refuses to hand a cluster on libvirt to another owner", async () => {
    const { error } = await preview(`
      const ssh = { command: "false", host: "kvm.example" };
      const claim = new hs.ClusterClaim({ management, name: "web", adopt: { from: "other.prod" } });
      new hs.LibvirtHost("host", { scope: management, ssh }).addCluster(claim)`);
    assert.match(error, /web\.adopt: a cluster on libvirt cannot change owners.*hypershift:owner: other\.prod/);
  });
});
