import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { API_KEY } from "../../sandbox/agent/environment";
import { TOKEN_START } from "../../sandbox/agent/images";
import { eventually } from "../../sandbox/processes";
import { AGENT_KINDS, macOf, useAgentSite } from "./support/agent-site";
import { assertHeldWhole } from "./support/held";
import { secure } from "./support/stack";

// Longer than the provider goes on trying a kind that the cluster does not know.
const CRD_SECONDS = "90";

describe("examples/agent-powervs", () => {
  const lab = useAgentSite("example-agent-powervs");
  const domain = "agent-test.example.com";
  const count = (event) => lab.events().filter((line) => line.startsWith(`${event} `)).length;
  let stack;

  before(async () => {
    stack = await lab.site.example("agent-powervs", (config) => {
      lab.connect(config);
      config.agent.powervs.apiKey = secure(API_KEY);
    });
    stack.env = { IBMCLOUD_API_KEY: "" };
    stack.limitSeconds = 400;
  });

  it("previews every resource on a cluster with none of the CRDs", async () => {
    const output = await stack.preview();
    const kinds = ["Subscription", "MultiClusterEngine", "AgentServiceConfig", "InfraEnv", "HostedCluster", "NodePool"];
    for (const kind of kinds) assert.match(output, new RegExp(`\\+ +kubernetes:\\S+:${kind} `));
    for (const step of [
      "worker-1-instance",
      "worker-1-reboot",
      "worker-1-approval",
      "dns-api-api-int-a",
      "dns-apps-apps-a",
    ])
      assert.match(output, new RegExp(`agent-test-${step} create`));
    assert.deepEqual(lab.events(), []);
  });

  it("goes up in one run, although the CRDs arrive long after the Subscription", async () => {
    const faults = {
      "mce.crd-seconds": CRD_SECONDS,
      "agent-test.balancer": "balancer.example.net",
      "power.misses-boot": "fa:16:3e:00:00:0b",
    };
    await lab.simulate({ ...faults, "fa163e00000a.iso-first": "yes" });
    const mendBootOrder = async () => {
      await eventually("a host's second boot of the image", 400, () => count("installing-pending-user-action") > 0);
      await sleep(4000);
      await lab.simulate(faults);
    };
    const [output] = await Promise.all([stack.up(), mendBootOrder()]);
    assert.match(output, /host worker-\d has booted the discovery image again/);
    const poolMade = output.search(/v1beta1:NodePool agent-test-power creating/);
    for (const record of ["api-api-cname", "api-api-int-cname", "apps-apps-a"])
      assert.match(output.slice(0, Math.max(poolMade, 0)), new RegExp(`dns-${record} created`));
    const cluster = (await stack.outputs()).clusters["agent-test"];
    assert.equal(cluster.status, "ready");
    assert.equal(cluster.nodePools.power.nodes, 2);
    assert.ok(cluster.isoUrls.ppc64le.includes(TOKEN_START));
    assert.deepEqual(Object.keys(await lab.agents()).sort(), ["worker-0", "worker-1"]);
    assert.equal(count("created"), 2, "the create that answered 502 was not repeated");
    assert.equal(count("missed-boot"), 1);
    assert.deepEqual(lab.bind.dig(`api.${domain}`, "CNAME"), ["balancer.example.net."]);
    assert.deepEqual(lab.bind.dig(`api-int.${domain}`, "CNAME"), ["balancer.example.net."]);
    assert.deepEqual(lab.bind.dig(`console.apps.${domain}`), ["192.168.140.10", "192.168.140.11"]);
    lab.bastion.verify();
  });

  it("takes away the very host that is removed, and reboots no other for a new ISO", async () => {
    // Left to itself, the simulated pool would give up its first Agent.
    const [first, last] = Object.values(await lab.agents());
    const cluster = stack.config.clusters["agent-test"];
    delete cluster.nodePools.power.hosts[last.spec.hostname];
    cluster.discovery = { additionalNTPSources: ["ntp.example.com"], kernelArguments: ["console=hvc0"] };
    const output = await stack.up();

    assert.match(output, /scales from 2 to 1/);
    assert.match(output, /agent-test-ppc64le-netboot updated/);
    assert.deepEqual(Object.keys(await lab.agents()), [first.spec.hostname]);
    const mac = macOf(last);
    assert.deepEqual(lab.events().slice(-3), [`reclaiming ${mac}`, `known-unbound ${mac}`, `deleted ${mac}`]);
    assert.equal(count("booted"), 2);
    assert.match(lab.bastion.grub(), /linux .* 'console=hvc0'$/m);
    assert.ok(!lab.bastion.dhcp().includes(mac) && lab.bastion.dhcp().includes(macOf(first)));
    assert.equal(lab.bind.dig(`console.apps.${domain}`).length, 1);
    await stack.expectNoChanges({ flags: ["--refresh"] });
    stack.assertNeverShown(API_KEY, TOKEN_START, lab.bastion.config.privateKey.split("\n")[3]);
  });

  it("stays whole while a rollout holds it back", () =>
    assertHeldWhole(lab.site, stack, { baseDomain: "example.com", apiServerAddress: "192.0.2.9" }, lab.simulate));

  it("goes away in the engine's order, with nothing left", async () => {
    await stack.destroy();
    const order =
      "hostedclusters infraenvs agentserviceconfigs multiclusterengines subscriptions clusterserviceversions operatorgroups";
    const deleted = lab.site.requests().flatMap(({ verb, objectRef }) => (verb === "delete" ? objectRef.resource : []));
    assert.equal([...new Set(deleted)].filter((kind) => order.split(" ").includes(kind)).join(" "), order);
    assert.deepEqual(lab.site.objectsOf(stack, AGENT_KINDS), []);
    assert.equal(count("deleted"), 2);
    assert.deepEqual([lab.bind.dig(`api.${domain}`, "CNAME"), lab.bind.dig(`console.apps.${domain}`)], [[], []]);
    assert.doesNotMatch(lab.bastion.dhcp() + lab.bastion.grub(), /hardware ethernet|menuentry/);
    const { httpDirectory, tftpDirectory } = lab.bastion.config;
    assert.deepEqual([...readdirSync(httpDirectory), ...readdirSync(`${tftpDirectory}/images`)], []);
  });
});
