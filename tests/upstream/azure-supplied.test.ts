import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { WORKLOADS } from "../../platforms/azure/workloads";
import { deepMerge } from "../../components/input/json";
import { SUBSCRIPTION_ID, TENANT_ID } from "../../sandbox/azure/subscription";
import { eventually } from "../../sandbox/processes";
import { cli, parseObjects } from "../support/cli";
import { reference } from "../support/reference";
import { azureOf, groupId, objectAt, secretAt } from "../e2e/support/azure";
import { useSite } from "../e2e/support/site";
import { secure } from "../e2e/support/stack";

const CLIENT_SECRET = "private-link-secret-marker";
const keyId = (version) => `https://example-keys.vault.azure.net/keys/etcd/${version}`;

describe("Azure with supplied parts", () => {
  const site = useSite("azure");
  const azure = azureOf(site);
  const clusterNamed = (name) => objectAt(site, "hostedcluster", "clusters", name);
  const putGroup = (name) => azure.put(groupId(name), "resources:ResourceGroup", { location: "eastus" });
  const ids = async () => (await azure.all()).map(({ id }) => id);
  let stack, supplied;

  /** The CLI's objects for the cluster `demo`, with what `create infra azure` had made for it. */
  async function createWithTheCli() {
    const text = readFileSync(reference("azure/golden/public-minimal/rendered.yaml"), "utf8")
      .replaceAll("00000000-0000-0000-0000-00000000000a", SUBSCRIPTION_ID)
      .replaceAll("00000000-0000-0000-0000-00000000000b", TENANT_ID)
      .replace("dns-rg", "dns");
    const items = parseObjects(text).map((object) => deepMerge(object, { status: null }));
    const { dns, platform, infraID } = items.find(({ kind }) => kind === "HostedCluster").spec;
    const { resourceGroup, vnetID, subnetID, securityGroupID } = platform.azure;
    const balancer = `${groupId(resourceGroup)}/providers/Microsoft.Network/loadBalancers/${infraID}`;
    for (const id of [vnetID, subnetID, securityGroupID, dns.privateZoneID, balancer]) {
      await putGroup(id.split("/")[4]);
      await azure.put(id, "network:Supplied", { location: "eastus" });
      supplied.push(groupId(id.split("/")[4]), id);
    }
    const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    site.kubectl(["apply", "--server-side", "--field-manager=hypershift-cli", "-f", "-"], list);
    await eventually("demo", 60, () => clusterNamed("demo").status?.version?.history?.[0]?.state === "Completed");
  }

  /** A cluster in a VNet, with an address, an issuer and identities that others have made. */
  async function spokeCluster() {
    const supply = (path, kind) => {
      supplied.push(`${groupId("shared")}/providers/${path}`);
      return azure.put(supplied.at(-1), kind, { location: "eastus" });
    };
    const workloadIdentities = {};
    for (const field of Object.keys(WORKLOADS)) {
      const identity = await supply(
        `Microsoft.ManagedIdentity/userAssignedIdentities/${field}`,
        "managedidentity:UserAssignedIdentity",
      );
      workloadIdentities[field] = identity.outputs.clientId;
    }
    const vnet = await supply("Microsoft.Network/virtualNetworks/hub", "network:VirtualNetwork");
    const address = await supply("Microsoft.Network/publicIPAddresses/egress", "network:PublicIPAddress");
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" });
    return {
      ...{ baseDomain: "example.com", release: "4.21.0", infraID: "spoke-b2", nodePools: { general: {} } },
      network: { vnetID: vnet.id, subnetPrefix: "10.8.1.0/24", publicIPID: address.id },
      identity: { issuerURL: "https://issuer.example/spoke", signingKey: secure(key), workloadIdentities },
    };
  }

  before(async () => {
    await putGroup("shared");
    const elsewhere = (path, kind) => azure.put(`${groupId("keys")}/providers/${path}`, kind, { location: "eastus" });
    const address = await elsewhere("Microsoft.Network/publicIPAddresses/fixed", "network:PublicIPAddress");
    const set = await elsewhere("Microsoft.Compute/diskEncryptionSets/disks", "compute:DiskEncryptionSet");
    supplied = await ids();
    const credentials = { subscriptionId: "s", tenantId: "t", clientId: "c", clientSecret: CLIENT_SECRET };
    stack = await site.example("azure", (config) => {
      delete config.azure.externalDns;
      config.azure.privateLink = { resourceGroup: "management", credentials: secure(JSON.stringify(credentials)) };
      config.timeouts = { controlPlane: "60s", nodes: "60s", grace: "2s" };
      Object.assign(config.clusters.shop, {
        infraID: "shop-a1",
        release: "5.0.0",
        topology: "PublicAndPrivate",
        publicZoneID: `${groupId("dns")}/providers/Microsoft.Network/dnsZones/example.com`,
        network: { resourceGroup: "shared", publicIPID: address.id },
        kms: { keyID: keyId("v1"), vaultResourceGroup: "keys" },
        nodePools: {
          general: { osDisk: { persistence: "Ephemeral", encryptionSetID: set.id }, encryptionAtHost: "Disabled" },
        },
      });
    });
  });

  it("makes nothing while a name is somebody else's or a supplied part is missing", async () => {
    const network = `${groupId("shared")}/providers/Microsoft.Network`;
    const taken = [`${network}/loadBalancers/shop-a1`, `${network}/virtualNetworks/shop-shop-a1`];
    await azure.put(taken[0], "network:LoadBalancer", { location: "eastus" });
    await azure.put(taken[1], "network:VirtualNetwork", {
      location: "eastus",
      tags: { pulumi_hypershift: "hypershift.stage shop-network-vnet" },
    });
    const output = await stack.withEdit(
      ({ clusters: { shop } }) => {
        delete shop.publicZoneID;
        Object.assign(shop, { baseDomain: "example.org", kms: { ...shop.kms, vaultResourceGroup: "dns" } });
      },
      () => stack.up({ fails: true }),
    );
    assert.match(output, /loadBalancers\/shop-a1 exists, and no stack made it/);
    assert.match(output, /virtualNetworks\/shop-shop-a1 exists, and it belongs to the stack hypershift\.stage/);
    assert.match(output, /shop\.publicZoneID: .*dnszones\/example\.org does not exist/);
    assert.match(output, /shop\.kms\.vaultResourceGroup: .*vaults\/example-keys does not exist/);
    assert.deepEqual(await ids(), [...supplied, ...taken]);
    await Promise.all(taken.map(azure.delete));
  });

  it("makes a private cluster with KMS in one supplied group, with each role once", async () => {
    await stack.up();
    const scopes = (await azure.ofKind("RoleAssignment")).map(({ inputs }) => inputs.scope.split("/").at(-1));
    assert.deepEqual(scopes.sort(), ["disks", "disks", "dns", "example-keys", "fixed", ...Array(8).fill("shared")]);
    const kms = (await azure.ofKind("UserAssignedIdentity")).find(({ id }) => id.endsWith("/shop-kms-shop-a1"));
    assert.equal(clusterNamed("shop").spec.secretEncryption.kms.azure.workloadIdentity.clientID, kms.outputs.clientId);
    assert.match(secretAt(site, "hypershift", "hypershift-operator-azure-credentials", "credentials"), /secret-marker/);
  });

  it("keeps a cluster's publishing when External DNS comes later, rotates its key, and adopts another unchanged", async () => {
    await createWithTheCli();
    const { exitCode, stdout, stderr } = await cli(["adopt", "clusters/demo", "--kubeconfig", site.layout.kubeconfig]);
    assert.equal(exitCode, 0, stderr);
    const { demo } = parse(stdout).config["hypershift:clusters"];
    assert.equal(demo.overrides, undefined);
    const essentials = () =>
      [clusterNamed("demo"), objectAt(site, "nodepool", "clusters", "demo")].map(({ metadata, spec }) => [
        metadata.uid,
        metadata.generation,
        spec,
      ]);
    const [adopted, { services }] = [essentials(), clusterNamed("shop").spec];

    const { clusters, azure: settings } = stack.config;
    // As the operator does for a pool that names no image.
    const azureMarketplace = { publisher: "azureopenshift", offer: "aro4", sku: "420-v2", version: "9.6.20251015" };
    const patch = JSON.stringify({ spec: { platform: { azure: { image: { azureMarketplace } } } } });
    const asOperator = ["--field-manager=hypershift-operator-manager", "--type=merge", "--patch", patch];
    site.kubectl(["patch", "nodepool", "shop-general", "--namespace=clusters", ...asOperator]);
    Object.assign(clusters, { demo, spoke: await spokeCluster() });
    Object.assign(clusters.shop, { topology: "Private", kms: { ...clusters.shop.kms, keyID: keyId("v2") } });
    const credentials = { tenantId: "t", subscriptionId: "s", resourceGroup: "dns", aadClientSecret: CLIENT_SECRET };
    settings.externalDns = {
      domain: "hcp.example.com",
      zone: "example.com",
      credentials: secure(JSON.stringify(credentials)),
    };
    assert.doesNotMatch(await stack.up(), /rolls|replaces \d|scales/);

    const { spec } = clusterNamed("shop");
    assert.deepEqual(spec.services, services);
    assert.deepEqual(
      [spec.platform.azure.topology, spec.secretEncryption.kms.azure.activeKey.keyVersion],
      ["Private", "v2"],
    );
    assert.deepEqual(essentials(), adopted);
    assert.deepEqual(JSON.parse(secretAt(site, "hypershift", "external-dns-credentials", "credentials")), credentials);
    const { args } = objectAt(site, "deployment", "hypershift", "external-dns").spec.template.spec.containers[0];
    assert.equal(args[0], "--domain-filter=example.com");
    assert.deepEqual(await azure.ofKind("Application"), []);
    stack.assertNeverShown(CLIENT_SECRET);
  });

  it("has named the new cluster through External DNS, and granted its supplied identities their roles", async () => {
    const { services, platform } = clusterNamed("spoke").spec;
    assert.equal(services[0].servicePublishingStrategy.route.hostname, "api-spoke.hcp.example.com");
    assert.equal((await azure.get(platform.azure.subnetID)).inputs.subnetName, "spoke-b2-nodes");
    assert.match(secretAt(site, "clusters", "spoke-signing-key", "key"), /^-----BEGIN RSA PRIVATE KEY-----/);
    const { outputs } = await azure.get(
      `${groupId("shared")}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/ingress`,
    );
    const granted = (await azure.ofKind("RoleAssignment")).filter(
      ({ inputs }) => inputs.principalId === outputs.principalId,
    );
    assert.deepEqual(
      granted.map(({ inputs }) => inputs.scope).sort(),
      ["dns", "shared", "spoke-spoke-b2"].map(groupId),
    );
  });

  it("refuses another key, address or kind of image for what runs, and the loss of its vault", async () => {
    const other = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
      type: "pkcs1",
      format: "pem",
    });
    const output = await stack.withEdit(
      ({ azure: settings, clusters: { shop, spoke } }) => {
        settings.externalDns.txtOwnerID = "another";
        shop.nodePools.general.imageGeneration = "Gen1";
        delete shop.kms.vaultResourceGroup;
        spoke.identity.signingKey = secure(other);
        spoke.identity.workloadIdentities.disk = TENANT_ID;
        delete spoke.network.publicIPID;
      },
      () => stack.preview({ fails: true }),
    );
    assert.match(output, /azure\.externalDns\.txtOwnerID: cannot change from hypershift\.azure/);
    assert.match(output, /general\.imageGeneration: cannot change, since the operator has written/);
    assert.match(output, /shop\.kms\.vaultResourceGroup: cannot be removed: .* Set it to keys\./);
    assert.match(output, /spoke\.identity\.signingKey: cannot change/);
    assert.match(output, /workloadIdentities\.disk: the tenant has no identity/);
    assert.match(output, /spoke\.network\.publicIPID: cannot change from .*\/egress to/);
  });

  it("leaves supplied groups, zones and vaults when it is destroyed", async () => {
    await stack.destroy();
    assert.deepEqual(new Set(await ids()), new Set(supplied));
    assert.deepEqual(site.objectsOf(stack), []);
  });

  it("publishes another platform's records in Azure DNS, but never over somebody else's", async () => {
    const record = `${groupId("dns")}/providers/Microsoft.Network/dnszones/example.com/A/*.apps.example`;
    const openstack = await site.example("openstack", (config) => {
      const account = { subscriptionID: SUBSCRIPTION_ID, tenantID: TENANT_ID, resourceGroup: "dns" };
      config.dns = { provider: "azure", zone: "example.com", azure: account };
    });
    await azure.put(record, "dns:RecordSet", { aRecords: [{ ipv4Address: "192.0.2.1" }] });
    assert.match(
      await openstack.up({ fails: true }),
      /the A record \*\.apps\.example\.example\.com exists, and this stack did not/,
    );
    await azure.delete(record);

    await openstack.up();
    const { ingressAddress } = (await openstack.outputs()).clusters.example;
    assert.deepEqual((await azure.get(record)).inputs.aRecords, [{ ipv4Address: ingressAddress }]);
    await openstack.expectNoChanges();
    await openstack.destroy();
    assert.deepEqual(await azure.ofKind("RecordSet"), []);
  });
});
