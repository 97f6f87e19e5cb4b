import assert from "node:assert/strict";
import { ARCHITECTURE_LABEL } from "../../platforms/agent/kinds";
import { selects, usualSelector } from "../../platforms/agent/selectors";
import { agentName } from "../../sandbox/agent/agents";
import { TOKEN_START } from "../../sandbox/agent/images";
import { WORKSPACE } from "../../sandbox/agent/powervs";
import { eventually } from "../../sandbox/processes";
import { PULL_SECRET } from "../support/stacks";
import { useAgentSite } from "./support/agent-site";
import { secure } from "./support/stack";

const [GOOD, SMALL, ABSENT, STRANGER, LOCKED, IDLE, MISTYPED] = [1, 2, 3, 4, 5, 6, 7].map(
  (end) => `52:54:00:00:00:a${end}`,
);
const IN_AGENTS = ["--namespace", "clusters-web-agents"];
const bmc = () => ({
  address: "redfish-virtualmedia://bmc.example/1",
  username: "admin",
  password: secure("bmc-password-marker"),
});

describe("a second stack, on the engine and the assisted service of a first", () => {
  const lab = useAgentSite("agent-hosts");
  const cluster = (nodePools) => ({
    baseDomain: "example.com",
    release: "4.20.4",
    apiServerAddress: "2001:db8::10",
    nodePools,
  });
  let base, stack;

  before(async () => {
    const agent = { osImages: [{ mirrorVersion: "4.20.0", architectures: ["amd64", "ppc64le"] }] };
    base = await lab.site.stack("base", { platform: "agent", management: { operator: { techPreview: true } }, agent });
    await base.up();
    const config = { platform: "agent", pullSecret: secure(PULL_SECRET) };
    lab.connect(config);
    stack = await lab.site.stack("second", config);
  });

  it("has an operator with the first stack's flags", () => {
    const { env } = lab.get("deployment", "operator", "--namespace", "hypershift").spec.template.spec.containers[0];
    assert.deepEqual(env, [{ name: "HYPERSHIFT_FEATURESET", value: "TechPreviewNoUpgrade" }]);
  });

  it("is told which image the first must add, and what is wrong with its proxy and hosts", async () => {
    const ipv4 = { enabled: true, address: [{ ip: "172.31.0.9", "prefix-length": 24 }] };
    const nmState = { config: { interfaces: [{ name: "eth0", type: "ethernet", ipv4 }] } };
    const web = cluster({ arm: { arch: "aarch64", hosts: { w0: { mac: GOOD, nmState } } } });
    stack.config.clusters = { web: { ...web, proxy: { httpsProxy: "https://proxy.example" } } };
    const output = await stack.preview({ fails: true });
    assert.match(output, /stack hypershift\.base, has no image for 4\.20 on arm64/);
    assert.match(output, /- clusters\.web\.proxy\.httpsProxy: does not start with http:/);
    assert.match(output, /- clusters\.web\.nodePools\.arm\.hosts\.w0\.nmState.*serviceNetwork/);
  });

  it("has the first wait for the image service's restart when it adds an image", async () => {
    base.config.agent.osImages[0].architectures.push("arm64");
    await base.up();
    const { spec, status } = lab.get("statefulset", "assisted-image-service", "--namespace", "multicluster-engine");
    assert.match(spec.template.spec.containers[0].env[0].value, /aarch64/);
    assert.deepEqual([status.observedGeneration, status.readyReplicas], [2, 1]);
  });

  it("only outputs the ISO's URL while it has no replicas, and makes no second engine", async () => {
    const idle = { mac: IDLE, bmc: bmc() };
    await lab.simulate({ "5254000000a7.no-network": "yes" });
    stack.config.clusters = {
      web: cluster({ a: { replicas: 0, hosts: { good: { mac: GOOD }, idle, locked: { mac: MISTYPED, bmc: bmc() } } } }),
    };
    await stack.up();
    const { status, isoUrls } = (await stack.outputs()).clusters.web;
    assert.equal(status, "available");
    assert.ok(isoUrls.amd64.includes(TOKEN_START));
    assert.equal(isoUrls.amd64, lab.get("infraenv", "web-amd64-manual", ...IN_AGENTS).status.isoDownloadURL);
    assert.deepEqual(lab.site.objectsOf(stack, "subscriptions,multiclusterengines,agentserviceconfigs"), []);
    assert.deepEqual(lab.bind.dig("api.web.example.com", "AAAA"), ["2001:db8::10"]);
  });

  it("keeps a host that its BMC has had approved from a pool with no hosts", async () => {
    await eventually("the approval", 30, async () => (await lab.agents()).idle?.spec.approved);
    const { labels } = (await lab.agents()).idle.metadata;
    assert.equal(labels[ARCHITECTURE_LABEL], "x86_64");
    assert.ok(!selects(usualSelector("web-other", "amd64", false), labels));
  });

  it("names each host that does not come or is unfit, with the reason, and approves no stranger", async () => {
    const correction = ["--type", "merge", "--patch", JSON.stringify({ spec: { bootMACAddress: LOCKED } })];
    assert.throws(
      () => lab.site.kubectl(["patch", "baremetalhost", "web-locked", ...IN_AGENTS, ...correction]),
      /bootMACAddress can not be changed/,
    );
    await lab.simulate({
      "web-amd64.boot": ABSENT,
      "web-amd64-manual.boot": [GOOD, SMALL, STRANGER].join(),
      "5254000000a7.no-network": "yes",
      "5254000000a2.little-memory": "yes",
      "5254000000a5.bad-login": "yes",
      "web-ppc64le.bad-pull-secret": "yes",
    });
    const edit = (config) => {
      config.timeouts.hosts = "15s";
      config.clusters.web.nodePools = {
        a: { hosts: { good: { mac: GOOD.toUpperCase().replaceAll(":", "-") }, small: { mac: SMALL } } },
        b: { hosts: { absent: { mac: ABSENT }, locked: { mac: LOCKED, bmc: bmc() } } },
        power: { arch: "ppc64le" },
      };
    };
    const output = await stack.withEdit(edit, () => stack.up({ fails: true }));
    assert.match(
      output,
      /Boot the host absent .* amd64 ISO[^]*kubectl get infraenv web-amd64-manual --namespace clusters-web-agents/,
    );
    assert.match(output, /host absent of pool web-b: not done after 15s: no Agent has the MAC 52:54:00:00:00:a3/);
    assert.match(output, /host small fails validation \(has-min-memory: The host has 4 GiB/);
    assert.match(output, /host locked of pool web-b: its BMC reports a registration error/);
    assert.match(output, /InfraEnv web-ppc64le: .*rejects the pull secret/);
    assert.equal(lab.get("baremetalhost", "web-locked", ...IN_AGENTS).spec.bootMACAddress, LOCKED);
    const agents = await lab.agents();
    assert.equal(agents.good.metadata.name, agentName(GOOD));
    assert.equal(agents[agentName(STRANGER)].spec.approved, false);
    assert.equal(lab.get("nodepool", "web-a", "--namespace", "clusters").spec.replicas, 0);
    stack.assertNeverShown(TOKEN_START, "bmc-password-marker", JSON.parse(PULL_SECRET).auths["registry.example"].auth);
  });

  it("builds ten hosts side by side, with fewer than ten of the engine's slots", async () => {
    await lab.simulate({ "powervs.together": "10" });
    const hosts = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`p${index}`, { boot: "powervs" }]));
    const setUp = { subnet: "192.168.140.0/24", gateway: "192.168.140.1", nameservers: ["192.168.140.1"] };
    stack.config.agent = {
      powervs: { workspace: WORKSPACE, subnet: "workers", image: "rhcos-none" },
      bastion: { address: "192.168.140.2", setUp },
    };
    lab.connect(stack.config);
    stack.config.timeouts.hosts = "3m";
    stack.config.clusters.web.nodePools = { a: { hosts: { good: { mac: GOOD } } }, power: { arch: "ppc64le", hosts } };
    assert.match(await stack.preview({ fails: true }), /manualImage: .*web-amd64-manual would be deleted/);
    stack.config.clusters.web.discovery = { manualImage: true };
    await stack.up({ flags: ["--parallel", "8"] });
    const { nodePools } = (await stack.outputs()).clusters.web;
    assert.deepEqual([nodePools.a.nodes, nodePools.power.nodes], [1, 10]);
    assert.equal(lab.bind.dig("console.apps.web.example.com").length, 11);
    const { small, idle } = await lab.agents();
    assert.deepEqual([small, idle, lab.site.objectsOf(stack, "baremetalhosts")], [undefined, undefined, []]);
  });

  it("keeps the first stack's service and engine while it needs them", async () => {
    assert.match(await base.destroy({ fails: true }), /assisted service stays.*clusters-web-agents\/web-amd64/);
    assert.equal(lab.site.objectsOf(base, "multiclusterengines,agentserviceconfigs").length, 2);
  });
});
