import assert from "node:assert/strict";
import { join } from "node:path";
import { deepMerge } from "../../../components/input/json";
import { stackConcerns } from "../../../stacks/concerns";
import { readStackFile } from "../../../stacks/config/stack-file";
import { render } from "../../support/cli";
import { folderWith, stackFileText } from "../../support/files";
import { kubeconfigFor } from "../../support/plain-kubeconfig";
import { inCluster, inPool, problemsIn, PULL_SECRET, stackFile as openstackFile } from "../../support/stacks";

const SMALLEST = {
  platform: "kubevirt",
  pullSecretFile: "pull-secret.json",
  clusters: { web: { release: "4.20.4", nodePools: { general: {} } } },
};
const KUBECONFIG = kubeconfigFor("https://127.0.0.1:1");
const PATCH = [{ op: "add", path: "/spec/template/spec/hostname", value: "vm" }];
const ANNOTATION = "hypershift.openshift.io/kubevirt-vm-jsonpatch";

function stackFile(changes, files = {}) {
  const text = stackFileText(deepMerge(SMALLEST, changes));
  return join(folderWith({ "Pulumi.dev.yaml": text, "pull-secret.json": PULL_SECRET, ...files }), "Pulumi.dev.yaml");
}

const withUser = (user) =>
  JSON.stringify({
    clusters: [{ name: "a", cluster: { server: "https://127.0.0.1:1" } }],
    users: [{ name: "a", user }],
    contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
    "current-context": "a",
  });

