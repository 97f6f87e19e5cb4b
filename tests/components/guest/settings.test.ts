import assert from "node:assert/strict";
import { assessGuestOperator } from "../../../components/guest/operator-progress";
import { objectsIn, planGuest } from "../../../components/guest/plan";
import { validityConcerns } from "../../../components/hosted-cluster/served-certificates";
import { readStackFile } from "../../../stacks/config/stack-file";
import { selfSigned } from "../../support/certificate";
import { inCluster, problemsIn, stackFile } from "../../support/stacks";

const AGENT = { platform: "agent", openstack: null };
const CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n";

const planOf = (web, files) => planGuest(readStackFile(stackFile(inCluster(web), files)).config.clusters.web);
const manifestsOf = (text) =>
  planOf({ manifests: ["in/"] }, { "in/a.yaml": text }).afterNodes.map(({ manifest }) => manifest);

describe("the files of `manifests`", () => {
  it("give the same objects as people save them", () => {
    const clean = manifestsOf(CONFIG_MAP);
    const saved = [
      `\uFEFF---\r\n# a comment\r\n---\r\n${CONFIG_MAP.replaceAll("\n", "\r\n")}---`,
      JSON.stringify({ apiVersion: "v1", kind: "List", items: clean }, undefined, "\t"),
      `${CONFIG_MAP.replace("a }", "a, uid: u, resourceVersion: '7', creationTimestamp: null }")}status: {}\n`,
    ];
    for (const text of saved) assert.deepEqual(manifestsOf(text), clean);
  });

  it("are read as kubectl reads them", () => {
    const [{ spec }] = manifestsOf(`${CONFIG_MAP}spec: { mode: 0644, on: yes, text: "no", day: 2027-01-05 }\n`);
    assert.deepEqual(spec, { mode: 420, on: true, text: "no", day: "2027-01-05" });
  });

  const REFUSED = [
    [{ "in/a.txt": "" }, /holds no object/],
    [{ "in/a.yaml": CONFIG_MAP, "in/kustomization.yaml": "resources: []" }, /Kustomize is not run/],
    [{ "in/a.yaml": "replicas: 1\n" }, /document 1 of .*a\.yaml is not a Kubernetes object/],
    [{ "in/a.yaml": CONFIG_MAP.replace("name", "generateName") }, /no `metadata\.name`/],
    [{ "in/a.yaml": `${CONFIG_MAP}---\nkind: [` }, /a\.yaml is not valid YAML: .* line 5/],
    [
      { "in/a.yaml": CONFIG_MAP, "in/b/c.yml": CONFIG_MAP.replace("a }", "a, namespace: default }") },
      /ConfigMap default\/a twice/,
    ],
    [
      { "in/a.yaml": `${CONFIG_MAP.replace("ConfigMap", "Secret")}stringData: { pin: 987654 }` },
      /^(?!.*987654).*not text in stringData, at "pin"/,
    ],
    [
      { "in/a.yaml": "apiVersion: config.openshift.io/v1\nkind: OAuth\nmetadata: { name: cluster }" },
      /control plane's\. Use `identityProviders`/,
    ],
  ];
  for (const [files, message] of REFUSED) {
    it(`are refused with ${message.source}`, () => {
      const [problem, ...others] = problemsIn(stackFile(inCluster({ manifests: ["in/"] }), files));
      assert.match(problem, /^clusters\.web\.manifests\.0: /);
      assert.match(problem, message);
      assert.deepEqual(others, []);
    });
  }
});

