import assert from "node:assert/strict";
import { eventually } from "../../sandbox/processes";
import { startBind } from "./support/bind";
import { cluster, clusterRef, OPERATOR_IMAGE, poolRef, pullSecret, sandboxConfig, secretRef } from "./support/configs";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const REGISTRY_LOGIN = "marker-in-the-pull-secret";
const OPERATOR = { apiVersion: "apps/v1", kind: "Deployment", namespace: "hypershift", name: "operator" };

describe("two stacks on one management cluster, through faults and killed runs", () => {
  const site = useSite("lifecycle");
  let bind, first, second;

  const administrator = (name) => {
    site.kubectl(["create", "serviceaccount", name]);
    site.kubectl([
      "create",
      "clusterrolebinding",
      name,
      "--clusterrole=cluster-admin",
      `--serviceaccount=default:${name}`,
    ]);
    return site.signInAs(name);
  };
  const killWhen = async (run, what, condition) => {
    await Promise.race([eventually(what, 100, condition), run.done.then(({ output }) => assert.fail(output))]);
    await run.kill();
  };

  before(async () => {
    bind = await startBind("example.com");
    const config = sandboxConfig(
      {
        web: cluster({ general: { replicas: 2, flavor: "m1.large" }, spare: { replicas: 1, flavor: "m1.large" } }),
        api: cluster({}),
      },
      { pullSecret: secure(pullSecret(REGISTRY_LOGIN)), dns: bind.config(secure) },
    );
    config.management.operator.pullSecret = config.pullSecret;
    config.timeouts.delete = "12s";
    first = await site.stack("first", config);
    first.env = administrator("first-deployer");
  });

  after(() => bind.stop());

  it("lists all that is wrong in the config, and makes nothing", async () => {
    const output = await first.withEdit(
      (config) => {
        config.pullSecret = secure(`not JSON, but a ${REGISTRY_LOGIN}`);
        config.sshKeyFile = "missing.pub";
        config.openstack.cloud = "elsewhere";
        Object.assign(config.clusters.web, {
          release: 4.2,
          networking: { serviceNetwork: ["10.132.0.0/16"] },
          fipps: true,
        });
        config.clusters.web.nodePools.general.autoScaling = { min: 1, max: 2 };
      },
      () => first.up({ fails: true }),
    );
    assert.match(output, /has 7 problems/);
    assert.match(output, /clusters\.web\.fipps: is not a known key\. Did you mean fips\?/);
    assert.deepEqual(
      first.resources().map(({ type }) => type),
      ["pulumi:pulumi:Stack"],
    );
  });

  it("refuses a secure value at a key that would put it into state as plain text", async () => {
    const output = await first.withEdit(
      ({ clusters }) => (clusters.web.overrides = { channel: secure(REGISTRY_LOGIN) }),
      () => first.preview({ fails: true }),
    );
    assert.match(output, /clusters\.web\.overrides: holds a secure value, but this key is not kept secret/);
  });

  it("reports together all that the management cluster and DNS lack, and makes nothing", async () => {
    const version = { apiVersion: "config.openshift.io/v1", kind: "ClusterVersion", name: "version" };
    const network = { ...version, kind: "Network", name: "cluster" };
    const setUp = async ({ release, networkType, cpu, healthy }) => {
      await site.api.mergePatch(version, { status: { desired: { version: release } } }, "status");
      await site.api.mergePatch(network, { status: { networkType } }, "status");
      site.kubectl([healthy ? "uncordon" : "cordon", "worker-1", "worker-2"]);
      await site.api.mergePatch(
        { apiVersion: "v1", kind: "Node", name: "worker-0" },
        { status: { allocatable: { cpu } } },
        "status",
      );
      site.kubectl([
        "annotate",
        "--overwrite",
        "storageclass",
        "standard",
        `storageclass.kubernetes.io/is-default-class=${healthy}`,
      ]);
      bind.update(healthy ? "delete *.apps.web.example.com A" : "add *.apps.web.example.com 60 A 192.0.2.99");
    };
    await setUp({ release: "4.16.3", networkType: "OpenShiftSDN", cpu: "3500m", healthy: false });
    const output = await first.withEdit(
      ({ clusters }) => (clusters.api.release = "5.2.0"),
      () => first.up({ fails: true, env: site.signInReadOnly() }),
    );
    assert.deepEqual(bind.dig("x.apps.web.example.com"), ["192.0.2.99"]);
    await setUp({ release: "4.20.4", networkType: "OVNKubernetes", cpu: "96", healthy: true });

    for (const expected of [
      /management\.operator: installing the operator needs cluster-admin/,
      /management: it runs OpenShift 4\.16\.3/,
      /management: its network type is OpenShiftSDN/,
      /clusters\.web\.etcd\.storageClassName: .* no default StorageClass\. Name one of standard/,
      /clusters\.web\.controllerAvailabilityPolicy: HighlyAvailable needs 3 workers .* and 1 can/,
      /clusters\.api\.release: the operator supports releases up to 5\.1/,
      /clusters\.web: the A record \*\.apps\.web\.example\.com exists/,
      /warning: management: its workers have 3\.5 CPUs .* about 8 CPUs and 16 GB/,
    ]) {
      assert.match(output, expected);
    }
    assert.deepEqual(site.objectsOf(first, "namespaces,secrets,deployments"), []);
  });

  it("shows the pod's reason when the operator does not start, and makes no cluster", async () => {
    const output = await first.withEdit(
      ({ management }) => (management.operator.image = "unreachable.example/operator:v1"),
      () => first.up({ fails: true }),
    );
    assert.match(
      output,
      /error: Deployment hypershift\/operator: pod operator-stuck: ImagePullBackOff: Back-off pulling image/,
    );
    assert.equal(await site.api.get(clusterRef("web")), undefined);
  });

  it("upgrades the operator, and finishes an up that was killed while it waited", async () => {
    await site.simulate({ "web.hold-start": "yes" });
    const run = first.start(["up", "--yes", "--skip-preview"]);
    await killWhen(run, "the wait", () => /HostedCluster web .*control plane: Waiting/.test(run.output));
    const { uid } = (await site.api.get(clusterRef("web"))).metadata;

    await site.simulate({});
    assert.match(await first.up(), /For api to complete its rollout, give it a pool with nodes/);
    const { web, api } = (await first.outputs()).clusters;
    assert.deepEqual([web.status, api.status], ["ready", "available"]);
    assert.equal((await site.api.get(clusterRef("web"))).metadata.uid, uid);
    assert.deepEqual(bind.dig("x.apps.web.example.com"), [web.ingressAddress]);
    const { containers, imagePullSecrets } = (await site.api.get(OPERATOR)).spec.template.spec;
    assert.deepEqual([containers[0].image, imagePullSecrets], [OPERATOR_IMAGE, [{ name: "pull-secret" }]]);
  });

  it("fails soon on a bad release, with the controller's words, while another cluster finishes and no pool is deleted", async () => {
    const pools = async () =>
      (await site.api.list(poolRef(undefined))).map(({ metadata }) => [
        metadata.name,
        metadata.generation,
        metadata.deletionTimestamp,
      ]);
    const before = await pools();
    first.config.clusters.api.nodePools = { general: { replicas: 1, flavor: "m1.large" } };
    const output = await first.withEdit(
      ({ clusters: { web }, timeouts }) => {
        web.release = "unreachable.example/ocp/release:4.20.5-multi";
        delete web.nodePools.spare;
        timeouts.version = "1h";
      },
      () => first.up({ fails: true }),
    );
    assert.match(
      output,
      /error: cluster web: ValidReleaseImage=False \(PayloadArchNotFound\): failed to retrieve manifest/,
    );
    assert.deepEqual(await pools(), [["api-general", 1, undefined], ...before]);
    const { web, api } = (await first.outputs()).clusters;
    assert.deepEqual([web.status, api.status], ["failed", "ready"]);
    assert.equal(first.resources().filter(({ type }) => type.endsWith("v1beta1:NodePool")).length, 3);
  });

  it("tells a second stack to use the existing operator, and keeps it from the first one's cluster", async () => {
    second = await site.stack("second", sandboxConfig({ web: cluster() }, { dns: { provider: "manual" } }));
    const output = await second.preview({ fails: true });
    assert.match(
      output,
      /management\.operator\.source: .* belongs to the stack hypershift\.first\. Set `source: existing`/,
    );
    assert.match(output, /clusters\.web: HostedCluster clusters\/web belongs to the stack hypershift\.first/);
  });

  it("holds no secret in its state", () => first.assertNeverShown(REGISTRY_LOGIN, bind.secret, "simulated-credential"));

  it("prints manual records before the wait, and waits only for nodes where there is no ingress", async () => {
    second.config.management.operator = { source: "existing" };
    second.config.clusters = {
      shop: cluster(),
      bare: cluster(undefined, { ingressFloatingIP: "none", generateSshKey: true }),
    };
    await site.simulate({ "bare.no-ingress": "yes" });
    const output = await second.up();
    const { shop, bare } = (await second.outputs()).clusters;
    assert.deepEqual(shop.dnsRecords, [`*.apps.shop.example.com. 300 IN A ${shop.ingressAddress}`]);
    assert.ok(output.search(/Publish this in DNS/) < output.search(/HostedCluster shop created/));
    assert.ok(output.includes(shop.dnsRecords[0]));
    assert.match(output, /For bare to complete its rollout, point its `\*\.apps` name at/);
    assert.deepEqual([shop.status, bare.status, bare.nodePools.general.nodes], ["ready", "available", 2]);
    assert.deepEqual(Object.keys((await site.api.get(secretRef("bare-ssh-key"))).data), ["id_rsa", "id_rsa.pub"]);
  });

  it("keeps a cluster's Secrets, record and operator when its deletion times out, under another identity", async () => {
    site.kubectl(["delete", "clusterrolebinding/first-deployer", "serviceaccount/first-deployer"]);
    first.env = administrator("second-deployer");
    await site.simulate({ "web.hold-deletion": "yes" });
    await first.destroy({ fails: true });
    assert.deepEqual((await site.api.get(clusterRef("web"))).metadata.finalizers, [
      "hypershift.openshift.io/finalizer",
    ]);
    for (const kept of [
      secretRef("web-cloud-credentials"),
      secretRef("web-pull-secret"),
      secretRef("web-etcd-encryption-key"),
      OPERATOR,
    ]) {
      assert.ok(await site.api.get(kept), `${kept.name} is gone`);
    }
    assert.equal(bind.dig("x.apps.web.example.com").length, 1);
  });

  it("goes on after a killed destroy, then leaves the operator to the other stack's clusters, which stay whole", async () => {
    const deletes = () =>
      site
        .requests()
        .filter(({ verb, objectRef }) => verb === "delete" && objectRef.apiGroup === "hypershift.openshift.io");
    const earlier = deletes().length;
    await killWhen(first.start(["destroy", "--yes", "--skip-preview"]), "the delete", () => deletes().length > earlier);
    const others = site.objectsOf(second);

    await site.simulate({});
    assert.match(
      await first.destroy({ fails: true }),
      /The operator stays, since these HostedClusters need it: clusters\/bare, clusters\/shop/,
    );
    assert.ok(await site.api.get(OPERATOR));
    assert.deepEqual(site.objectsOf(second), others);
    assert.deepEqual(site.objectsOf(first, "hostedclusters,nodepools"), []);
    // Pools go with their cluster, and clusters are deleted as kubectl would.
    const kinds = deletes().map(
      ({ objectRef, requestObject }) => `${objectRef.resource} ${requestObject.propagationPolicy}`,
    );
    assert.deepEqual([...new Set(kinds)], ["hostedclusters Background"]);
  });

  it("removes the rest once the other stack is gone, and keeps the shared namespace", async () => {
    await second.destroy();
    assert.ok(await site.api.get(OPERATOR));
    await first.destroy();
    assert.deepEqual([...site.objectsOf(first), ...site.objectsOf(second)], []);
    assert.deepEqual(
      bind.dig("example.com", "AXFR").filter((line) => /203\.0\.113|hypershift/.test(line)),
      [],
    );
    assert.match(site.kubectl(["get", "namespace", "clusters"]), /Active/);
  });

  it("has shown no secret, in passing or in failing steps", () => {
    first.assertNeverShown(REGISTRY_LOGIN, bind.secret, "simulated-credential");
  });
});
