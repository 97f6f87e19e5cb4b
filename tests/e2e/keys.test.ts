import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../sandbox/processes";
import { cluster, clusterRef, pullSecret, sandboxConfig, secretRef } from "./support/configs";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const [REGISTRY_LOGIN, PROXY_PASSWORD] = ["TUFSSy1SRUdJU1RSWS1MT0dJTg==", "MARK-PROXY-PASSWORD"];
const [ETCD, SSH] = ["web-etcd-encryption-key", "web-ssh-key"];

describe("a cluster's keys and secrets", () => {
  const site = useSite("keys");
  let stack, original;

  const liveKeys = () => Promise.all([ETCD, SSH].map(async (name) => (await site.api.get(secretRef(name)))?.data));
  const remove = (...names) => site.kubectl(["delete", "secret", "-n", "clusters", ...names]);
  const status = async () => (await stack.outputs()).clusters.web.status;

  async function loseState() {
    const { deployment, ...rest } = JSON.parse(await stack.pulumi(["stack", "export"]));
    // All that knows a key, which is as good as all of the state.
    const knowsKey = (urn) => /::web-(etcd-key|ssh-key-pair)(-memory)?$/.test(urn);
    const others = (urns = []) => urns.filter((urn) => !knowsKey(urn));
    const resources = deployment.resources
      .filter(({ urn }) => !knowsKey(urn))
      .map((resource) => ({ ...resource, dependencies: others(resource.dependencies), propertyDependencies: {} }));
    writeFileSync(
      join(stack.folder, "state.json"),
      JSON.stringify({ ...rest, deployment: { ...deployment, resources } }),
    );
    await stack.pulumi(["stack", "import", "--file", "state.json"]);
  }

  before(async () => {
    const proxy = { httpProxy: secure(`http://user:${PROXY_PASSWORD}@proxy.example:3128`), noProxy: "a.example" };
    const web = cluster(undefined, { generateSshKey: true, ingressFloatingIP: "none", protect: true, proxy });
    stack = await site.stack(
      "keys",
      sandboxConfig({ web }, { pullSecret: secure(pullSecret(REGISTRY_LOGIN)), dns: undefined }),
    );
  });

  it("are not printed by --json or --debug", async () => {
    assert.match(await stack.up({ flags: ["--json", "--debug"] }), /RegisterResource RPC finished/);
    original = await liveKeys();
    const [{ key }, { id_rsa }] = original;
    stack.assertNeverShown(REGISTRY_LOGIN, PROXY_PASSWORD, key, atob(id_rsa).split("\n")[2]);
  });

  it("let --target follow the first `up`", async () => {
    const { urn } = stack.resources().find((resource) => resource.urn.endsWith(":Secret::web-pull-secret"));
    await stack.up({ flags: ["--target", urn] });
  });

  it("stop a cluster that has lost its key and the state's copy, with commands that restore it", async () => {
    await eventually("the copy", 20, () => site.api.get({ ...secretRef(ETCD), namespace: "clusters-web" }));
    await loseState();
    remove(ETCD);
    const output = await stack.up({ flags: ["--refresh"], fails: true });
    assert.match(
      output,
      /clusters\.web: the cluster's etcd key is gone from the Secret clusters\/web-etcd-encryption-key/,
    );
    assert.doesNotMatch(output, /error serializing/);
    assert.equal(await site.api.get(secretRef(ETCD)), undefined);
    assert.equal(await status(), "failed");

    for (const command of new Set(output.match(/(?<=^\s+)kubectl .*/gm)))
      execSync(command, { env: site.env, timeout: 60_000 });
    assert.doesNotMatch(await stack.up({ flags: ["--refresh"] }), /nodePools\.general: /);
    assert.deepEqual(await liveKeys(), original);
  });

  it("never say ready over a deleted Secret", async () => {
    remove(ETCD, SSH, "web-pull-secret");
    const output = await stack.up({ fails: true });
    assert.match(output, /Secret web-pull-secret.*pulumi up --refresh/);
    assert.equal(await status(), "failed");
  });

  it("come back from the state, which did not draw them, and stay secret after `kubectl apply`", async () => {
    const { apiVersion, kind, metadata, spec } = await site.api.get(clusterRef("web"));
    const own = { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace }, spec };
    const credentials = await site.api.get(secretRef("web-cloud-credentials"));
    const { name, namespace } = credentials.metadata;
    for (const object of [own, { ...credentials, metadata: { name, namespace } }])
      site.kubectl(["apply", "-f", "-"], JSON.stringify(object));

    await stack.up({ flags: ["--refresh", "--diff"] });
    assert.deepEqual(await liveKeys(), original);
    assert.equal(await status(), "ready");
    stack.assertNeverShown(PROXY_PASSWORD, original[0].key, credentials.data["clouds.yaml"]);
    await stack.expectNoChanges({ env: site.signInReadOnly() });
  });

  it("go on with the public half of an SSH key whose private half is lost, and roll no node", async () => {
    await loseState();
    remove(SSH);
    const output = await stack.up({ flags: ["--refresh"], fails: true });
    execSync(/(?<=^\s+)kubectl .* > id_rsa\.pub$/m.exec(output)[0], {
      cwd: stack.folder,
      env: site.env,
      timeout: 60_000,
    });
    delete stack.config.clusters.web.generateSshKey;
    stack.config.clusters.web.sshKeyFile = "id_rsa.pub";
    const { urn } = stack.resources().find((resource) => resource.urn.endsWith("-ssh-key-pair"));
    await stack.pulumi(["state", "unprotect", urn, "--yes"]);
    assert.doesNotMatch(await stack.up({ flags: ["--refresh"] }), /nodePools\.general: /);
    assert.deepEqual(await liveKeys(), [original[0], { "id_rsa.pub": original[1]["id_rsa.pub"] }]);
  });
});
