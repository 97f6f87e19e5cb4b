import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../sandbox/processes";
import { hasReference, reference } from "../support/reference";
import { startBind } from "./support/bind";
import { contactedGuests, guestOf } from "./support/guest";
import { useSite } from "./support/site";

const ADDRESS = "192.168.122.23";
const OLM = "operators.coreos.com";
const release = { image: "quay.io/openshift-release-dev/ocp-release:4.20.4-multi" };

const object = (apiVersion, kind, path, rest = {}) => {
  const [name, namespace] = path.split("/").reverse();
  return { apiVersion, kind, ...rest, metadata: { name, namespace, ...rest.metadata } };
};
const namespace = (name) => object("v1", "Namespace", name);
const group = (path, spec) => object(`${OLM}/v1`, "OperatorGroup", path, { spec });
const subscription = (path, more) =>
  object(`${OLM}/v1alpha1`, "Subscription", path, {
    spec: { name: path.split("/")[1], source: "redhat-operators", sourceNamespace: "openshift-marketplace", ...more },
  });
const hypershift = (kind, name, spec) =>
  object("hypershift.openshift.io/v1beta1", kind, `clusters/${name}`, { spec: { release, ...spec } });
const cluster = (name, platform, more) =>
  hypershift("HostedCluster", name, {
    platform,
    pullSecret: { name: "pull" },
    dns: { baseDomain: "example.com" },
    services: [],
    ...more,
  });
