import assert from "node:assert/strict";
import { stringify } from "yaml";
import { eventually } from "../../sandbox/processes";
import { selfSigned } from "../support/certificate";
import { writeFiles } from "../support/files";
import { cluster, sandboxConfig } from "./support/configs";
import { guestOf } from "./support/guest";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const PASSWORD = "guest-secret-marker";

const object = (apiVersion, kind, name, more = {}, namespace = "shop") => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...more,
});
const autoscaler = (version) =>
  object(`autoscaling/${version}`, "HorizontalPodAutoscaler", "web", {
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } },
  });
const pods = {
  selector: { matchLabels: { app: "cni" } },
  template: {
    metadata: { labels: { app: "cni" } },
    spec: { containers: [{ name: "cni", image: "registry.example/cni:1" }] },
  },
};
const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "carts.shop.example.com" },
  spec: {
    group: "shop.example.com",
    scope: "Namespaced",
    names: { kind: "Cart", plural: "carts" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
};

describe("what a stack puts inside its clusters", () => {
  const site = useSite("guest");
  const guest = guestOf(site, "web");
  const apps = selfSigned("DNS:*.apps.web.example.com");
  const pool = (replicas) => ({ general: { replicas, flavor: "m1.large" } });
  const routerCertificate = () =>
    guest.get("ingresscontroller", "default", "-n", "openshift-ingress-operator").spec.defaultCertificate.name;
  const save = (files) =>
    writeFiles(
      stack.folder,
      Object.fromEntries(
        Object.entries(files).map(([name, objects]) => [name, objects.map((one) => stringify(one)).join("---\n")]),
      ),
    );
  let stack;

  before(async () => {
    const web = cluster(pool(1), {
      networking: { networkType: "Other" },
      ingress: { certificate: apps.cert, privateKey: secure(apps.key) },
      access: { clusterAdmins: { groups: ["platform"] } },
      operators: { "lvms-operator": { channel: "stable-4.20", namespace: "openshift-storage" } },
      manifests: ["inside/"],
      manifestsBeforeNodes: ["cni.yaml"],
    });
    stack = await site.stack("guest", sandboxConfig({ web, plain: cluster(pool(1)) }));
    save({
      "cni.yaml": [object("apps/v1", "DaemonSet", "cni", { spec: pods }, "kube-system")],
      "inside/a.yaml": [
        object("shop.example.com/v1", "Cart", "first"),
        object("v1", "Secret", "db", { stringData: { password: PASSWORD } }),
        autoscaler("v1"),
      ],
      "inside/z.yaml": [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } }, CRD],
    });
  });

  it("is listed in the first preview, although no cluster exists", async () => {
    const output = await stack.preview();
    for (const kind of [
      "DaemonSet",
      "Cart",
      "Secret",
      "Subscription",
      "OperatorGroup",
      "ClusterRoleBinding",
      "IngressControllerPatch",
    ])
      assert.match(output, new RegExp(`\\+ +kubernetes:\\S+:${kind} web-guest-`));
    assert.match(output, /web\.ingress\.certificate: covers \*\.apps\.web\.example\.com, and expires on \d{4}-/);
  });

  it("comes in one run, with the network plugin before the nodes, and never touches the other cluster", async () => {
    await stack.up();
    const { web } = (await stack.outputs()).clusters;
    assert.equal(web.status, "ready");
    const mayAdminister = (group) =>
      guest.kubectl(["auth", "can-i", "*", "*", "--as=someone", `--as-group=${group}`], undefined, web.kubeconfig);
    assert.equal(mayAdminister("platform").trim(), "yes");
    assert.throws(() => mayAdminister("others"));
    assert.equal(guest.get("csv", "-n", "openshift-storage").items[0].status.phase, "Succeeded");
    assert.equal(guest.get("cart", "first", "-n", "shop").kind, "Cart");
    assert.equal(atob(guest.get("secret", routerCertificate(), "-n", "openshift-ingress").data["tls.crt"]), apps.cert);
    assert.equal(guestOf(site, "plain").wasContacted(), false);
    await stack.expectNoChanges({ flags: ["--refresh"], env: site.signInReadOnly() });
    stack.assertNeverShown(
      PASSWORD,
      apps.key.split("\n")[5],
      /token: (\S+)/.exec(web.kubeconfig)?.[1] ?? assert.fail("no token"),
    );
  });

  it("refuses somebody else's object unless it is patched, and keeps an object whose API version changes", async () => {
    guest.kubectl(["create", "configmap", "theirs", "-n", "shop", "--from-literal=a=1"]);
    save({ "theirs.yaml": [object("v1", "ConfigMap", "theirs", { data: { b: "2" } })] });
    const { web } = stack.config.clusters;
    web.manifests[1] = "theirs.yaml";
    assert.match(
      await stack.preview({ fails: true }),
      /web\.manifests\.1: the ConfigMap shop\/theirs exists, and no stack made it/,
    );

    const uid = () => guest.get("hpa/web", "cart/first", "-n", "shop").items.map(({ metadata }) => metadata.uid);
    const before = uid();
    web.manifests[1] = { path: "theirs.yaml", patch: true };
    // The second version of the CRD comes in the same run as the object that uses it.
    const [first] = CRD.spec.versions;
    const crd = { ...CRD, spec: { ...CRD.spec, versions: [first, { ...first, name: "v2", storage: false }] } };
    save({ "inside/z.yaml": [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } }, crd] });
    save({ "inside/a.yaml": [object("shop.example.com/v2", "Cart", "first"), autoscaler("v2")] });
    await stack.up();
    assert.deepEqual(guest.get("configmap", "theirs", "-n", "shop").data, { a: "1", b: "2" });
    assert.deepEqual(uid(), before);
    assert.throws(() => guest.get("secret", "db", "-n", "shop"), /NotFound/);
  });

  it("fails by name over an object that is missing or refused", async () => {
    guest.kubectl(["delete", "cart", "first", "-n", "shop"]);
    assert.match(
      await stack.up({ fails: true }),
      /cluster web: its Cart shop\/first is missing\. Run `pulumi up --refresh`/,
    );
    const edit = ({ clusters }) =>
      clusters.web.manifests.push({ manifest: object("v1", "Service", "bad", { spec: { prots: [] } }) });
    assert.match(
      await stack.withEdit(edit, () => stack.up({ fails: true, flags: ["--refresh"] })),
      /cluster web: manifests\.2: the Service shop\/bad is refused: /,
    );
  });

  it("gets past a misspelt operator once that is corrected, and refuses to move one that runs", async () => {
    const { operators } = stack.config.clusters.web;
    const misspelt = ({ clusters }) => (clusters.web.operators = { ...operators, "gitops-operator": {} });
    assert.match(
      await stack.withEdit(misspelt, () => stack.up({ fails: true })),
      /cluster web: operator gitops-operator: ResolutionFailed/,
    );
    stack.config.clusters.web.operators["openshift-gitops-operator"] = {};
    await stack.up();
    const moved = ({ clusters }) => (clusters.web.operators["openshift-gitops-operator"] = { namespace: "gitops" });
    assert.match(
      await stack.withEdit(moved, () => stack.preview({ fails: true })),
      /is installed already, .* Remove the old one in one run/,
    );
  });

  it("fails only the cluster whose guest is dead, with --refresh too, and deletes nothing", async () => {
    const inside = () =>
      stack
        .resources()
        .filter(({ urn }) => urn.includes("::web-guest-"))
        .map(({ urn }) => urn)
        .sort();
    const before = inside();
    await site.simulate({ "web.guest-down": "yes" });
    await eventually(
      "the guest's end",
      30,
      async () => assert.throws(() => guest.kubectl(["get", "--raw=/api", "--request-timeout=2s"])) ?? true,
    );
    stack.config.clusters.plain.nodePools.general.replicas = 2;
    assert.match(await stack.preview(), /warning: cluster web: .* cannot be reached from here/);
    assert.match(
      await stack.up({ fails: true, flags: ["--refresh"] }),
      /error: cluster web: .* cannot be reached from here/,
    );
    const { web, plain } = (await stack.outputs()).clusters;
    assert.deepEqual([web.status, plain.status, plain.nodePools.general.nodes], ["failed", "ready", 2]);
    assert.deepEqual(inside(), before);
  });

  it("replaces nothing for a rotated kubeconfig, and takes out what the stack no longer has", async () => {
    const stale = guest.kubeconfig();
    await site.simulate({ "web.rotate-kubeconfig": "1" });
    await eventually("the rotation", 30, async () => guest.kubeconfig() !== stale);
    const { web } = stack.config.clusters;
    for (const key of ["ingress", "operators", "manifests"]) delete web[key];
    assert.doesNotMatch(await stack.up({ flags: ["--refresh"] }), /replace/);
    assert.equal(routerCertificate(), "default-ingress-cert");
    assert.deepEqual(guest.get("csv,subscriptions,operatorgroups", "-n", "openshift-storage").items, []);
    assert.deepEqual(guest.get("configmap", "theirs", "-n", "shop").data, { a: "1" });
    assert.deepEqual(
      guest.get("namespace", "shop", "openshift-storage").items.map(({ status }) => status.phase),
      ["Active", "Active"],
    );
    assert.deepEqual(guest.get("carts", "-n", "shop").items, []);
  });

  it("is destroyed with no live guest", async () => {
    await site.simulate({ "web.guest-down": "yes" });
    await stack.destroy();
    assert.deepEqual([stack.resources(), site.objectsOf(stack)], [[], []]);
  });
});
