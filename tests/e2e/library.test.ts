import assert from "node:assert/strict";
import { join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { selfSigned } from "../support/certificate";
import { writeFiles } from "../support/files";
import { cluster, clusterRef, OPERATOR_IMAGE, poolRef, pullSecret, sandboxConfig } from "./support/configs";
import { useSite } from "./support/site";

const PRELUDE = `
import * as hs from ${JSON.stringify(join(CHECKOUT, "library"))};
const { Command } = require(${JSON.stringify(require.resolve("@pulumi/command/local/command"))});
const { FloatingIp } = require(${JSON.stringify(require.resolve("@pulumi/openstack/networking/floatingIp"))});
/** A value that only a resource can give, so that the first preview does not know it. */
const late = (name, VALUE) => new Command(name, { create: 'printf %s "$VALUE"', environment: { VALUE } }).stdout;
`;

const NETWORK = "5387f86a-a10e-47fe-91c6-41ac131f9f30";

const fleetProgram = (config) => `${PRELUDE}
export const { clusters } = new hs.Fleet("prod", ${JSON.stringify(config)}).outputs;`;

const programWithOutputs = (trustBundle) => `${PRELUDE}
const management = new hs.ManagementCluster("management", { timeouts: { grace: "3s", nodes: "60s" } });
const operator = new hs.HyperShiftOperator("operator", { management, platform: "OpenStack", image: "${OPERATOR_IMAGE}" });
const cloud = new hs.OpenStackCloud("cloud", { scope: management, cloud: "sandbox", externalNetwork: "public" });
const zone = late("zone", "example.com");
const { address } = new FloatingIp("own", { pool: "public" }, { provider: cloud.provider });
const ingress = new hs.IngressFloatingIp("ingress", { cloud, address });
const ingressRecords = new hs.DnsRecords("records", {
  scope: management,
  provider: hs.designateDns({ cloud, zone }),
  records: { apps: { name: zone.apply((name) => "*.apps.web." + name), type: "A", values: [address] } },
});
const cluster = new hs.HostedCluster("web", {
  management, operator, release: "4.20.4", pullSecret: ${JSON.stringify(pullSecret("bG9naW4="))},
  baseDomain: zone,
  additionalTrustBundle: late("bundle", ${JSON.stringify(trustBundle)}),
  platform: hs.openstackCluster({ cloud, ingress, ingressRecords }),
});
const additionalPorts = [{ networkID: late("network", "${NETWORK}") }];
new hs.NodePool("web-a", { cluster, replicas: 1, platform: hs.openstackPool({ cloud, flavor: "m1.large", additionalPorts }) });
export const { status, consoleUrl } = cluster.outputs;
export const records = ingressRecords.lines;`;

describe("the library in a program of the user's own", () => {
  const site = useSite("library");

  it("runs a stack's data as a Fleet, with the checks that span its clusters and pools", async () => {
    const stack = await site.stack("fleet", {});
    const run = (clusters, action) => {
      writeFiles(stack.folder, { "index.ts": fleetProgram(sandboxConfig(clusters)) });
      return action();
    };
    const cramped = cluster(undefined, { networking: { clusterNetwork: ["10.132.0.0/23"] } });
    const refusal = await run({ shop: cramped }, () => stack.up({ fails: true }));
    assert.match(refusal, /clusters\.shop\.networking\.clusterNetwork: .* has a range for only 1 node/);
    await run({ shop: cluster() }, () => stack.up());
    assert.equal((await stack.outputs()).clusters.shop.status, "ready");
    const outside = stack
      .resources()
      .filter(({ urn, type }) => !urn.includes("::hypershift:index:Fleet") && !type.startsWith("pulumi:"));
    assert.deepEqual(
      outside.map(({ urn }) => urn),
      [],
    );
    await stack.expectNoChanges();
    await stack.destroy();
    assert.deepEqual(site.objectsOf(stack), []);
  });

  it("takes outputs for a domain, a zone, an address, a network and a trust bundle, and checks them once they are known", async () => {
    const stack = await site.stack("outputs", {});
    writeFiles(stack.folder, { "index.ts": programWithOutputs("not a certificate") });
    assert.match(await stack.preview(), /web\.baseDomain: is an output, so its checks are skipped/);
    assert.match(await stack.up({ fails: true }), /web\.additionalTrustBundle: holds no certificate/);
    assert.equal(await site.api.get(clusterRef("web")), undefined);

    writeFiles(stack.folder, { "index.ts": programWithOutputs(selfSigned().cert) });
    await stack.up();
    const { spec } = await site.api.get(clusterRef("web"));
    assert.deepEqual(await stack.outputs(), {
      status: "ready",
      consoleUrl: "https://console-openshift-console.apps.web.example.com",
      records: [`*.apps.web.example.com. 300 IN A ${spec.platform.openstack.ingressFloatingIP}`],
    });
    assert.equal(spec.dns.baseDomain, "example.com");
    assert.equal((await site.api.get(poolRef("web-a"))).spec.platform.openstack.additionalPorts[0].network.id, NETWORK);
    const record = stack.resources().find(({ type }) => type === "openstack:dns/recordSet:RecordSet");
    assert.ok(record.dependencies.some((urn) => urn.endsWith("::zone")));
    await stack.expectNoChanges();
    await stack.destroy();
  });
});
