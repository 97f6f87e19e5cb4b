import assert from "node:assert/strict";
import { WORKLOADS } from "../../platforms/azure/workloads";
import { mapValues } from "../../components/input/json";
import { readStackFile } from "../../stacks/config/stack-file";
import { azureStackFile, networkId, SUBSCRIPTION } from "../support/azure";
import { inCluster, inPool, problemsIn, stackFile } from "../support/stacks";

const ownOperator = { management: { operator: { source: "cli", image: "registry.example/operator:v1" } } };
const withDns = (externalDns) => ({ ...ownOperator, azure: { externalDns } });
const named = (name) => ({ clusters: { [name]: { baseDomain: "example.com", release: "4.21.0" } } });
const issuer = { issuerURL: "https://issuer.example/web", signingKey: "key" };
const { controlPlaneOperator: _, ...publicIdentities } = mapValues(WORKLOADS, () => SUBSCRIPTION);
const keyID = "https://keys.vault.azure.net/keys/etcd/1";
const marketplace = { publisher: "azureopenshift", offer: "aro4", sku: "419-v2", version: "419.6.20250523" };

describe("an Azure stack file", () => {
  const refused = [
    ["a name too long for a VNet", named("a".repeat(37)), /^clusters\.a+: the name is too long for Azure.* by 1,/],
    ["an infra id too long for a VNet", inCluster({ infraID: "i".repeat(61) }), /^clusters\.web: the name is too long/],
    [
      "a name too long for a security group, in a supplied VNet",
      {
        clusters: {
          ["a".repeat(49)]: {
            baseDomain: "example.com",
            release: "4.21.0",
            network: { subnetID: networkId("virtualNetworks/hub/subnets/nodes") },
          },
        },
      },
      /^clusters\.a+: the name is too long for Azure.* may have 76\. Shorten the name by 1,/,
    ],
    [
      "an External DNS domain that is the base domain",
      withDns({ domain: "Example.com." }),
      /externalDnsDomain: .* shadow/,
    ],
    [
      "one that is the cluster's own",
      inCluster({ externalDnsDomain: "web.example.com" }),
      /externalDnsDomain: .* shadow/,
    ],
    [
      "one that nothing serves",
      { ...ownOperator, ...inCluster({ externalDnsDomain: "hcp.example.com" }) },
      /Set azure\.externalDns/,
    ],
    [
      "a release before 4.20 with no image",
      inCluster({ release: "4.19.9" }),
      /general\.marketplace: is required with 4\.19\.9/,
    ],
    ["such a pool in a later cluster", inPool({ release: "4.19.9" }), /general\.marketplace: is required/],
    [
      "half a Marketplace image",
      inPool({ marketplace: { ...marketplace, sku: null } }),
      /marketplace\.sku: is required/,
    ],
    [
      "two images",
      inPool({ marketplace, imageID: networkId("images/mine") }),
      /marketplace: is set together with imageID/,
    ],
    ["arm64 with Gen1", inPool({ arch: "arm64", imageGeneration: "Gen1" }), /imageGeneration: arm64 has no Gen1/],
    ["an Arm size for amd64", inPool({ vmSize: "Standard_D4ps_v5" }), /vmSize: .* is an arm64 size/],
    [
      "arm64 with an x86 release",
      inCluster({ release: "registry.example/ocp:4.21.0-x86_64", nodePools: { general: { arch: "arm64" } } }),
      /arch: .* -multi/,
    ],
    ["a fourth zone", inPool({ availabilityZone: 4 }), /availabilityZone: "4" is not a zone/],
    [
      "diagnostics with no account",
      inPool({ diagnostics: { storageAccountType: "UserManaged" } }),
      /storageAccountURI: goes with/,
    ],
    ["no region", { azure: { location: null } }, /^azure\.location: is required/],
    ["no public zone", { azure: { dnsZoneResourceGroup: null } }, /^azure\.dnsZoneResourceGroup: is required/],
    [
      "another domain's zone",
      inCluster({ publicZoneID: networkId("dnszones/example.org") }),
      /does not hold example\.com/,
    ],
    ["a tag that Azure refuses", { azure: { tags: { "example.com/team": "a" } } }, /^azure\.tags\..*not a tag's name/],
    [
      "a name in place of an id",
      inCluster({ network: { subnetID: "default" } }),
      /subnetID: "default" is not an id of the form/,
    ],
    [
      "a VNet with no subnet",
      inCluster({ network: { vnetID: networkId("virtualNetworks/v") } }),
      /subnetID: is required with vnetID/,
    ],
    [
      "a subnet of another VNet",
      inCluster({
        network: { vnetID: networkId("virtualNetworks/v"), subnetID: networkId("virtualNetworks/w/subnets/s") },
      }),
      /in another VNet/,
    ],
    [
      "another subscription's subnet",
      inCluster({ network: { subnetID: networkId("virtualNetworks/v/subnets/s").replace("00a/", "00f/") } }),
      /another subscription/,
    ],
    [
      "a subnet outside its VNet",
      inCluster({ network: { subnetPrefix: "10.1.0.0/24" } }),
      /subnetPrefix: .* is not inside/,
    ],
    [
      "a VNet over the pods' network",
      inCluster({ network: { vnetPrefix: "10.132.0.0/16" } }),
      /vnetPrefix: .* overlaps/,
    ],
    [
      "a storage account with a hyphen",
      inCluster({ identity: { storageAccount: "my-oidc" } }),
      /storageAccount: .* 3 to 24/,
    ],
    [
      "an issuer with no key",
      inCluster({ identity: { issuerURL: issuer.issuerURL } }),
      /signingKey: is required with issuerURL/,
    ],
    [
      "a key that cannot sign",
      inCluster({ identity: { signingKey: "hidden-word" } }),
      /signingKey: is not an RSA private key/,
    ],
    [
      "private access without its identity",
      inCluster({ topology: "Private", identity: { ...issuer, workloadIdentities: publicIdentities } }),
      /controlPlaneOperator: is required/,
    ],
    [
      "KMS without its identity",
      inCluster({ kms: { keyID }, identity: { ...issuer, workloadIdentities: publicIdentities } }),
      /workloadIdentities\.kms: is required/,
    ],
    [
      "a key with no version",
      inCluster({ kms: { keyID: keyID.slice(0, -2) } }),
      /keyID: .* is not a key with its version/,
    ],
    [
      "another cloud's key",
      { azure: { cloud: "AzureChinaCloud" }, ...inCluster({ kms: { keyID } }) },
      /is not a key of AzureChinaCloud/,
    ],
    [
      "private access that the operator lacks",
      { ...ownOperator, ...inCluster({ topology: "Private" }) },
      /^azure\.privateLink: is required/,
    ],
    ["Private Link on a public cluster", inCluster({ privateLink: {} }), /privateLink: has no effect/],
    [
      "External DNS for an operator of others",
      { azure: { externalDns: { domain: "hcp.example.com" } } },
      /^azure\.externalDns: is installed with the operator/,
    ],
    [
      "a child zone outside its parent",
      withDns({ domain: "hcp.example.com", parentZone: "example.org" }),
      /parentZone: .* is not below/,
    ],
    [
      "credentials of another kind",
      withDns({ domain: "hcp.example.com", credentials: '{"password":"hidden-word"}' }),
      /credentials: lacks tenantId/,
    ],
    [
      "a day that does not exist",
      withDns({ domain: "hcp.example.com", passwordExpires: "2031-02-30" }),
      /passwordExpires: .* is not a date/,
    ],
  ];
  for (const [what, changes, expected] of refused) {
    it(`refuses ${what}`, () => {
      const problems = problemsIn(azureStackFile(changes));
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0], expected);
      assert.doesNotMatch(problems[0], /hidden-word/);
    });
  }

  it("accepts the longest name, an older release with its image, and the multicluster engine", () => {
    for (const changes of [
      named("a".repeat(36)),
      inCluster({ release: "4.19.9", nodePools: { general: { marketplace, autoScaling: { min: 0, max: 2 } } } }),
      {
        management: { operator: { source: "mce" } },
        ...inCluster({ externalDnsDomain: "hcp.example.com", topology: "Private" }),
      },
    ])
      assert.deepEqual(readStackFile(azureStackFile(changes)).warnings, []);
  });

  it("reads a region and an id as the portal shows them", () => {
    const subnetID = networkId("virtualNetworks/v/subnets/s");
    const network = { subnetID: ` ${subnetID.replace("resourceGroups", "resourcegroups")}/` };
    const { web } = readStackFile(azureStackFile(inCluster({ location: "West Europe", network }))).config.clusters;
    assert.deepEqual([web.location, web.network.subnetID], ["westeurope", subnetID]);
  });

  it("reports a value of the wrong kind under any key, and never throws", () => {
    const clusterKeys = [
      "network",
      "identity",
      "kms",
      "privateLink",
      "tags",
      "topology",
      "publicZoneID",
      "networking",
      "externalDnsDomain",
    ];
    const azureKeys = ["externalDns", "privateLink", "scaleFromZero", "subscriptionID", "cloud"];
    for (const wrong of [[1.5], 1.5]) {
      for (const changes of [
        ...clusterKeys.map((key) => inCluster({ [key]: wrong })),
        ...azureKeys.map((key) => ({ azure: { [key]: wrong } })),
        { azure: wrong },
        { management: wrong },
      ])
        assert.ok(problemsIn(azureStackFile(changes)).length > 0);
    }
  });

  it("asks another platform's stack where its Azure zone is", () => {
    assert.deepEqual(problemsIn(stackFile({ dns: { provider: "azure", zone: "example.com" } })), [
      "dns.azure: is required with `provider: azure`. Add it.",
    ]);
  });
});
