import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { apiPath } from "../../components/kubernetes/objects";
import { schemalessCrd } from "../../sandbox/cluster/crds";
import { nodeCommand } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { selfSigned } from "../support/certificate";
import { folderWith, stackFileText } from "../support/files";
import * as live from "../support/live-fleet";
import { cluster, clusterRef, sandboxConfig } from "./support/configs";
import { useSite } from "./support/site";

const FLEET = 200;

describe("status, with the read-only role", () => {
  const site = useSite("status", { upstreamCrds: false });
  const tls = selfSigned("DNS:api.example.com", "api", 10);
  let reader;

  async function cli(...args) {
    const [node, ...command] = nodeCommand("../cli/main.ts");
    const [seen, start] = [site.requests().length, Date.now()];
    const child = spawn(node, [...command, ...args], { env: { ...site.env, ...reader }, timeout: 120_000 });
    const run = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (run[stream] += chunk));
    const [code] = await once(child, "close");
    const ms = Date.now() - start;
    const requests = site.requests().slice(seen);
    return { ...run, code, ms, requests: requests.filter(({ user }) => user.username.endsWith(":pulumi-preview")) };
  }

  async function create({ status, metadata: { creationTimestamp, ...metadata }, ...rest }) {
    const ref = { apiVersion: "v1", ...rest, ...metadata };
    const body = JSON.stringify({ apiVersion: "v1", ...rest, metadata });
    await site.api.apply(ref, body, "test");
    if (status) await site.api.mergePatch(ref, { status }, "status");
  }

  async function install(...kinds) {
    for (const kind of kinds) await create(schemalessCrd(kind));
    for (const kind of kinds) await eventually(kind.kind, 30, () => site.api.request(apiPath(kind)));
  }

  before(() => void (reader = site.signInReadOnly()));

  it("says that HyperShift is not installed", async () => {
    const { code, stdout } = await cli("status");
    assert.equal(code, 0);
    assert.match(stdout, /^There are no hosted clusters\.\nnote: HyperShift is not installed on https:[^\n]*\n$/);
  });

  // No operator runs yet, so the simulator leaves these objects as they are written.
  it(`makes the same requests for ${FLEET} clusters as for one, in under 2 s more`, async () => {
    const objectsOf = (name) => [
      live.liveCluster(name, { spec: live.servesCertificate(`${name}-tls`) }),
      live.livePool(name),
      live.liveSecret(`${name}-tls`, { "tls.crt": tls.cert, "tls.key": tls.key }),
      live.liveBackup(`${name}-nightly`, name, "Completed", 185),
    ];
    const [hostedCluster, pool, , backup] = objectsOf("kinds");
    await create({ kind: "Namespace", metadata: { name: "openshift-adp" } });
    await install(hostedCluster, pool, backup);
    const names = Array.from({ length: FLEET }, (_, index) => `c${index}`);
    const measure = async (some) => {
      const clusters = Object.fromEntries(some.map((name) => [name, cluster()]));
      const folder = folderWith({ "Pulumi.fleet.yaml": stackFileText(sandboxConfig(clusters)) });
      const runs = [];
      for (let round = 0; round < 3; round++) runs.push(await cli("status", join(folder, "Pulumi.fleet.yaml")));
      return runs.sort((a, b) => a.ms - b.ms)[0];
    };

    await Promise.all(objectsOf(names[0]).map(create));
    const one = await measure(names.slice(0, 1));
    for (let at = 1; at < FLEET; at += 10)
      await Promise.all(
        names
          .slice(at, at + 10)
          .flatMap(objectsOf)
          .map(create),
      );
    const all = await measure(names);
    console.log(`      1 cluster: ${one.ms} ms, ${FLEET}: ${all.ms} ms, ${all.requests.length} requests`);

    assert.equal(all.code, 0, all.stdout + all.stderr);
    assert.match(all.stdout, /^c199 +ready +4\.20\.4 +4\.20\.4 +2\/2 +- +API 9d left +3h ago$/m);
    assert.match(all.stdout, /\n200 clusters: 200 ready\.\n$/);
    const calls = ({ requests }) => requests.map(({ verb, requestURI }) => `${verb} ${requestURI}`).sort();
    assert.deepEqual(calls(all), calls(one));
    assert.ok(all.requests.length > 0 && all.requests.every(({ verb }) => verb === "list"), calls(all).join("\n"));
    assert.ok(all.ms - one.ms < 2000, `${all.ms} ms against ${one.ms} ms`);
    for (const kind of [hostedCluster, pool])
      await site.api.request(apiPath({ ...kind, namespace: "clusters" }), { method: "DELETE" });
    // The next test installs the operator, which brings its own CRDs.
    site.kubectl(["delete", "crd", "hostedclusters.hypershift.openshift.io", "nodepools.hypershift.openshift.io"]);
  });

  it("gives the diagnosis that a wait gives when it times out, and a cluster's kubeconfig", async () => {
    const config = sandboxConfig({ shop: cluster(undefined, { name: "web" }) });
    config.timeouts.nodes = "3s";
    const stack = await site.stack("status", config);
    const fault = { "web-general.no-machines": "Quota exceeded for cores" };
    await site.simulate({ ...fault, "web.hold-start": "yes" });
    const run = stack.up({ fails: true });
    await Promise.race([run.then(assert.fail), eventually("the cluster", 240, () => site.api.get(clusterRef("web")))]);
    await create({ kind: "Namespace", metadata: { name: "clusters-web" } });
    await create({ kind: "ServiceAccount", metadata: { name: "default", namespace: "clusters-web" } });
    const containers = [{ name: "etcd", image: "registry.example/etcd" }];
    await create({ ...live.livePod("etcd-2", live.UNSCHEDULABLE), spec: { containers } });
    await site.simulate(fault);
    const causes =
      /pod etcd-2: is pending \(Unschedulable\)[^]*pool web-general: AllMachinesReady=False[^]*machine web-general-\w+: has had no node/;
    const output = await run;
    assert.match(output, /pool web-general of cluster web: not done after 3s: [^]*The diagnosis/);
    assert.match(output, causes);

    const file = join(stack.folder, "Pulumi.status.yaml");
    const { code, stdout, stderr } = await cli("status", file, "shop");
    assert.deepEqual([code, stderr], [1, ""]);
    assert.match(stdout, /^shop \(web\) +unhealthy .* 0\/2 /m);
    assert.match(stdout, causes);
    assert.doesNotMatch(stdout, /note:|belongs to/);

    const access = await cli("kubeconfig", "clusters/web");
    const secret = site.kubectl(["get", "secret", "-n", "clusters", "web-admin-kubeconfig", "-o", "json"]);
    assert.equal(access.stdout, Buffer.from(JSON.parse(secret).data.kubeconfig, "base64").toString());
    assert.match(access.stdout, /current-context/);

    assert.equal((await cli("status", file, "--jsno")).code, 2);
    const wrong = await cli("status", file, "shpo");
    assert.deepEqual([wrong.code, wrong.stdout], [2, ""]);
    assert.match(wrong.stderr, /has no cluster "shpo"\. It has shop\./);
  });
});
