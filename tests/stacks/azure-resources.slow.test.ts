import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { inputsOfImport } from "../../sandbox/azure/defaults";
import { liveCluster, networkId, runAgainst } from "../support/azure";

const cluster = (more) => ({ baseDomain: "example.com", release: "4.21.0", ...more });
const computeId = (path, group = "images") => networkId(path, group).replace("Microsoft.Network", "Microsoft.Compute");
const address = networkId("publicIPAddresses/fixed");
const encryptionSetID = computeId("diskEncryptionSets/disks");
const imageID = computeId("galleries/own/images/rhcos/versions/1.0.0");
const machine = { imageID, osDisk: { encryptionSetID } };
const oddZones = {
  publicZoneID: networkId("dnsZones/example.com", "dns"),
  network: { privateZoneID: networkId("privatednszones/odd.example.com").replace("Microsoft.N", "microsoft.n") },
};

const STACK = {
  clusters: {
    apart: cluster({ network: { publicIPID: address }, nodePools: { one: machine, two: machine } }),
    together: cluster({
      network: { resourceGroup: "images", publicIPID: networkId("publicIPAddresses/fixed", "IMAGES") },
      nodePools: { one: machine, two: { imageID: "/CommunityGalleries/public/Images/rhcos/Versions/1.0.0" } },
    }),
    manual: cluster({
      identity: { assignRoles: false },
      network: { publicIPID: address },
      nodePools: { one: machine },
    }),
    odd: cluster(oddZones),
  },
};

/** The role assignments of a cluster that are on single resources, by name. */
function linkedRoles({ resources }, name) {
  return Object.entries(resources).filter(
    ([key, { type, inputs }]) =>
      key.startsWith(`${name}-`) && /RoleAssignment/.test(type) && /providers/.test(inputs.scope),
  );
}

describe("what an Azure stack declares", () => {
  let first;

  before(async () => (first = await runAgainst(STACK)));

  it("grants each role once on an address, an image and an encryption set in other groups", () => {
    const roles = linkedRoles(first, "apart");
    assert.deepEqual(
      roles
        .map(([, { inputs }]) => [
          inputs.principalId.split("identity-")[1],
          inputs.roleDefinitionId.slice(-36, -28),
          inputs.scope,
        ])
        .sort(),
      [
        ["cloud-provider", "a1f96423", address],
        ["disk", "acdd72a7", encryptionSetID],
        ["node-pool-mgmt", "acdd72a7", encryptionSetID],
        ["node-pool-mgmt", "acdd72a7", imageID],
      ],
    );
    for (const [name] of roles) assert.ok(first.resources.apart.dependsOn.includes(name), name);
  });

  it("grants none where a group's role covers them, or where roles are left to the user", () => {
    assert.deepEqual([linkedRoles(first, "together"), linkedRoles(first, "manual")], [[], []]);
  });

  it("deletes the main group before the subnet and the security group", () => {
    assert.deepEqual(first.resources["web-network-group"].dependsOn.sort(), ["web-network-nsg", "web-network-subnet"]);
  });

  it("deletes the private zone with its group, or in a supplied group a while after its link", () => {
    const { resources } = first;
    assert.equal(resources["web-network-private-zone"].deletedWith, "web-network-group");
    assert.equal(resources["web-network-zone-pause"], undefined);
    assert.equal(resources["together-network-private-zone"].deletedWith, undefined);
    assert.deepEqual(resources["together-network-zone-pause"].dependsOn, ["together-network-private-zone"]);
    assert.ok(resources["together-network-zone-link"].dependsOn.includes("together-network-zone-pause"));
  });

  it("ignores all that Azure adds to a resource which is imported", () => {
    const own = Object.values(first.resources).filter(({ type }) => type.startsWith("azure-native:"));
    const added = own.flatMap(({ type, inputs, ignoreChanges }) =>
      Object.entries(inputsOfImport({ id: "id", kind: type.slice("azure-native:".length), inputs, outputs: {} }))
        .filter(([key, value]) => !isDeepStrictEqual(value, inputs[key]))
        .map(([key]) => ({ field: `${type} ${key}`, isIgnored: ignoreChanges.includes(key) })),
    );
    assert.ok(added.length > 20);
    assert.deepEqual(
      added.filter(({ isIgnored }) => !isIgnored),
      [],
    );
  });

  it("spells the zones' ids as the ingress operator does", () => {
    const { publicZoneID, privateZoneID } = first.resources.odd.inputs.spec.dns;
    assert.equal(publicZoneID, networkId("dnszones/example.com", "dns"));
    assert.equal(privateZoneID, networkId("privateDnsZones/odd.example.com"));
  });

  describe("for clusters that run", () => {
    const dns = { publicZoneID: oddZones.publicZoneID };
    let second, kept;

    before(async () => {
      kept = linkedRoles(first, "apart").find(([, { inputs }]) => inputs.scope === imageID);
      const { scope, roleAssignmentName } = kept[1].inputs;
      second = await runAgainst(STACK, {
        objects: [liveCluster(first, "odd", { dns }), liveCluster(first, "apart"), first.resources["apart-one"].inputs],
        azure: [{ kind: "RoleAssignment", id: `${scope}/roleAssignments/${roleAssignmentName}` }],
      });
    });

    it("keeps the roles that it has granted, and adds none that the user may have", () => {
      assert.deepEqual(linkedRoles(second, "apart"), [kept]);
      assert.match(second.warn.join("\n"), /^clusters\.apart\.network\.publicIPID: the cloud-provider identity needs/m);
      assert.match(second.warn.join("\n"), /the disk identity needs the role Reader on \S+\/disks\./);
    });

    it("adds no role where the deployer may not even read the roles", async () => {
      const objects = [liveCluster(first, "apart"), first.resources["apart-one"].inputs];
      const run = await runAgainst(
        { clusters: { apart: STACK.clusters.apart } },
        { objects, forbidden: ["RoleAssignment"] },
      );
      assert.deepEqual(linkedRoles(run, "apart"), []);
    });

    it("keeps the spelling of a zone's id, and warns of it", () => {
      assert.deepEqual(second.resources.odd.inputs.spec.dns, { ...first.resources.odd.inputs.spec.dns, ...dns });
      assert.deepEqual(
        second.warn.filter((line) => /no \*\.apps record/.test(line)).map((line) => line.split(":")[0]),
        ["clusters.odd.publicZoneID"],
      );
    });
  });

  it("refuses a new cluster in a supplied subnet with reserved addresses, or with another cluster's hostname", async () => {
    const subnetID = networkId("virtualNetworks/hub/subnets/nodes");
    const route = { type: "Route", route: { hostname: "api-web.hcp.example.com" } };
    const namesake = {
      kind: "HostedCluster",
      metadata: { name: "other", namespace: "team" },
      spec: { services: [{ service: "APIServer", servicePublishingStrategy: route }] },
    };
    const { error } = await runAgainst(
      { clusters: { web: { externalDnsDomain: "hcp.example.com", network: { subnetID } } } },
      { objects: [namesake], azure: [{ kind: "Subnet", id: subnetID, addressPrefixes: ["172.20.0.0/24"] }] },
    );
    assert.match(error.join("\n"), /^clusters\.web\.network\.subnetID: 172\.20\.0\.0\/24 holds 172\.20\.0\.1/m);
    assert.match(error.join("\n"), /^clusters\.web\.externalDnsDomain: the hosted cluster team\/other has/m);
  });
});