describe("a KubeVirt stack file", () => {
  const external = inCluster({ infraCluster: { namespace: "vms", kubeconfigFile: "infra" } });
  const classes = (...guests) =>
    guests.map((guestStorageClassName) => ({ infraStorageClassName: "a", guestStorageClassName }));
  const REFUSED = [
    [inPool({ memory: 16 }), /general\.memory: .* such as 8Gi/],
    [inPool({ arch: "arm64" }), /general\.arch: .* Use amd64 or s390x/],
    [inPool({ autoScaling: { min: 0, max: 2 } }), /autoScaling\.min: 0 does not work/],
    [inPool({ attachDefaultNetwork: false }), /attachDefaultNetwork: .* no network/],
    [inPool({ additionalNetworks: ["name:vms/a"] }), /additionalNetworks\.0: .* such as vms\/vlan-20/],
    [inPool({ additionalNetworks: ["vms/vlan.20"] }), /additionalNetworks\.0: .* no dot/],
    [inPool({ vmPatch: "[{" }), /general\.vmPatch: is not a JSON patch/],
    [inPool({ vmPatch: [{ op: "delete", path: "/spec/a" }] }), /operation 1 has no `op`/],
    [inPool({ vmPatch: [...PATCH, { op: "add", path: "/spec/a" }] }), /operation 2 has no `value`/],
    [inPool({ vmPatch: [{ ...PATCH[0], path: "spec.template" }] }), /has no `path` into the VM/],
    [inPool({ vmPatch: [{ ...PATCH[0], value: { secure: "v1:a:b" } }] }), /not kept secret/],
    [inPool({ annotations: { [ANNOTATION]: "[]" } }), /general\.annotations: .* `vmPatch`/],
    [inCluster({ annotations: { [ANNOTATION]: "[]" } }), /web\.annotations: .* `vmPatch`/],
    [inCluster({ baseDomainPrefix: "shop" }), /baseDomainPrefix: needs a `baseDomain`/],
    [
      inCluster({ externalDnsDomain: "a.example", apiServerAddress: "192.0.2.1" }),
      /externalDnsDomain: is set together/,
    ],
    [inCluster({ infraCluster: { namespace: "vms" } }), /infraCluster\.kubeconfig: is required/],
    [inCluster({ storageDriver: { type: "Manual" } }), /storageClassMapping: is required/],
    [
      inCluster({ storageDriver: { type: "None", storageClassMapping: classes("a") } }),
      /type: None ignores the mappings/,
    ],
    [inCluster({ storageDriver: { storageClassMapping: classes("a", "a") } }), /Mapping\.1: gives the StorageClass a/],
    [external, /kubeconfigFile: has `exec`/, { infra: withUser({ exec: { command: "oc" } }) }],
    [external, /kubeconfigFile: has `tokenFile`/, { infra: withUser({ tokenFile: "token" }) }],
    [
      external,
      /kubeconfigFile: the kubeconfig cannot be read(?!.*hidden-word)/s,
      { infra: "token: hidden-word\n  bad: [" },
    ],
  ];
  for (const [changes, message, files] of REFUSED) {
    it(`is refused with ${message.source}`, () => {
      const problems = problemsIn(stackFile(changes, files));
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0], message);
    });
  }

  it("is the only kind that may lack a base domain or run s390x", () => {
    assert.match(problemsIn(openstackFile(inCluster({ baseDomain: null })))[0], /baseDomain: is required/);
    assert.match(problemsIn(openstackFile(inPool({ arch: "s390x" })))[0], /s390x does not run on this platform/);
    assert.equal(readStackFile(stackFile(inPool({ arch: "s390x" }))).config.clusters.web.baseDomain, "");
  });

  it("has concerns about what the API accepts but cannot work", () => {
    const { platform, config } = readStackFile(
      stackFile(
        inCluster({
          overrides: {
            configuration: { ingress: { domain: "apps.example.com" } },
            services: [{ service: "APIServer", servicePublishingStrategy: { type: "Route" } }],
          },
          nodePools: {
            general: {
              rootVolume: { size: "10Gi" },
              vmPatch: [{ op: "replace", path: "/spec/dataVolumeTemplates/0/spec/storage/volumeMode", value: "Block" }],
            },
          },
        }),
      ),
    );
    assert.deepEqual(
      stackConcerns(platform, config).map(({ key, refusedIfNew }) => [key.replace("clusters.web.", ""), refusedIfNew]),
      [
        ["overrides.services", false],
        ["overrides.configuration.ingress.domain", true],
        ["nodePools.general.vmPatch", false],
        ["nodePools.general.rootVolume.size", true],
      ],
    );
  });

  it("refuses a new cluster on the join subnet, or under an operator that could make no VM", () => {
    const concerns = (operator, web = {}) => {
      const { platform, config } = readStackFile(stackFile({ management: { operator }, ...inCluster(web) }));
      return stackConcerns(platform, config)
        .filter(({ refusedIfNew }) => refusedIfNew)
        .map(({ message }) => message)
        .join("\n");
    };
    const cli = { source: "cli", image: "registry.example/operator:v0.1.81" };
    assert.match(concerns(cli), /knows no image of cluster-api-provider-kubevirt/);
    assert.equal(
      concerns({ ...cli, extraArgs: ["--additional-operator-env-vars=IMAGE_KUBEVIRT_CAPI_PROVIDER=a"] }),
      "",
    );
    assert.match(concerns({}, { networking: { serviceNetwork: ["100.66.0.0/16"] } }), /join subnet on KubeVirt/);
  });

  it("gives a patch as one annotation, names the Routes, and hides a kubeconfig that Windows saved", async function () {
    this.timeout(60_000);
    const changes = deepMerge(
      external,
      inCluster({
        externalDnsDomain: "hcp.example.com",
        vmPatch: JSON.stringify(PATCH, undefined, 2),
        nodePools: { general: { vmPatch: PATCH } },
      }),
    );
    const objects = await render(stackFile(changes, { infra: `\uFEFF${KUBECONFIG.replaceAll("\n", "\r\n")}` }));
    const [cluster, pool] = ["HostedCluster", "NodePool"].map((wanted) => objects.find(({ kind }) => kind === wanted));
    assert.deepEqual(
      [cluster, pool].map(({ metadata }) => metadata.annotations[ANNOTATION]),
      Array(2).fill(JSON.stringify(PATCH)),
    );
    assert.deepEqual(
      cluster.spec.services.map(({ servicePublishingStrategy: { route } }) => route.hostname),
      ["api", "ignition", "konnectivity", "oauth"].map((name) => `${name}-web.hcp.example.com`),
    );
    assert.deepEqual(objects.find(({ metadata }) => metadata.name === "web-infra-credentials").data, {
      kubeconfig: "<hidden>",
    });
  });
});
