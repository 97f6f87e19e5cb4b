import assert from "node:assert/strict";
import { join } from "node:path";
import { ARCHITECTURE_LABEL } from "../../platforms/agent/kinds";
import { TOKEN_START } from "../../sandbox/agent/images";
import { CHECKOUT } from "../../sandbox/layout";
import { AGENT_KINDS, useAgentSite } from "./support/agent-site";
import { useSite } from "./support/site";

describe("examples/agent-heterogeneous", () => {
  const lab = useAgentSite("example-agent-heterogeneous");
  const nodes = async () =>
    Object.entries(await lab.agents())
      .filter(([, { spec }]) => spec.clusterDeploymentName)
      .map(([name, { metadata }]) => `${name} ${metadata.labels[ARCHITECTURE_LABEL]}`)
      .sort();
  let stack, maker;

  it("goes up with two architectures, in an engine's namespace that somebody left behind", async () => {
    lab.site.kubectl(["create", "namespace", "multicluster-engine"]);
    stack = await lab.site.example("agent-heterogeneous", lab.connect);
    const newer = ({ clusters: { example } }) =>
      Object.assign(example, { release: "4.21.0", discovery: { osImageVersion: "4.20" } });
    assert.match(await stack.withEdit(newer, () => stack.preview({ fails: true })), /supports releases up to 4\.20,/);

    // Longer than `timeouts.grace`.
    await lab.simulate({ "mce.error-seconds": "10" });
    await stack.up();
    assert.equal((await stack.outputs()).clusters.example.status, "ready");
    const operator = lab.get("deployment", "operator", "--namespace", "hypershift");
    assert.match(operator.spec.template.spec.containers[0].image, /:release-4\.20$/);
    assert.deepEqual(await nodes(), ["intel-0 x86_64", "intel-1 x86_64", "power-0 ppc64le", "power-1 ppc64le"]);
    const { osImages } = lab.get("agentserviceconfig", "agent").spec;
    assert.deepEqual(
      osImages.map(({ cpuArchitecture }) => cpuArchitecture),
      ["x86_64", "ppc64le"],
    );
    assert.deepEqual(lab.bind.dig("api-int.example.example.com"), ["192.0.2.10", "192.0.2.11", "192.0.2.12"]);
    assert.deepEqual(lab.bind.dig("console.apps.example.example.com"), ["192.168.122.250"]);
    lab.bastion.verify();
  });

  it("refuses, all together, the edits that would take a machine from under a node", async () => {
    const edit = ({ clusters: { example } }) => {
      const { intel, power } = example.nodePools;
      intel.hosts["intel-0"].mac = "52:54:00:00:00:ff";
      intel.hosts.renamed = intel.hosts["intel-1"];
      delete intel.hosts["intel-1"];
      power.hosts["power-0"].powervc.flavor = "m1.xlarge";
      example.apiServerAddress = "192.0.2.99";
    };
    const output = await stack.withEdit(edit, () => stack.preview({ fails: true }));
    assert.match(output, /hosts\.intel-0\.mac: is not that of its running node/);
    assert.match(output, /hosts\.renamed: the machine with its MAC is the running node intel-1/);
    assert.match(output, /intel\.hosts: intel-1 can leave only while the pool shrinks/);
    assert.match(output, /power-0\.powervc\.flavor: is not that of the server/);
    assert.match(output, /example\.services: cannot change/);
  });

  it("refuses a new cluster whose name, node port or domain would do harm", async () => {
    lab.site.kubectl(["create", "namespace", "shop"]);
    const edit = ({ clusters }) => {
      const endpoint = { apiServerAddress: "mgmt.example.com", services: { Ignition: { port: 8443 } } };
      clusters.shop = { baseDomain: "example.com", baseDomainPrefix: "prod", release: "4.20.4", ...endpoint };
    };
    const output = await stack.withEdit(edit, () => stack.preview({ fails: true }));
    assert.match(output, /- clusters\.shop: the namespace shop exists/);
    assert.match(output, /- clusters\.shop\.services\.Ignition\.port: the management cluster's node ports are/);
    assert.match(output, /- clusters\.shop\.baseDomainPrefix: hosts install only once they resolve api\.shop\./);
    assert.doesNotMatch(output, /the namespace example/);
  });

  it("gives up MetalLB for a load balancer's name", async () => {
    delete stack.config.clusters.example.ingress;
    stack.config.clusters.example.dnsTargets = { apps: ["ingress.example.net"] };
    await stack.up();
    assert.deepEqual(lab.bind.dig("console.apps.example.example.com", "CNAME"), ["ingress.example.net."]);
  });

  it("scales one architecture down, turns `*.apps` from a CNAME into addresses, and then has nothing to do", async () => {
    stack.config.clusters.example.nodePools.power.replicas = 1;
    delete stack.config.clusters.example.dnsTargets;
    await lab.simulate({ "mce.catalog": "down" });
    const output = await stack.up();
    assert.match(output, /the engine stays at multicluster-engine\.v2\.10\.0 and gets no updates: ResolutionFailed/);
    assert.match(output, /dnsTargets\.apps: is not set, so `\*\.apps` points at all 4 hosts/);
    assert.deepEqual(lab.bind.dig("console.apps.example.example.com"), [
      "192.168.122.160",
      "192.168.122.161",
      "192.168.140.10",
      "192.168.140.11",
    ]);
    assert.deepEqual(
      (await nodes()).map((node) => node.split(" ")[1]),
      ["x86_64", "x86_64", "ppc64le"],
    );
    const env = lab.site.signInReadOnly();
    const grant = ["--clusterrole", "pulumi-preview-secrets", "--serviceaccount", "pulumi-preview:pulumi-preview"];
    lab.site.kubectl(["create", "rolebinding", "preview", "--namespace", "clusters-example-agents", ...grant]);
    assert.doesNotMatch(await stack.expectNoChanges({ env, flags: ["--refresh"] }), /may not read it/);
    stack.assertNeverShown("made-up-bmc-password", TOKEN_START);
  });

  it("changes hands with every host as it runs, though the stack that made it is destroyed", async () => {
    const kinds = "hostedclusters,nodepools,infraenvs,nmstateconfigs,baremetalhosts,agents,agentserviceconfigs";
    const blocks = (text) => text.split("# BEGIN").sort();
    const world = () => ({
      objects: lab
        .get(`${kinds},multiclusterengines,subscriptions`, "--all-namespaces")
        .items.map(({ metadata, spec }) => ({ name: metadata.name, uid: metadata.uid, spec })),
      machines: lab.events(),
      bastion: [blocks(lab.bastion.dhcp()), blocks(lab.bastion.grub())],
      records: ["api", "console.apps"].map((name) => lab.bind.dig(`${name}.example.example.com`)),
    });
    const before = world();
    const entry = stack.config.clusters.example;
    stack.config.clusters = { renamed: { ...entry, name: "example", onRemove: "retain" } };
    const output = await stack.up();
    assert.match(output, /example-kept created[^]*\+ 1 created/);
    assert.doesNotMatch(output, /\d+ (deleted|replaced)/);
    await stack.destroy();
    assert.deepEqual(world(), before);

    maker = stack;
    const clusters = { example: { ...entry, adopt: { from: `hypershift.${maker.name}` } } };
    const copyOf = join(CHECKOUT, "examples", maker.name);
    stack = await lab.site.stack("heir", { ...maker.config, clusters }, { copyOf });
    await stack.up();
    assert.deepEqual(world(), before);
    assert.deepEqual(lab.site.objectsOf(maker, "hostedclusters,infraenvs,nmstateconfigs,baremetalhosts,secrets"), []);
    await stack.expectNoChanges();
  });

  it("cannot finish an upgrade while the first address of `*.apps` has no router, as it was warned", async () => {
    Object.assign(stack.config.clusters.example, { release: "4.20.5" });
    assert.match(await stack.up({ fails: true }), /Cluster operator ingress is degraded/);
  });

  it("goes away with nothing left but the namespace that it found", async () => {
    assert.equal(lab.get("namespace", "example").status.phase, "Active");
    await stack.destroy();
    // The engine and the service stayed for the retained cluster, and carry the id of the state that was destroyed.
    const { annotations } = lab.get("agentserviceconfig", "agent").metadata;
    Object.assign(maker.config, { clusters: {}, recoverFrom: annotations["pulumi-hypershift/stack-id"] });
    await maker.up();
    await maker.destroy();
    const left = lab.site.kubectl(["get", "namespaces,clusterroles,customresourcedefinitions", "--output", "name"]);
    assert.doesNotMatch(left, /hypershift|namespace\/(example|local-cluster)/);
    for (const one of [stack, maker]) assert.deepEqual(lab.site.objectsOf(one, AGENT_KINDS), []);
    assert.equal(lab.events().filter((line) => line.startsWith("deleted ")).length, 2);
    assert.doesNotMatch(lab.bastion.dhcp(), /hardware ethernet/);
    assert.deepEqual(lab.bind.dig("api.example.example.com"), []);
    assert.equal(lab.get("namespace", "multicluster-engine").status.phase, "Active");
  });
});

describe("examples/agent-heterogeneous, as `npm start` runs it", () => {
  const site = useSite("example-agent-as-shipped", { upstreamCrds: false });

  it("goes up, and prints the records that are known from the start", async () => {
    const stack = await site.example("agent-heterogeneous");
    assert.match(await stack.up(), /\*\.apps\.example\.example\.com\. 300 IN A 192\.168\.122\.250/);
    assert.equal((await stack.outputs()).clusters.example.status, "ready");
  });
});
