import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { convertCommands } from "../../cli/convert/stack";
import { problemsIn, refusalsOf, stackText } from "../../cli/stack-text";
import { CHECKOUT } from "../../sandbox/layout";
import { readStackFile } from "../../stacks/config/stack-file";
import { cli } from "../support/cli";
import { folderWith } from "../support/files";

const INPUTS = join(CHECKOUT, "examples", "openstack");
const NETWORK = "5387f86a-a10e-47fe-91c6-41ac131f9f30";
const REQUIRED =
  "--pull-secret pull-secret.json --release-image registry.example/ocp:4.20.4-multi --base-domain example.com " +
  "--openstack-credentials-file clouds.yaml --openstack-cloud sandbox --openstack-node-flavor m1.large";

const create = (flags = "", name = "web", program = "hcp") =>
  `${program} create cluster openstack --name ${name} ${REQUIRED} ${flags}`;
const addPool = (flags) => `hcp create nodepool openstack --cluster-name web --openstack-node-flavor big ${flags}`;

function convert(...lines) {
  const { config, notes } = convertCommands(lines.join("\n"), "commands", [INPUTS]);
  return { config, notes: notes.join("\n"), web: config.clusters.web };
}

describe("convert", () => {
  it("lists what check would refuse of a new cluster as still to fill in", () => {
    const { config } = convert(create("--network-type OpenShiftSDN"));
    assert.deepEqual(
      refusalsOf(config).map(({ key }) => key),
      ["clusters.web.networking.networkType"],
    );
  });

  it("writes out each CLI's defaults where they are not a stack's", () => {
    const { config, notes } = convert(create(), create("", "dev", "hypershift"), addPool("--name web-big"));
    const cluster = { baseDomain: "example.com", release: "registry.example/ocp:4.20.4-multi" };
    const first = { flavor: "m1.large", replicas: 0, nodeDrainTimeout: "0s", nodeVolumeDetachTimeout: "0s" };
    const big = { flavor: "big", replicas: 2, nodeDrainTimeout: "none", nodeVolumeDetachTimeout: "none" };
    assert.deepEqual(config, {
      platform: "openstack",
      pullSecretFile: "pull-secret.json",
      management: { operator: { source: "existing" } },
      openstack: { cloud: "sandbox", cloudsFile: "clouds.yaml" },
      clusters: {
        web: { ...cluster, nodePools: { default: { name: "web", ...first }, big } },
        dev: {
          ...cluster,
          controllerAvailabilityPolicy: "SingleReplica",
          nodePools: { default: { name: "dev", ...first } },
        },
      },
    });
    assert.deepEqual([notes, problemsIn(config)], ["", []]);
  });

  const time = "2030-01-31T08:00:00Z";
  const clusterCases = {
    "--fips=false --generate-ssh=t": { fips: undefined, generateSshKey: true },
    "--feature-set TechPreviewNoUpgrade --kas-dns-name api.example.com": {
      featureSet: "TechPreviewNoUpgrade",
      kubeAPIServerDNSName: "api.example.com",
    },
    "--disable-cluster-capabilities Console,Ingress --disable-cluster-capabilities=Insights --enable-cluster-capabilities baremetal":
      { capabilities: { enabled: ["baremetal"], disabled: ["Console", "Ingress", "Insights"] } },
    "--network-type Other --allocate-node-cidrs --disable-multi-network --ovn-kubernetes-mtu 0": {
      networking: { networkType: "Other", allocateNodeCIDRs: true, disableMultiNetwork: true },
    },
    "--ovn-kubernetes-mtu=1400 --cluster-cidr 10.128.0.0/14 --cluster-cidr fd01::/48": {
      networking: { clusterNetwork: ["10.128.0.0/14", "fd01::/48"], mtu: 1400 },
    },
    "--pods-labels a=1,b=2 --pods-labels a=3 --node-selector infra=": {
      podLabels: { a: "3", b: "2" },
      nodeSelector: { infra: "" },
    },
    "--annotations example.com/list=a=1,b#2 --control-plane-operator-image registry.example/cpo:1": {
      annotations: {
        "example.com/list": "a=1,b#2",
        "hypershift.openshift.io/control-plane-operator-image": "registry.example/cpo:1",
      },
    },
    "--toleration 'Key=a, operator=Exists,value=,effect=NoExecute,tolerationseconds=30' --toleration key=b": {
      tolerations: [{ key: "a", operator: "Exists", effect: "NoExecute", tolerationSeconds: 30 }, { key: "b" }],
    },
    "--infra-id first --infra-id second --etcd-storage-class ''": { infraID: "second", etcd: undefined },
    [`--pausedUntil ${time}`]: { pausedUntil: time },
    "--pod-cidr 10.128.0.0/14 --olmCatalogPlacement Guest": {
      networking: { clusterNetwork: ["10.128.0.0/14"] },
      olmCatalogPlacement: "guest",
    },
    "--annotations hypershift.openshift.io/cleanup-cloud-resources=false": { cleanupCloudResources: false },
    "--pausedUntil true": { pausedUntil: undefined },
    "--base-domain-prefix none --default-dual": { baseDomainPrefix: undefined, networking: undefined },
    "--node-pool-replicas -1": { nodePools: undefined },
  };
  for (const [flags, expected] of Object.entries(clusterCases)) {
    it(`converts ${flags}`, () => {
      const { web, config } = convert(create(flags));
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, web[key]])), expected);
      assert.deepEqual(problemsIn(config), []);
    });
  }

  it("converts a pool's flags, old names included, and keeps every pool's name", () => {
    const { web } = convert(
      addPool("--name gpu --node-count 5 --auto-repair --release-image registry.example/ocp:4.19.1-multi"),
      create("--pausedUntil true"),
      addPool("--name web-default"),
      addPool("--name web-gpu --release-image registry.example/ocp:4.20.4-multi"),
    );
    const names = Object.entries(web.nodePools).map(([key, { name = `web-${key}` }]) => [key, name]);
    assert.deepEqual(Object.fromEntries(names), {
      "default-pool": "web",
      "gpu-pool": "gpu",
      default: "web-default",
      gpu: "web-gpu",
    });
    const { replicas, autoRepair, release } = web.nodePools["gpu-pool"];
    assert.deepEqual([replicas, autoRepair, release], [5, true, "registry.example/ocp:4.19.1-multi"]);
    assert.equal(web.nodePools.gpu.release, undefined);
    assert.equal(web.nodePools["default-pool"].pausedUntil, true);
  });

  it("keeps apart what two clusters do not share", () => {
    const bundle = "--additional-trust-bundle ca.crt";
    const { config, web, notes } = convert(
      create(`--ssh-key id.pub --openstack-external-network-id ${NETWORK} ${bundle}`),
      create(`--pull-secret other.json --openstack-cloud lab ${bundle}`, "lab"),
    );
    const { lab } = config.clusters;
    assert.deepEqual([config.sshKeyFile, web.sshKeyFile, lab.sshKeyFile], [undefined, "id.pub", undefined]);
    assert.deepEqual([web.pullSecretFile, lab.pullSecretFile], ["pull-secret.json", "other.json"]);
    assert.deepEqual(lab.credentials, { cloud: "lab", cloudsFile: "clouds.yaml" });
    assert.deepEqual(lab.overrides, { platform: { openstack: { externalNetwork: null } } });
    assert.deepEqual([web.objectNames, lab.objectNames], [{ trustBundle: "user-ca-bundle" }, undefined]);
    assert.match(notes, /line 2: the trust bundle is named lab-user-ca-bundle/);
  });

  it("takes the cloud from the file's OS_CLOUD, unless a flag names it", () => {
    const bare = "hcp create cluster openstack --name web";
    assert.equal(convert("export OS_CLOUD=lab", bare).config.openstack.cloud, "lab");
    assert.deepEqual(convert(`OS_CLIENT_CONFIG_FILE=my.yaml ${bare}`).config.openstack, {
      cloud: "openstack",
      cloudsFile: "my.yaml",
    });
    assert.equal(convert("export OS_CLOUD=lab", create()).config.openstack.cloud, "sandbox");
  });

  it("counts a command that is rendered and then run once", () => {
    assert.deepEqual(convert(create("--render > web.yaml"), create()).config, convert(create()).config);
  });

  it("says what it leaves out, and why", () => {
    const { notes } = convert(
      "oc login",
      create("--node-pool-replicas=-1 --wait"),
      "hcp destroy cluster openstack --name web --force",
      "hcp create nodepool openstack --cluster-name other --name other-a",
    );
    assert.match(notes, /line 1: skipped/);
    assert.match(notes, /line 2: --wait is left out: `pulumi up` always waits/);
    assert.match(notes, /line 2: --openstack-node-flavor is left out: .* there is no pool/);
    assert.match(notes, /line 3: `destroy cluster` is left out, with --name, --force: /);
    assert.match(notes, /line 4: no command creates the cluster other/);
  });

  const refusals = [
    [[create("--etcd-storage-clas fast")], /line 1: --etcd-storage-clas is not a flag.*--etcd-storage-class\?$/],
    [[create("--fips false")], /--fips takes no separate value/],
    [[create("\u2013fips")], /typographic dash/],
    [[create("--infra-id --fips")], /--infra-id has no value/],
    [[create("--node-pool-replicas two")], /--node-pool-replicas: "two" is not a whole number/],
    [[create("--node-pool-replicas 010")], /starts with a zero/],
    [[create("--labels team")], /--labels: "team" is not of the form key=value/],
    [[create("--toleration colour=red")], /"colour" is not one of key, operator/],
    [[create("--openstack-node-additional-port vnic-type:direct")], /takes network-id/],
    [[create("--image-content-sources absent.yaml")], /absent\.yaml does not exist/],
    [[create("--image-content-sources clouds.yaml")], /is not a list of entries/],
    [["hcp create cluster aws --name web"], /is for aws, with --name\. A stack's platform is one of .*openstack/],
    [["hcp create cluster openstack"], /--name is required/],
    [[create(), create("--fips")], /line 2: line 1 creates web too, with other flags/],
    [[create(), addPool("--name web")], /line 2: another command makes a pool named web too/],
    [[create("--namespace a"), addPool("--name b")], /line 1 has web in the namespace a/],
    [[create("--kubeconfig a"), create("--kubeconfig b", "lab")], /management\.kubeconfigFile another value/],
    [[create("--nope"), create("--fips=maybe", "lab")], /2 problems:\n.*line 1.*\n.*line 2/],
    [["kind create cluster --name web", "# hcp create cluster openstack"], /has no `create cluster`/],
  ];
  for (const [lines, message] of refusals)
    it(`refuses with ${message}`, () => assert.throws(() => convert(...lines), { message }));

  it("quotes what either version of YAML would not read as text", () => {
    const { config } = convert(create("--labels a=on --labels b=0123 --labels c=1e3 --labels d=0o7 --labels e=null"));
    for (const version of ["1.1", "1.2"]) {
      const { labels } = parse(stackText(config), { version }).config["hypershift:clusters"].web;
      assert.deepEqual(labels, { a: "on", b: "0123", c: "1e3", d: "0o7", e: "null" });
    }
  });

  it("refuses standard input past the limit of a file", async () => {
    const { exitCode, stdout, stderr } = await cli(["convert", "-"], { stdin: create() + "\n".repeat(2 ** 20) });
    assert.deepEqual([exitCode, stdout], [1, ""]);
    assert.match(stderr, /standard input is larger than the limit of 1 MiB/);
  });

  it("reads standard input, prints only the stack file there, and that passes check", async function () {
    this.timeout(30_000);
    const { exitCode, stdout, stderr } = await cli(["convert", "-"], {
      cwd: INPUTS,
      stdin: `\ufeff${create("--wait")}\r\n`,
    });
    assert.equal(exitCode, 0);
    assert.match(stderr, /^note: line 1: --wait is left out.*\n$/);
    const inputs = ["pull-secret.json", "clouds.yaml"].map((name) => [name, readFileSync(join(INPUTS, name))]);
    const file = join(folderWith(Object.fromEntries(inputs)), "Pulumi.web.yaml");
    writeFileSync(file, stdout);
    assert.deepEqual(readStackFile(file).warnings, []);
  });
});
