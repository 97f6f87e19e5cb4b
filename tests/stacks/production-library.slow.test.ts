import assert from "node:assert/strict";
import { deepMerge } from "../../components/input/json";
import { execute } from "../../components/run/execute";
import { nodeCommand } from "../../sandbox/layout";
import { PULL_SECRET } from "../support/stacks";

const MANAGEMENT = [
  { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
  {
    kind: "StorageClass",
    metadata: { name: "a", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  },
  { kind: "Node", metadata: { name: "a", labels: { role: "some" } } },
  { kind: "Node", metadata: { name: "b", labels: { role: "closed" } }, spec: { unschedulable: true } },
];

const CLUSTER = {
  baseDomain: "example.com",
  release: "4.20.4",
  pullSecret: PULL_SECRET,
  controllerAvailabilityPolicy: "SingleReplica",
};

/** Previews `code`, which has `management`, `cluster(name, args)` and `pool(name, cluster, args)`. */
async function preview(code, objects = []) {
  const program = `async (hs, pulumi) => {
    const management = new hs.ManagementCluster("management");
    const platform = { spec: () => ({ platform: { type: "None" } }), rules: [] };
    const limits = { architectures: ["amd64"], defaultUpgradeType: "Replace" };
    const cluster = (name, args) => new hs.HostedCluster(name, { ...${JSON.stringify(CLUSTER)}, management, platform, ...args });
    const pool = (name, cluster, args) => new hs.NodePool(name, { ...args, cluster, platform: { spec: {}, rules: [], limits } });
    ${code};
  }`;
  const stdin = JSON.stringify({ program, objects: [...MANAGEMENT, ...objects] });
  const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
    stdin,
    timeoutSeconds: 100,
  });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  return { ...result, errors: result.errors.join("\n"), warnings: result.warnings.join("\n") };
}

describe("production settings in a user's own program", function () {
  this.timeout(120_000);

  it("give pools their cluster's defaults, and take a secret as an output", async () => {
    const { errors, resources } = await preview(`
      const web = cluster("web", { nodePoolDefaults: { replicas: 4, ntpServers: ["a"] },
        externalOIDC: { issuerURL: "https://sso.example", console: { clientID: "a", clientSecret: pulumi.secret("word") } } });
      pool("web-a", web, { autoScaling: undefined });
      pool("web-b", web, { ntpServers: [], autoScaling: { min: 1, max: 2 } })`);
    assert.equal(errors, "");
    const shown = ({ spec }) => [spec.replicas, spec.config];
    assert.deepEqual(shown(resources["web-a"]), [4, [{ name: "web-a-config-ntp-servers" }]]);
    assert.deepEqual(shown(resources["web-b"]), [undefined, undefined]);
    assert.deepEqual(resources["web-oidc-console"].data, { clientSecret: btoa("word") });
  });

  it("report a wrong default at the cluster", async () => {
    const { errors } = await preview(
      'pool("web-a", cluster("web", { nodePoolDefaults: { replicas: -1 } }), { arch: "vax" })',
    );
    assert.match(errors, /- web\.nodePoolDefaults\.replicas: -1 is not[^]*- web-a\.arch: /);
  });

  it("refuse a wrong manifest that a running pool is given, and only warn of one that it has", async () => {
    const secret = "apiVersion: v1\nkind: Secret\n";
    const kubelet = "apiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata:\n  name: own\n";
    const running = (name, config) => [
      {
        kind: "NodePool",
        metadata: { name, namespace: "clusters" },
        spec: { clusterName: "web", config: [{ name: `${name}-config-x` }] },
      },
      { kind: "ConfigMap", metadata: { name: `${name}-config-x`, namespace: "clusters" }, data: { config } },
    ];
    const x = (manifest) => `config: { x: { manifest: ${JSON.stringify(manifest)} } }`;
    const { errors, warnings } = await preview(
      `const web = cluster("web");
      pool("given", web, { ${x(secret)} });
      pool("has", web, { ${x(secret)} });
      pool("second", web, { ${x(kubelet)}, kubelet: { maxPods: 500 } })`,
      [...running("given", kubelet), ...running("has", secret), ...running("second", kubelet)],
    );
    assert.match(errors, /given\.config\.x: holds the kind "Secret"/);
    assert.match(errors, /second\.config\.x: holds a KubeletConfig besides that of kubelet/);
    assert.doesNotMatch(errors, /has\.config\.x: holds/);
    assert.match(warnings, /has\.config\.x: holds the kind "Secret"/);
  });

  it("have no kubeadmin password, not even a hidden one, with another way to sign in", async () => {
    const { warnings } = await preview(`
      const all = [cluster("a"), cluster("b", { identityProviders: { local: { htpasswd: { fileData: "a:b" } } } }),
        cluster("c", { externalOIDC: { issuerURL: "https://sso.example", audiences: ["a"] } })];
      console.warn("secret: " + await Promise.all(all.map(({ outputs }) => pulumi.isSecret(outputs.kubeadminPassword))))`);
    assert.match(warnings, /^secret: true,false,false$/m);
  });

  it("name a nodeSelector that leaves too few nodes", async () => {
    const { errors, warnings } = await preview(`
      const three = { controllerAvailabilityPolicy: "HighlyAvailable" };
      for (const role of ["none", "some", "closed"]) cluster(role, { ...three, nodeSelector: { role } });
      cluster("single", { nodeSelector: { role: "none" } })`);
    assert.match(errors, /none\.nodeSelector: no node of the management cluster has role=none\. Label/);
    assert.match(errors, /closed\.nodeSelector: .* role=closed is cordoned or tainted/);
    assert.match(errors, /some\.controllerAvailabilityPolicy: .* 1 can .* nodeSelector's labels \(role=some\)/);
    assert.doesNotMatch(errors, /none\.controllerAvailabilityPolicy|single/);
    assert.match(warnings, /single\.nodeSelector: no node/);
  });

  it("print manual DNS records only until the cluster is installed, and while it is degraded", async () => {
    const names = ["fresh", "healthy", "degraded"];
    const declare = `const all = ${JSON.stringify(names)}.map((name) => cluster(name))`;
    const { resources } = await preview(declare);
    const installed = (name, status) =>
      deepMerge(resources[name], {
        status: {
          version: { history: [{ state: "Completed", version: "4.20.4" }] },
          conditions: [{ type: "ClusterVersionSucceeding", status }],
        },
      });
    // Only `up` prints records, so the preview's flag is lowered around each of them.
    const { warnings } = await preview(
      `${declare};
      await management.checked();
      for (const { claim, key } of all) {
        pulumi.runtime._setIsDryRun(false);
        const record = { name: key + ".example.com", type: "A", values: ["192.0.2.1"], ttl: 300 };
        await hs.manualDns().publish({ ...record, claim, scope: management });
        pulumi.runtime._setIsDryRun(true);
      }`,
      [installed("healthy", "True"), installed("degraded", "False")],
    );
    assert.deepEqual(
      names.filter((name) => warnings.includes(`${name}.example.com. 300`)),
      ["fresh", "degraded"],
    );
  });
});
