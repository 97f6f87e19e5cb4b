import assert from "node:assert/strict";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { kubeconfig } from "../../cli/kubeconfig";
import { status } from "../../cli/status";
import { useInputFolder } from "../../components/input/files";
import { selfSigned } from "../support/certificate";
import { folderWith, stackFileText } from "../support/files";
import * as live from "../support/live-fleet";
import { kubeconfigFor } from "../support/plain-kubeconfig";
import { useServer } from "../support/server";

const { liveBackup, liveCluster, livePool, liveSecret, rollout } = live;

describe("the commands that read live clusters", () => {
  const state = {};
  const server = useServer(live.apiOf(state));
  let access, tls;
  before(() => {
    access = { kubeconfig: join(folderWith({ kubeconfig: kubeconfigFor(server.url) }), "kubeconfig") };
    tls = selfSigned("DNS:api.example.com", "api", 10);
  });
  beforeEach(() => Object.assign(state, { objects: [liveCluster("web"), livePool("web")], refused: {}, requests: [] }));
  after(() => useInputFolder("."));

  const run = (args = [], options = {}) => status(args, { ...access, ...options });
  const text = async (...args) => (await run(...args)).text.replace(/(?<=\S) {2,}/g, " | ");
  const json = async (args) => JSON.parse((await run(args, { json: true })).text);

  /** It has a secret that cannot be decrypted, names a file that is absent, and lacks keys that `up` would need. */
  function stackFile(clusters, more = {}, files = {}) {
    const config = { platform: "openstack", pullSecret: { secure: "v1:abc" }, sshKeyFile: "absent.pub", clusters };
    const stack = stackFileText({ ...config, clusterDefaults: { release: "4.20.4" }, ...more });
    return join(folderWith({ "Pulumi.prod.yaml": stack, ...files }), "Pulumi.prod.yaml");
  }
  const ownedBy = (owner) => ({ metadata: { labels: { "pulumi-hypershift/stack": owner } } });

  describe("status", () => {
    it("shows every cluster without a stack file", async () => {
      const group = {
        ...{ kind: "MachineDeployment", metadata: { name: "up-general", namespace: "clusters-up" } },
        status: { replicas: 3, updatedReplicas: 1 },
      };
      state.objects.push(
        liveCluster("up", { history: [rollout("4.21.0", "Partial", 10), rollout("4.20.4")] }),
        livePool("up", { when: { UpdatingVersion: [true] }, spec: { release: { image: live.image("4.21.0") } } }),
        liveCluster("idle", { history: [rollout("4.20.4", "Partial")], metadata: { namespace: "lab" } }),
        liveCluster("held", { spec: { pausedUntil: "true" }, when: { ReconciliationActive: [false] } }),
        ...[group, liveBackup("old", "web", "Completed", 900), liveBackup("new", "web", "Completed", 185)],
        ...[liveBackup("bad", "web", "PartiallyFailed", 5), liveBackup("now", "web", "InProgress", 1)],
      );
      assert.deepEqual(
        (await text()).split("\n").map((line) => line.trim()),
        [
          "CLUSTER | POOL | STATUS | VERSION | WANTED | NODES | ROLLING | CERTIFICATES | BACKUP",
          "clusters/web | ready | 4.20.4 | 4.20.4 | 2/2 | - | - | 3h ago",
          "web-general | ready | 4.20.4 | 4.20.4 | 2/2 | -",
          "clusters/up | updating | 4.20.4 | 4.21.0 | 2/2 | to 4.21.0 | - | none",
          "up-general | updating | 4.20.4 | 4.21.0 | 2/2 | version (2 old left)",
          "lab/idle | no nodes | 4.20.4 | 4.20.4 | 0/0 | - | - | none",
          "clusters/held | paused | 4.20.4 | 4.20.4 | 0/0 | - | - | none",
          "",
          "clusters/web:",
          "warning | backup bad: is the newest, and ended as PartiallyFailed",
          "",
          "4 clusters: 1 ready, 1 updating, 1 no nodes, 1 paused.",
          "",
        ],
      );
      assert.equal((await run()).healthy, true);
    });

    it("compares the clusters with a stack file that this machine could not deploy", async () => {
      state.objects.push(liveCluster("dropped", ownedBy("hypershift.prod")), liveCluster("other", ownedBy("a.b")));
      state.objects.push(liveCluster("taken", ownedBy("a.b")));
      const shop = { name: "web", release: "4.21.0", nodePools: { general: { release: "4.20.4" }, big: {} } };
      const { healthy, clusters } = await json([stackFile({ shop, fresh: { namespace: "lab" }, taken: {} })]);
      assert.equal(healthy, false);
      assert.deepEqual(
        clusters.map((one) => [one.key, one.namespace, one.name, one.state, one.wantedVersion, one.healthy]),
        [
          ["shop", "clusters", "web", "behind", "4.21.0", true],
          ["fresh", "lab", "fresh", "missing", "4.20.4", false],
          ["taken", "clusters", "taken", "no nodes", "4.20.4", true],
          [undefined, "clusters", "dropped", "no nodes", "4.20.4", true],
        ],
      );
      const pools = clusters[0].pools.map(({ name, state, wantedVersion }) => `${name} ${state} ${wantedVersion}`);
      assert.deepEqual(pools, ["web-general ready 4.20.4", "web-big missing 4.21.0"]);
      assert.match(clusters[2].findings[0].message, /belongs to the stack a\.b/);
      assert.match(clusters[3].findings[0].message, /is not in Pulumi\.prod\.yaml/);
    });

    it("does not take a mirror's copy, or a digest, for another release", async () => {
      const at = (image) => ({ spec: { release: { image } } });
      const { image } = rollout("4.20.4");
      state.objects = [liveCluster("a", at("mirror.example/ocp:4.20.4-multi")), liveCluster("b", at(image))];
      const { clusters } = await json([stackFile({ a: {}, b: { release: image } })]);
      assert.deepEqual(
        clusters.map((one) => `${one.behind} ${one.wantedVersion}`),
        ["false 4.20.4", "false 4.20.4"],
      );
    });

    it("judges by the stack's timeouts", async () => {
      state.objects[0] = liveCluster("web", { history: [rollout("4.21.0", "Partial", 150), rollout("4.20.4")] });
      assert.equal((await run([stackFile({ web: {} })])).healthy, false);
      assert.equal((await run([stackFile({ web: {} }, { timeouts: { version: "3h" } })])).healthy, true);
    });

    it("finds one cluster by key, name or namespace, and reads pods only then", async () => {
      state.objects.push(
        live.livePod("etcd-0", live.UNSCHEDULABLE),
        liveCluster("sick", { when: { Available: [false] } }),
      );
      assert.doesNotMatch(await text(), /etcd-0/);
      assert.ok(!state.requests.some((url) => /pods|machines$/.test(url)));
      const file = stackFile({ shop: { name: "web" } });
      for (const args of [["web"], ["clusters/web"], [file, "shop"], [file, "web"]]) {
        assert.match(await text(args), /pod etcd-0: is pending/);
        assert.equal((await run(args)).healthy, true);
      }
    });

    it("says what is wrong with its arguments", async () => {
      state.objects.push(liveCluster("web", { metadata: { namespace: "lab" } }));
      await assert.rejects(run(["web"]), /Write clusters\/web or lab\/web\./);
      await assert.rejects(run(["wbe"]), /has no cluster "wbe"\. It has clusters\/web, lab\/web\./);
      await assert.rejects(run(["Pulumi.none.yaml"]), /Pulumi\.none\.yaml does not exist/);
      await assert.rejects(run([], { json: true, markdown: true }), /exclude each other/);
      await assert.rejects(run([stackFile({ web: { release: 4.2 } })]), /clusters\.web\.release: YAML reads this/);
      const management = { server: "https://other.example:6443" };
      await assert.rejects(run([stackFile({}, { management })]), /but the kubeconfig points at/);
      await assert.rejects(run([], { context: "nope" }), /has no context "nope"\. Check KUBECONFIG/);
    });

    it("takes the kubeconfig that the stack file names, from that file's folder", async () => {
      const file = stackFile({ web: {} }, { management: { kubeconfigFile: "kc" } }, { kc: kubeconfigFor(server.url) });
      assert.match((await status([file], {})).text, /^web +ready/m);
    });

    it("warns of certificates near their end, fails for an expired one, and prints no key", async () => {
      const spec = { ...live.servesCertificate("web-tls"), additionalTrustBundle: { name: "ca" } };
      state.objects[0] = liveCluster("web", { spec, status: { kubeconfig: { name: "admin" } } });
      state.objects.push(
        liveSecret("web-tls", { "tls.crt": tls.cert, "tls.key": tls.key }),
        liveSecret("admin", { kubeconfig: `    client-certificate-data: ${btoa(tls.cert)}\n` }),
        { kind: "ConfigMap", metadata: { name: "ca", namespace: "clusters" }, data: { "ca-bundle.crt": tls.cert } },
      );
      const file = stackFile({ web: { ingress: { certificateFile: "apps.crt" } } }, {}, { "apps.crt": tls.cert });
      const found = await json([file]);
      const left = found.clusters[0].certificates.map(({ purpose, daysLeft }) => `${purpose} ${daysLeft}`);
      assert.deepEqual([found.healthy, left], [true, ["API 9", "kubeconfig 9", "trust bundle 9", "ingress 9"]]);
      assert.doesNotMatch(JSON.stringify(found), /BEGIN|LS0t/);
      assert.match(await text([file]), /API 9d left, \+3/);

      const realNow = Date.now;
      Date.now = () => realNow() + 11 * 24 * 3600 * 1000;
      const later = await json([]).finally(() => (Date.now = realNow));
      assert.deepEqual(
        later.clusters[0].findings.map(({ level }) => level),
        ["fault", "warning", "warning"],
      );
    });

    it("says so if a certificate's file is not on this machine", async () => {
      const file = stackFile({ web: { ingress: { certificateFile: "absent.crt" } } });
      assert.match(await text([file, "web"]), /could not be read from clusters\.web\.ingress\.certificate/);
    });

    it("makes no more requests when each cluster has a namespace of its own", async () => {
      const count = async (length) => {
        const options = (index) => ({ metadata: { namespace: `n${index}` }, spec: live.servesCertificate("tls") });
        state.objects = Array.from({ length }, (_, index) => liveCluster("web", options(index)));
        state.objects.push(liveSecret("tls", { "tls.crt": tls.cert }, "n0"));
        state.requests = [];
        assert.match(await text(), /n0\/web .* API 9d left/);
        return state.requests.length;
      };
      assert.equal(await count(200), await count(1));
    });

    it("says what it may not read, and goes on", async () => {
      state.objects[0] = liveCluster("web", { spec: live.servesCertificate("web-tls") });
      state.refused = { secrets: 403, backups: 403, pods: 403, machines: 500 };
      assert.match(await text(["web"]), /clusters\/web \| ready \| 4\.20\.4 \| 4\.20\.4 \| 2\/2 \| - \| \? \| \?\n/);
      const { healthy, notes } = await json(["web"]);
      assert.deepEqual([healthy, notes.length], [true, 4]);
      assert.ok(
        notes.includes("Could not read the Secrets in the namespace clusters: this identity may not list them."),
      );
    });

    it("gives no verdict if it cannot read the pools", async () => {
      for (const nodepools of [403, 500]) {
        state.refused = { nodepools };
        await assert.rejects(run(), /Could not read the management cluster at .*nodepools/);
      }
    });

    it("faults a cluster that has lost its nodes, unless the stack file wants none", async () => {
      const stateWith = async (general) =>
        (await json([stackFile({ web: { nodePools: { general } } })])).clusters[0].state;
      state.objects = [liveCluster("web")];
      assert.equal(await stateWith({}), "unhealthy");
      state.objects.push(livePool("web", { replicas: 0 }));
      assert.equal(await stateWith({ autoScaling: { min: 1, max: 2 } }), "unhealthy");
      for (const none of [{ replicas: 0 }, { autoScaling: { min: 0, max: 2 } }])
        assert.equal(await stateWith(none), "no nodes");
      const when = { ClusterVersionSucceeding: [false] };
      state.objects = [liveCluster("web", { history: [rollout("4.20.4", "Partial")], when })];
      assert.equal(await stateWith({}), "behind");
    });

    it("reads only the namespaces that name a certificate if it may not list all Secrets", async () => {
      const options = (index) => ({
        ...{ metadata: { namespace: `n${index}` }, status: { kubeconfig: { name: "admin" } } },
        spec: index === 0 ? live.servesCertificate("tls") : {},
      });
      state.objects = Array.from({ length: 12 }, (_, index) => liveCluster("web", options(index)));
      state.objects.push(liveSecret("tls", { "tls.crt": tls.cert }, "n0"));
      state.refused = { "/api/v1/secrets": 403 };
      assert.match(await text(), /n0\/web .* API 9d left/);
      assert.equal(state.requests.filter((url) => /namespaces.*secrets/.test(url)).length, 1);
    });

    it("counts a backup of all namespaces, or of a pattern, unless it excludes the cluster", async () => {
      const lastWith = async (spec) => {
        const backups = [
          liveBackup("own", "web", "Completed", 90),
          { ...liveBackup("wide", "", "Completed", 5), spec },
        ];
        state.objects = [liveCluster("web"), ...backups];
        return (await json([])).clusters[0].lastBackup.name;
      };
      for (const includedNamespaces of [undefined, [], ["*"], ["clusters-*"], ["clusters-[vw]e?"]])
        assert.equal(await lastWith({ includedNamespaces }), "wide");
      assert.equal(await lastWith({ includedNamespaces: ["lab-*", "[z-a]"] }), "own");
      assert.equal(await lastWith({ excludedNamespaces: ["clusters-*"] }), "own");
    });

    it("serves an identity that is confined to the stack's namespace", async () => {
      for (const plural of ["hostedclusters", "nodepools"])
        state.refused[`/apis/hypershift.openshift.io/v1beta1/${plural}`] = 403;
      for (const argument of [stackFile({ web: {} }), "clusters/web"])
        assert.match(await text([argument]), /web-general \| ready/);
      await assert.rejects(run(), /Could not read the management cluster at .* Use an identity that may/);
    });

    it("works without Velero, and without HyperShift", async () => {
      state.refused = { backups: 404 };
      assert.match(await text(), /\| none\n[^]*1 ready\.\n$/);
      state.refused = { hostedclusters: 404, nodepools: 404 };
      assert.match(await text([stackFile({ web: {} })]), /1 missing\.\nnote: HyperShift is not installed/);
    });

    it("keeps a controller's message as text in Markdown", async () => {
      const message = "a | b\n# @team <img src=x> ``` http://me:hunter2@proxy";
      state.objects[0] = liveCluster("web", { when: { Available: [false, "Down", message] } });
      const { text: markdown, healthy } = await run([], { markdown: true });
      assert.equal(healthy, false);
      const line =
        "- fault: ```` cluster: Available=False (Down): a | b # @team <img src=x> ``` http://[secret]@proxy ````";
      assert.ok(markdown.split("\n").includes(line), markdown);
      assert.match(markdown, /^\*\*1 cluster: 1 unhealthy\.\*\*\n[^]*\n\| clusters\/web \| {2}\| unhealthy \|/);
    });

    it("gives the states of an agent cluster's Agents, and why a pool lacks some", async () => {
      const agent = (name, spec, state, more) => ({
        ...{ kind: "Agent", metadata: { name, namespace: "agents" }, spec: { hostname: name, ...spec } },
        status: { debugInfo: { state }, ...more },
      });
      const bound = (namespace) => ({ approved: true, clusterDeploymentName: { name: "web", namespace } });
      const validationsInfo = { hardware: [{ id: "has-min-memory", status: "failure", message: "needs 8 GiB" }] };
      state.objects = [
        liveCluster("web", { spec: { platform: { type: "Agent", agent: { agentNamespace: "agents" } } } }),
        livePool("web", { replicas: 3, ready: 0 }),
        agent("a", bound("clusters-web"), "installing-pending-user-action"),
        agent("b", { approved: true }, "insufficient-unbound", { validationsInfo }),
        agent("c", {}, "known-unbound"),
        agent("namesake", bound("lab-web"), "error"),
      ];
      const output = await text(["web"]);
      for (const expected of [
        "Agents: in this cluster: 1 installing-pending-user-action. Unbound: 1 insufficient-unbound, 1 known-unbound",
        "pool web-general: needs 2 more of the Agents that its selector matches, and 0 are free and fit",
        "Agent a: host a has booted the discovery image again",
        "Agent b: host b fails validation (has-min-memory: needs 8 GiB)",
        "Agent c: host c is not approved",
      ])
        assert.ok(output.includes(expected), output);
      assert.doesNotMatch(output, /namesake/);
    });
  });

  describe("kubeconfig", () => {
    const written = (server) =>
      stringify({
        clusters: [{ name: "cluster", cluster: { server } }],
        users: [{ name: "admin", user: { token: server } }],
        contexts: [{ name: "admin", context: { cluster: "cluster", user: "admin", namespace: "default" } }],
        "current-context": "admin",
      });
    const having = (status, spec) => {
      const secrets = ["usual", "custom"].map((name) => liveSecret(name, { kubeconfig: written(`https://${name}`) }));
      state.objects = [liveCluster("web", { status, spec }), ...secrets];
      return kubeconfig("clusters/web", access);
    };
    const usual = { kubeconfig: { name: "usual" } };

    it("prints the Secret as it is, and says so if a custom one is still to come", async () => {
      assert.deepEqual(await having(usual), { text: written("https://usual"), note: undefined });
      assert.match((await having(usual, { kubeAPIServerDNSName: "api.example.com" })).note, /not there yet/);
    });

    it("adds the custom one as the current context", async () => {
      const config = parse((await having({ ...usual, customKubeconfig: { name: "custom" } })).text);
      const named = (list, name) => config[list].find((entry) => entry.name === name);
      const reached = ({ context }) => [
        named("clusters", context.cluster).cluster.server,
        named("users", context.user).user.token,
      ];
      assert.deepEqual(reached(named("contexts", config["current-context"])), ["https://custom", "https://custom"]);
      assert.deepEqual(reached(named("contexts", "admin")), ["https://usual", "https://usual"]);
    });

    it("says why it has none to print", async () => {
      await assert.rejects(kubeconfig("web", access), /is not NAMESPACE\/NAME/);
      await assert.rejects(kubeconfig("clusters/nope", access), /has no HostedCluster clusters\/nope/);
      await assert.rejects(having({}), /has no kubeconfig yet/);
      state.refused = { secrets: 403 };
      await assert.rejects(having(usual), /secrets is refused\. Use an identity that may/);
    });
  });
});