describe("a cluster's operators", () => {
  it("get one group for each namespace, of the kind that each supports", () => {
    const operators = {
      a: { namespace: "shared" },
      b: { namespace: "shared" },
      c: {},
      d: { namespace: "theirs", operatorGroup: "existing" },
      "openshift-gitops-operator": { namespace: "gitops" },
    };
    const groups = planOf({ operators }).afterNodes.filter(({ manifest }) => manifest.kind === "OperatorGroup");
    assert.deepEqual(
      groups.map(({ manifest }) => [manifest.metadata.namespace, manifest.spec]),
      [
        ["shared", { targetNamespaces: ["shared"] }],
        ["gitops", {}],
      ],
    );
  });

  it("are the same when their Subscription is in a file, and make a namespace that is only patched", () => {
    const subscription = {
      apiVersion: "operators.coreos.com/v1alpha1",
      kind: "Subscription",
      metadata: { name: "b", namespace: "own" },
    };
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "own", labels: { a: "b" } } };
    const plan = planOf({
      operators: { a: { namespace: "own" } },
      manifests: [{ manifest: subscription }, { manifest: namespace, patch: true }],
    });
    assert.deepEqual(
      plan.subscriptions.map(({ manifest }) => manifest.metadata.name),
      ["a", "b"],
    );
    assert.deepEqual(
      plan.afterNodes.map(({ manifest, mode }) => `${mode} ${manifest.kind}`),
      ["own OperatorGroup", "ensured Namespace"],
    );
  });

  it("wait for a catalog that is starting, and not for a package that it lacks", () => {
    const state = (reason, message) =>
      assessGuestOperator(
        { metadata: {}, status: { conditions: [{ type: "ResolutionFailed", status: "True", reason, message }] } },
        [],
      ).state;
    assert.deepEqual(
      [state("ErrorPreventedResolution", ""), state("ConstraintsNotSatisfiable", "no operators found in package a")],
      ["waiting", "failing"],
    );
  });

  it("are refused if two in one namespace need different groups", () => {
    const operators = { a: { namespace: "shared" }, "metallb-operator": { namespace: "shared" } };
    assert.match(
      problemsIn(stackFile(inCluster({ operators })))[0],
      /metallb-operator: needs another OperatorGroup than operators\.a/,
    );
  });

  it("come from a mirror's catalog, MetalLB too, and a cluster with none of these keys has nothing inside", () => {
    const catalog = {
      apiVersion: "operators.coreos.com/v1alpha1",
      kind: "CatalogSource",
      metadata: { name: "mirrored", namespace: "openshift-marketplace" },
    };
    const plan = planGuest(
      { ingress: { address: "192.0.2.7" } },
      { manifests: [catalog], sourceFor: () => "mirrored" },
    );
    assert.deepEqual([plan.subscriptions[0].manifest.spec.source, plan.afterNodes[0].manifest], ["mirrored", catalog]);
    assert.deepEqual(objectsIn(planOf({ access: { clusterAdmins: { users: [] } }, manifests: [] })), []);
  });
});

describe("a cluster's ingress and access", () => {
  const withAddress = (address, more = {}) => ({
    ...AGENT,
    clusters: {
      web: { nodePools: null, ingress: { address }, networking: { machineNetwork: ["192.0.2.0/24"] }, ...more },
    },
  });
  const host = {
    mac: "52:54:00:00:00:01",
    nmState: { config: { interfaces: [{ name: "eth0", type: "ethernet", ipv4: { address: [{ ip: "192.0.2.7" }] } }] } },
  };

  it("refuses an address that cannot work", () => {
    const twice = withAddress("192.0.2.7");
    twice.clusters.shop = { baseDomain: "example.com", release: "4.20.4", ingress: { address: "192.0.2.7" } };
    const cases = [
      [inCluster({ ingress: { address: "10.0.0.7" } }), /this one has its own/],
      [withAddress("198.51.100.7"), /outside networking\.machineNetwork/],
      [
        withAddress("192.0.2.7", { nodePools: { general: { flavor: null, hosts: { a: host } } } }),
        /is that of the host a/,
      ],
      [twice, /gives the address 192\.0\.2\.7, as clusters\.web\.ingress\.address does/],
    ];
    for (const [changes, message] of cases) assert.match(problemsIn(stackFile(changes)).join("\n"), message);
  });

  it("refuses a certificate with another's key, and everybody as administrators", () => {
    const web = {
      ingress: { certificate: selfSigned().cert, privateKey: selfSigned().key },
      access: { clusterAdmins: { groups: ["system:authenticated"] } },
    };
    const problems = problemsIn(stackFile(inCluster(web))).join("\n");
    assert.match(problems, /ingress\.privateKey: the private key does not belong/);
    assert.match(problems, /groups\.0: would make everybody an administrator/);
  });

  it("judges a certificate by its names and its last 30 days", () => {
    const { cert: chain } = selfSigned("DNS:*.apps.web.example.com,DNS:console.apps.shop.example.com", "test", 90);
    const judged = (name, days) =>
      validityConcerns({ key: "a", chain, names: [name] }, Date.now() + days * 86_400_000).map(
        ({ refusedIfNew, message }) => `${refusedIfNew} ${message.split(" ")[0]}`,
      );
    assert.deepEqual(
      [0, 61, 91].map((days) => judged("*.apps.web.example.com", days)),
      [[], ["false expires"], ["true expired"]],
    );
    assert.deepEqual(
      ["a.apps.web.example.com", "*.apps.shop.example.com"].map((name) => judged(name, 0)),
      [[], ["true does"]],
    );
  });
});
