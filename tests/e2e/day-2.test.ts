import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { secretText } from "../../components/kubernetes/objects";
import { eventually } from "../../sandbox/processes";
import { CONFIG_MARK, TEMPLATE_MARK } from "../../sandbox/simulator/node-pools";
import { selfSigned } from "../support/certificate";
import { writeFiles } from "../support/files";
import { cluster, clusterRef, poolRef, pullSecret, sandboxConfig, secretRef, sshKey } from "./support/configs";
import { floatingIps } from "./support/floating-ips";
import { describeRolls, machineConfig } from "./support/rolls";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const MARKER = "marker-in-a-secret";

describe("changing clusters that run", () => {
  const site = useSite("day-2");
  const otherSite = useSite("day-2-other");
  let stack, readOnly, suppliedAddress;

  const preview = (edit, options) => stack.withEdit(edit, () => stack.preview({ env: readOnly, ...options }));
  const pool = (key) => site.api.get(poolRef(`web-${key}`));
  const nodeMarks = async () =>
    (await site.api.list(poolRef(undefined))).map(({ metadata: { name, generation, annotations } }) => [
      name,
      generation,
      annotations[CONFIG_MARK],
      annotations[TEMPLATE_MARK],
    ]);

  before(async () => {
    suppliedAddress = (await floatingIps(site, { method: "POST", body: JSON.stringify({ pool: "public" }) }))
      .floating_ip_address;
    const pools = {
      general: { replicas: 2, flavor: "m1.large" },
      tuned: { replicas: 3, flavor: "m1.large", upgradeType: "InPlace", config: { quiet: machineConfig("quiet") } },
      pinned: { replicas: 1, flavor: "m1.large", release: "4.20.4" },
    };
    const clusters = {
      // The operator writes an empty `additionalTrustedCA` back into this, which no later run may take for a change.
      web: cluster(pools, {
        protect: true,
        overrides: { configuration: { image: { registrySources: { blockedRegistries: ["blocked.example"] } } } },
      }),
      empty: cluster({ idle: { replicas: 0, flavor: "m1.large" } }, { ingressFloatingIP: suppliedAddress }),
    };
    stack = await site.stack("prod", sandboxConfig(clusters, { sshKey: sshKey("A") }));
    await stack.up();
    readOnly = site.signInReadOnly();
  });

  describe("a read-only preview", () => {
    it("refuses impossible edits together, with the key, both values and the way out", async () => {
      const output = await preview(
        ({ management, clusters: { web, empty } }) => {
          Object.assign(web, {
            fips: true,
            networking: { networkType: "Calico" },
            etcd: { size: "16Gi" },
            dnsNameservers: ["192.0.2.53"],
          });
          Object.assign(web, { ingressFloatingIP: "none", overrides: { platform: { openstack: { tags: ["new"] } } } });
          web.nodePools.general.upgradeType = "InPlace";
          empty.namespace = "elsewhere";
          management.operator.namespace = "elsewhere";
        },
        { fails: true },
      );
      for (const expected of [
        /clusters\.web\.fips: cannot change from false to true: .* Restore the old value, or declare a new cluster/,
        /clusters\.web\.networking\.networkType: cannot change from "OVNKubernetes" to "Calico"/,
        /clusters\.web\.etcd\.size: cannot change from "8Gi" to "16Gi"/,
        /clusters\.web\.dnsNameservers: cannot change from unset to/,
        /clusters\.web\.ingressFloatingIP: cannot change from "203\.0\.113\.\d+" to unset/,
        /nodePools\.general\.upgradeType: cannot change from "Replace" to "InPlace": .* add a new pool/,
        /management\.operator\.namespace: cannot change from hypershift to elsewhere/,
        /clusters\.empty\.namespace: cannot change: the cluster is clusters\/empty/,
      ]) {
        assert.match(output, expected);
      }
    });

    it("refuses an ingress address that does not exist yet", async () => {
      const output = await preview(({ clusters }) => (clusters.empty.ingressFloatingIP = "create"), { fails: true });
      assert.match(
        output,
        new RegExp(`ingressFloatingIP: cannot change from "${suppliedAddress}" to a value that this run would create`),
      );
    });

    it("refuses a downgrade, a skipped minor, a roll before an upgrade, and giving up the operator", async () => {
      const output = await preview(
        ({ management, clusters: { web, empty } }) => {
          management.operator = { source: "existing" };
          web.sshKey = sshKey("C");
          empty.release = "4.20.1";
          web.release = "4.22.0";
          web.nodePools.pinned.release = "4.19.9";
        },
        { fails: true },
      );
      assert.match(output, /clusters\.web\.sshKey: would roll nodes before the upgrade/);
      assert.match(output, /operator\.source: this stack installed that operator/);
      assert.match(output, /clusters\.empty\.release: cannot go back from 4\.20\.4 to 4\.20\.1/);
      assert.match(output, /clusters\.web\.release: cannot go from 4\.20\.4 to 4\.22\.0, which skips a minor/);
      assert.match(output, /nodePools\.pinned\.release: cannot go back from 4\.20\.4 to 4\.19\.9/);
    });

    it("says what happens to each pool's nodes, and which key causes it", async () => {
      const output = await preview(({ clusters: { web } }) => {
        Object.assign(web.nodePools.general, { replicas: 4, availabilityZone: "az2" });
        Object.assign(web.nodePools.tuned, { flavor: "m1.xlarge", config: { quiet: machineConfig("loud") } });
        web.nodePools.pinned.nodeLabels = { team: "blue" };
      });
      assert.match(
        output,
        /nodePools\.general: scales from 2 to 4 \(replicas\); replaces 2 nodes \(availabilityZone\)/,
      );
      assert.match(
        output,
        /nodePools\.tuned: updates 3 nodes in place \(config\.quiet\); reaches new nodes only \(flavor\)/,
      );
      assert.match(output, /nodePools\.pinned: reaches new nodes only \(nodeLabels\)/);
      assert.doesNotMatch(output, /nodePools\.idle: /);
      assert.match(output, /skipped the check for cluster-admin/);
    });

    it("warns of what a renamed key deletes, and fails if that is protected", async () => {
      const output = await preview(({ clusters }) => ((clusters.www = clusters.web), delete clusters.web), {
        fails: true,
      });
      assert.match(output, /warning: HostedCluster clusters\/web: is no longer declared, and WILL BE DELETED/);
      assert.match(output, /warning: NodePool clusters\/web-general: is no longer declared/);
      assert.match(output, /cannot be deleted\s+because it is protected/);
      const guarded = stack.resources().filter(({ protect }) => protect);
      assert.deepEqual(guarded.map(({ urn }) => urn.split("::").at(-1)).sort(), [
        "management-clusters-web-owned",
        "web",
        "web-etcd-encryption-key",
        "web-etcd-key",
      ]);
    });

    it("sees no change in reordered pools, a renamed key that keeps its name, or another address of the same cluster", async () => {
      const kubeconfig = readFileSync(readOnly.KUBECONFIG, "utf8").replace(
        "server: https://127.0.0.1",
        "tls-server-name: kubernetes\n      server: https://localhost",
      );
      writeFiles(stack.folder, { kubeconfig });
      const reorder = ({ clusters: { web } }) => {
        const { general, ...others } = web.nodePools;
        web.nodePools = { ...others, workers: { ...general, name: "web-general" } };
      };
      await preview(reorder, {
        flags: ["--refresh", "--expect-no-changes"],
        env: { KUBECONFIG: join(stack.folder, "kubeconfig") },
      });
      const output = await preview(({ management }) => (management.kubeconfigFile = "kubeconfig"));
      assert.match(output, /kubernetes management-provider update/);
      assert.doesNotMatch(output, /replace|delete/);
    });
  });

  describe("the credentials and the kubeconfig", () => {
    it("refuses another management cluster, in a preview and in a destroy", async () => {
      const options = { env: { KUBECONFIG: otherSite.layout.kubeconfig }, fails: true };
      assert.match(await stack.preview(options), /found 1 problem:\s+- management: https:.* is a different cluster/);
      // Protection alone would stop the destroy, so the guard gets the cluster that has none.
      const target = stack.resources().find(({ urn }) => urn.endsWith("v1beta1:HostedCluster::empty")).urn;
      const urns = () =>
        stack
          .resources()
          .map(({ urn }) => urn)
          .sort();
      const before = urns();
      assert.match(
        await stack.destroy({ ...options, flags: ["--target", target, "--target-dependents"] }),
        /Refusing to delete: https:.* is a different cluster/,
      );
      assert.deepEqual(urns(), before);
    });

    it("rotates the pull secret in place, and rolls nothing", async () => {
      const [marks, { metadata }] = [await nodeMarks(), await site.api.get(secretRef("web-pull-secret"))];
      stack.config.pullSecret = secure(pullSecret(MARKER));
      const output = await stack.up({ flags: ["--diff"] });
      assert.doesNotMatch(output, /replaces|rolls/);
      assert.match(
        output,
        /warning: clusters\.web\.pullSecret: .* refuses to boot new nodes.* clusters\.web\.objectNames\.pullSecret/,
      );
      const secret = await site.api.get(secretRef("web-pull-secret"));
      assert.equal(secret.metadata.uid, metadata.uid);
      assert.ok(secretText(secret, ".dockerconfigjson").includes(MARKER));
      assert.deepEqual(await nodeMarks(), marks);
    });

    it("says why no node boots after that, once the ignition server has restarted", async () => {
      await site.simulate({ "web.restart-ignition": "1" });
      const grow = ({ clusters }) => (clusters.web.nodePools.pinned.replicas = 2);
      const output = await stack.withEdit(grow, () => stack.up({ fails: true }));
      assert.match(output, /error: pool web-pinned .* pull secret does not match hash.* Give it a new name/);
      assert.match(output, /warning: pool web-general .* its nodes run, but new ones may be unable to boot/);
    });

    // Neither changes a pool's spec, and the operator does not announce the second roll.
    for (const [key, value] of [
      ["sshKey", sshKey("B")],
      ["proxy", { httpProxy: "http://proxy.example.com:3128" }],
    ]) {
      it(`says that a new ${key} rolls every pool, and returns only when they have rolled`, async () => {
        const before = (await pool("general")).metadata.annotations[CONFIG_MARK];
        await site.simulate({ seconds: "8" });
        stack.config.clusters.web[key] = value;
        const output = await stack.withEdit(
          ({ timeouts }) => (timeouts.grace = "20s"),
          () => stack.up(),
        );
        assert.notEqual((await pool("general")).metadata.annotations[CONFIG_MARK], before);
        await site.simulate({});
        assert.ok(output.includes(`warning: clusters.web.${key}: this change rolls every pool of the cluster web`));
        assert.ok(output.includes(`nodePools.general: replaces 2 nodes (clusters.web.${key})`));
      });
    }
  });

  describeRolls(site, () => stack);

  describe("an upgrade", () => {
    const cases = [
      ["stale", /cluster web: not done after 4s: rolling out 4\.21\.0/],
      [
        "blocked",
        /cluster web: Progressing=False \(Blocked\): cluster version is not upgradeable; .*\(AdminAckRequired\): An administrator/,
      ],
      [
        "failed",
        /cluster web: ClusterVersionSucceeding=False \(ClusterOperatorDegraded\): Cluster operator dns is degraded/,
      ],
    ];
    for (const [fault, reason] of cases) {
      it(`fails with its reason, and leaves the pools alone, when it is ${fault}`, async () => {
        const marks = await nodeMarks();
        await site.simulate({ "web.upgrade": fault });
        stack.config.clusters.web.release = "4.21.0";
        const output = await stack.withEdit(
          ({ timeouts }) => Object.assign(timeouts, { grace: "1s", version: fault === "stale" ? "4s" : "60s" }),
          () => stack.up({ fails: true }),
        );
        assert.match(output, reason);
        assert.deepEqual(await nodeMarks(), marks);
      });
    }

    it("lets a pool at the old release grow while it is stuck", async () => {
      stack.config.clusters.web.nodePools.pinned.replicas = 2;
      await stack.up({ fails: true });
      assert.deepEqual([(await pool("pinned")).status.replicas, (await pool("general")).status.version], [2, "4.20.4"]);
    });

    it("completes the control plane before the pools, keeps a pinned pool, and does not hang with no nodes", async () => {
      await site.simulate({ "web.no-ingress": "yes" });
      stack.config.clusters.empty.release = "4.21.0";
      const up = stack.up();
      const upgraded = async () => (await site.api.get(poolRef("empty-idle"))).spec.release.image.includes("4.21.0");
      await Promise.race([up, eventually("the empty cluster", 100, upgraded)]);
      assert.match((await pool("general")).spec.release.image, /4\.20\.4/);
      await site.simulate({});
      assert.match(await up, /nodePools\.general: replaces 2 nodes \(clusters\.web\.release\)/);
      const { web, empty } = (await stack.outputs()).clusters;
      assert.deepEqual([web.status, web.version, empty.version], ["ready", "4.21.0", "4.21.0"]);
      assert.deepEqual(
        ["general", "tuned", "pinned"].map((key) => web.nodePools[key].version),
        ["4.21.0", "4.21.0", "4.20.4"],
      );
    });
  });

  describe("after `kubectl scale`", () => {
    const autoscale = ({ clusters: { web } }) =>
      (web.nodePools.general = { flavor: "m1.large", availabilityZone: "az2", autoScaling: { min: 3, max: 6 } });
    before(() => site.kubectl(["scale", "nodepool/web-general", "--namespace=clusters", "--replicas=5"]));

    it("a refreshed preview shows it, and a plain up stops and says so", async () => {
      const output = await stack.preview({ env: readOnly, flags: ["--refresh", "--diff"] });
      assert.match(output, /replicas\s*: 5 => 2/);
      assert.match(
        await stack.up({ fails: true }),
        /error: pool web-general of cluster web: its NodePool web-general was changed outside Pulumi .*in spec\.replicas/,
      );
    });

    it("a switch to autoscaling is refused until a refreshed up has restored the count", async () => {
      assert.match(
        await preview(autoscale, { fails: true }),
        /autoScaling: cannot be turned on .* `pulumi up --refresh`/,
      );
      await stack.up({ flags: ["--refresh"] });
      assert.equal((await pool("general")).status.replicas, 2);
    });

    it("the pool switches to autoscaling and back", async () => {
      await stack.withEdit(autoscale, () => stack.up());
      const autoscaled = await pool("general");
      assert.deepEqual([autoscaled.spec.replicas, autoscaled.status.replicas], [undefined, 3]);
      await stack.up();
      const fixed = await pool("general");
      assert.deepEqual([fixed.spec.autoScaling, fixed.status.replicas], [undefined, 2]);
    });
  });

  describe("adding and removing", () => {
    it("takes the keys that real clusters need under upstream's CRDs, and does not wait for a paused cluster", async () => {
      const { cert, key } = selfSigned("DNS:api.example.com");
      const client = { clientID: "cluster", clientSecret: secure(MARKER) };
      stack.config.clusters.full = cluster(
        {
          gpu: {
            replicas: 1,
            flavor: "m1.large",
            release: "4.22.0",
            maxSurge: "25%",
            autoRepair: true,
            taints: [{ key: "gpu", effect: "NoSchedule" }],
            tuningConfig: {
              fast: { manifest: "apiVersion: tuned.openshift.io/v1\nkind: Tuned\nmetadata: { name: fast }" },
            },
          },
        },
        {
          proxy: {
            httpsProxy: secure(`http://user:${MARKER}@proxy.example.com:3128`),
            noProxy: ".example.com",
            trustedCA: cert,
          },
          imageContentSources: [{ source: "registry.example/ocp", mirrors: ["mirror.example/ocp"] }],
          additionalTrustBundle: cert,
          identityProviders: {
            "Local users.v2": { htpasswd: { fileData: secure(`admin:${MARKER}`) } },
            sso: { openID: { issuer: "https://sso.example.com", ...client, ca: cert } },
            github: { github: { ...client, organizations: ["example"] } },
            directory: {
              ldap: { url: "ldaps://ldap.example.com/ou=users?uid", bindDN: "cn=reader", bindPassword: secure(MARKER) },
            },
          },
          apiCertificates: { public: { names: ["api.example.com"], certificate: cert, privateKey: secure(key) } },
          kubeAPIServerDNSName: "api.example.com",
          etcd: { size: "16384Mi", storageClassName: "standard" },
          nodeSelector: { "node-role.kubernetes.io/worker": "" },
          tolerations: [{ key: "dedicated", operator: "Exists" }],
          capabilities: { disabled: ["Insights"] },
          release: "4.22.0",
          networking: { mtu: 1400 },
          labels: { critical: true },
        },
      );
      stack.config.clusters.later = cluster(undefined, { pausedUntil: true });
      await stack.up();
      const { full, later } = (await stack.outputs()).clusters;
      assert.deepEqual([full.status, full.kubeadminPassword, later.status], ["ready", undefined, "paused"]);
      const { spec } = await site.api.get(clusterRef("full"));
      assert.equal(spec.etcd.managed.storage.persistentVolume.size, "16Gi");
      assert.equal(spec.configuration.oauth.identityProviders.length, 4);
      assert.equal(secretText(await site.api.get(secretRef("full-api-public")), "tls.key"), key);

      const output = await stack.expectNoChanges({ env: readOnly, flags: ["--refresh"] });
      assert.doesNotMatch(output, /full\.nodePools\.gpu: /);
      stack.assertNeverShown(MARKER, key.split("\n")[2]);
    });

    it("deletes a removed cluster and pool but no supplied address, and rolls a pinned pool behind an HTTPS proxy", async () => {
      const gpuMark = async () => (await site.api.get(poolRef("full-gpu"))).metadata.annotations[CONFIG_MARK];
      const before = await gpuMark();
      stack.config.clusters.full.release = "4.22.1";
      delete stack.config.clusters.empty;
      delete stack.config.clusters.web.nodePools.pinned;
      const output = await stack.up();
      assert.notEqual(await gpuMark(), before);
      assert.match(output, /warning: clusters\.full\.release: .* this upgrade rolls every pool as soon as it starts/);
      assert.match(output, /nodePools\.gpu: replaces 1 node \(clusters\.full\.release\)/);
      assert.deepEqual([await site.api.get(clusterRef("empty")), await pool("pinned")], [undefined, undefined]);
      assert.ok((await floatingIps(site)).floatingips.some((ip) => ip.floating_ip_address === suppliedAddress));
      const { requestObject } = site
        .requests()
        .find(({ verb, objectRef }) => verb === "delete" && objectRef.name === "web-pinned");
      assert.equal(requestObject.propagationPolicy, "Background");
    });
  });
});