// The pools name no platform, so that their machines need no Agents.
const pool = (name) => hypershift("NodePool", name, { clusterName: name, replicas: 1 });
const apply = (target, ...items) =>
  target.kubectl(["apply", "--server-side", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
const soon = (what, attempt) => eventually(what, 20, attempt);
const conditionOf = ({ status }, wanted) => status?.conditions?.find(({ type }) => type === wanted);

describe("a guest in the sandbox", () => {
  const site = useSite("sandbox-guest", { upstreamCrds: false });
  const [metal, virtual, idle] = ["metal", "virtual", "idle"].map((name) => guestOf(site, name));
  let bind;
  const simulate = (faults) => site.simulate({ seconds: "0.1", "dns.server": `127.0.0.1:${bind.port}`, ...faults });
  const statusOf = (kind, name) => JSON.parse(site.kubectl(["get", kind, name, "-n", "clusters", "-o", "json"])).status;
  const rollout = (name) => statusOf("hostedcluster", name).version.history[0].state;
  const csvIn = (name) => metal.get("csv", "-n", name).items[0]?.status;
  const servers = () =>
    execFileSync("ps", ["-ww", "-e", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(site.layout.path("guests")));
  /** Long enough for the simulator to have done what it is about to do. */
  const settle = () => sleep(1200);

  before(async () => {
    if (hasReference) symlinkSync(reference("guest", "crds"), site.layout.guestCrds);
    bind = await startBind("example.com");
    bind.update(`add *.apps.metal.example.com 60 A ${ADDRESS}`);
    await simulate({});
    site.kubectl(["apply", "-f", "-"], execFileSync("hypershift", ["install", "render"], { env: site.env }));
    site.kubectl([
      "wait",
      "--for=condition=Established",
      "crd/hostedclusters.hypershift.openshift.io",
      "crd/nodepools.hypershift.openshift.io",
    ]);
    const other = { networking: { networkType: "Other" } };
    apply(
      site,
      namespace("clusters"),
      object("v1", "Secret", "clusters/pull"),
      cluster("metal", { type: "Agent" }),
      cluster("virtual", { type: "KubeVirt" }, other),
      cluster("idle", { type: "None" }),
      pool("virtual"),
      pool("idle"),
    );
    await soon("a rollout", () => rollout("idle") === "Completed");
  });
  after(() => bind?.stop());

  it("starts at the first connection, and only for that cluster", () => {
    assert.deepEqual([contactedGuests(site), servers()], [[], []]);
    assert.match(metal.kubectl(["get", "operatorgroups", "-n", "openshift-operators"]), /global-operators/);
    assert.deepEqual(contactedGuests(site), ["clusters/metal"]);
    assert.deepEqual(statusOf("hostedcluster", "metal").controlPlaneEndpoint, { host: "192.0.2.50", port: 6443 });
    assert.throws(() => metal.get("namespace", "clusters"), /NotFound/);
  });

  it("has RBAC, and takes no other cluster's credential", async () => {
    const ask = ["auth", "can-i", "create", "secrets", "--as=ann", "--as-group=staff", "--as-group=team"];
    assert.throws(() => metal.kubectl(ask), { stdout: "no\n" });
    metal.kubectl(["create", "clusterrolebinding", "team", "--clusterrole=edit", "--group=team"]);
    await soon("the right", () => metal.kubectl(ask) === "yes\n");
    const [token] = /token: \S+/.exec(idle.kubeconfig());
    assert.throws(
      () => metal.kubectl(["get", "--raw=/api"], "", metal.kubeconfig().replace(/token: \S+/, token)),
      /logged in/,
    );
  });

  it("leaves an edit of the IngressController, but restores the control plane's certificate", async () => {
    const controller = ["ingresscontroller", "default", "-n", "openshift-ingress-operator"];
    const secret = ["secret", "default-ingress-cert", "-n", "openshift-ingress"];
    const { data } = await soon("the certificate", () => metal.get(...secret));
    const { spec } = metal.get(...controller);
    assert.deepEqual(
      [spec.defaultCertificate.name, spec.endpointPublishingStrategy.type],
      ["default-ingress-cert", "HostNetwork"],
    );
    metal.kubectl(["patch", ...controller, "--type=merge", "-p", '{"spec":{"defaultCertificate":{"name":"ours"}}}']);
    metal.kubectl(["patch", ...secret, "-p", '{"stringData":{"tls.crt":"ours"}}']);
    await soon("the old certificate", () => metal.get(...secret).data["tls.crt"] === data["tls.crt"]);
    assert.equal(metal.get(...controller).spec.defaultCertificate.name, "ours");
  });

  it("installs an operator only with nodes, a channel that exists and one fitting OperatorGroup", async () => {
    apply(
      metal,
      ...["metallb", "storage", "gitops"].map(namespace),
      group("metallb/all"),
      subscription("metallb/metallb-operator", { channel: "stable" }),
      group("storage/all"),
      subscription("storage/lvms-operator", { channel: "stable" }),
      subscription("gitops/openshift-gitops-operator"),
    );
    const failed = await soon("a failure", () =>
      conditionOf(metal.get("sub", "lvms-operator", "-n", "storage"), "ResolutionFailed"),
    );
    assert.match(failed.message, /no operators found in channel stable of package lvms-operator/);
    await settle();
    assert.deepEqual(metal.get("csv", "-A").items, []);

    apply(site, pool("metal"));
    apply(metal, subscription("storage/lvms-operator", { channel: "stable-4.20" }));
    await soon("MetalLB's operator", () => csvIn("metallb").phase === "Succeeded");
    await soon("a refusal", () => csvIn("storage").reason === "UnsupportedOperatorGroup");
    assert.equal(csvIn("gitops"), undefined);

    await simulate({ "metal.operator-fails": "lvms-operator" });
    apply(metal, group("storage/all", { targetNamespaces: ["storage"] }), group("gitops/all"));
    await soon("the fault", () => csvIn("storage").reason === "InstallCheckFailed");
    await simulate({});
    await soon("LVM Storage", () => csvIn("storage").phase === "Succeeded");
    await soon("Argo CD", () => metal.get("argocd", "openshift-gitops", "-n", "openshift-gitops"));
    metal.kubectl(["delete", "namespace", "storage", "--wait=false"]);
  });

  it("completes a bare-metal rollout once MetalLB announces the address of `*.apps` for the router", async () => {
    const metallb = (kind, name, spec) => object("metallb.io/v1beta1", kind, `metallb/${name}`, { spec });
    const service = (annotations) =>
      object("v1", "Service", "openshift-ingress/metallb-ingress", {
        metadata: { annotations },
        spec: {
          type: "LoadBalancer",
          ports: [{ name: "https", port: 443, targetPort: 443 }],
          selector: { "ingresscontroller.operator.openshift.io/deployment-ingresscontroller": "default" },
        },
      });
    const addresses = [`${ADDRESS}-${ADDRESS}`];
    // Upstream's guide has this field, which MetalLB's CRD lacks.
    if (hasReference)
      assert.throws(() => apply(metal, metallb("IPAddressPool", "old", { addresses, protocol: "layer2" })), /protocol/);
    apply(
      metal,
      metallb("MetalLB", "metallb"),
      metallb("IPAddressPool", "ingress", { addresses, autoAssign: false }),
      service(),
    );
    await soon("an Event", () => /no available IPs/.test(metal.kubectl(["get", "events", "-n", "openshift-ingress"])));

    apply(metal, service({ "metallb.universe.tf/address-pool": "ingress" }));
    const address = () =>
      metal.get("service", "metallb-ingress", "-n", "openshift-ingress").status.loadBalancer.ingress[0].ip;
    assert.equal(await soon("an address", address), ADDRESS);
    await settle();
    assert.equal(rollout("metal"), "Partial");
    apply(metal, metallb("L2Advertisement", "ingress"));
    await soon("the rollout", () => rollout("metal") === "Completed");
  });

  it("has no ready node with another network type until it has a DaemonSet", async () => {
    assert.deepEqual([statusOf("nodepool", "virtual").replicas, virtual.wasContacted()], [0, false]);
    const labels = { app: "cni" };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: "cni", image: "cni", securityContext: { privileged: true } }] },
    };
    apply(
      virtual,
      object("apps/v1", "DaemonSet", "kube-system/cni", { spec: { selector: { matchLabels: labels }, template } }),
    );
    await soon("a node", () => statusOf("nodepool", "virtual").replicas === 1);
  });

  it("completes a KubeVirt rollout once a load balancer targets the router's node port", async () => {
    const { spec } = await soon("node ports", () =>
      virtual.get("service", "router-nodeport-default", "-n", "openshift-ingress"),
    );
    const balancer = (targetPort) =>
      object("v1", "Service", "clusters-virtual/apps", {
        spec: {
          type: "LoadBalancer",
          selector: { "kubevirt.io": "virt-launcher" },
          ports: [{ port: 443, targetPort }],
        },
      });
    apply(site, balancer(443));
    await settle();
    assert.equal(rollout("virtual"), "Partial");
    apply(site, balancer(spec.ports.find(({ name }) => name === "https").nodePort));
    await soon("the rollout", () => rollout("virtual") === "Completed");
    assert.match(site.kubectl(["get", "service", "apps", "-n", "clusters-virtual"]), /192\.0\.2\.100/);
  });

  it("can be down, and can get a new credential", async () => {
    const old = metal.kubeconfig();
    await simulate({ "metal.guest-down": "yes", "metal.rotate-kubeconfig": "1" });
    await soon("a new kubeconfig", () => metal.kubeconfig() !== old);
    assert.throws(() => metal.kubectl(["get", "--raw=/api", "--request-timeout=1s"]), /EOF|reset|deadline/);
    await simulate({});
    await soon("the guest", () => metal.kubectl(["get", "--raw=/api"]));
    assert.throws(() => metal.kubectl(["get", "--raw=/api"], "", old), /logged in/);
  });

  it("deletes a namespace with what is in it", () =>
    soon("the namespace's end", () => !metal.kubectl(["get", "namespace", "storage", "--ignore-not-found"])));

  it("writes nothing while nothing changes", async () => {
    const writes = () =>
      metal.kubectl(["get", "--raw=/metrics"]).match(/^apiserver_request_total.*verb="(PATCH|APPLY)".*/gm);
    const before = writes();
    await sleep(600);
    assert.deepEqual(writes(), before);
  });

  it("ends with its HostedCluster, and the sandbox goes on", async () => {
    assert.equal(servers().length, 4);
    site.kubectl(["delete", "hostedcluster", "virtual", "-n", "clusters"]);
    await soon("the servers' end", () => servers().length === 2);
    assert.deepEqual([existsSync(site.layout.failureFile), idle.wasContacted()], [false, false]);
    assert.doesNotMatch(
      readFileSync(site.layout.supervisorLog, "utf8"),
      /^In (metal|virtual): (?!.*being terminated)/m,
    );
  });

  it("starts again with its objects after its server has died", async () => {
    process.kill(parseInt(servers().find((line) => line.includes("kube-apiserver"))), "SIGKILL");
    await soon("the servers' end", () => servers().length === 0);
    assert.ok(metal.get("namespace", "metallb"));
  });

  it("ends with the sandbox", async function () {
    // KEEP_SANDBOX asks for this sandbox's files and logs, which stopping it would remove.
    if (process.env.KEEP_SANDBOX) this.skip();
    await site.stop();
    assert.deepEqual(servers(), []);
  });
});
