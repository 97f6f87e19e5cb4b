import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { mapValues } from "../../../components/input/json";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";

const encoded = (data) => mapValues(data, (text: string) => btoa(text));

const object = (kind, namespace, name, resource, more) => ({
  kind,
  metadata: {
    namespace,
    name,
    labels: { "pulumi-hypershift/stack": "project.stack" },
    annotations: { "pulumi-hypershift/resource": resource },
  },
  ...more,
});

const SPEC = {
  secretEncryption: { aescbc: { activeKey: { name: "web-etcd-encryption-key" } } },
  sshKey: { name: "web-ssh-key" },
  serviceAccountSigningKey: { name: "web-signing-key" },
};

const cluster = (spec: object = SPEC) => object("HostedCluster", "clusters", "web", "web", { spec });

/** The three Secrets' data, where every key is this text. */
const keys = (text) => ({
  "etcd-encryption-key": encoded({ key: text }),
  "ssh-key": encoded({ "id_rsa.pub": `${text}.pub`, id_rsa: text }),
  "signing-key": encoded({ key: text }),
});

const secrets = (resource, data, without = "") =>
  Object.entries(data)
    .filter(([suffix]) => suffix !== without)
    .map(([suffix, data]) => object("Secret", "clusters", `web-${suffix}`, `${resource}-${suffix}`, { data }));

/** What the operator copies into the control plane's namespace. */
const copies = (text) =>
  Object.entries({
    "web-etcd-encryption-key": { key: text },
    "ssh-key": { "id_rsa.pub": `${text}.pub` },
    "sa-signing-key": { "service-account.key": text },
  }).map(([name, data]) => ({ kind: "Secret", metadata: { namespace: "clusters-web", name }, data: encoded(data) }));

async function run(cases, isPreview = false) {
  const { stdout, stderr } = await execute(nodeCommand("../tests/support/keys-main.ts"), {
    stdin: JSON.stringify({ cases, isPreview }),
    timeoutSeconds: 110,
  });
  return JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
}

function assertWrites({ error, secrets: written }, expected) {
  assert.equal(error, undefined);
  assert.deepEqual(written, { ...expected, "pull-secret": encoded({ text: "given" }) });
}

function assertStops({ error, secrets: written }, message) {
  assert.match(error, message);
  assert.deepEqual(written, {});
}

const rsaKey = () =>
  generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });

describe("a cluster's generated keys", function () {
  this.timeout(240_000);
  let first, later, previews;

  before(async () => {
    const live = (name, without = "") => [cluster(), ...secrets(name, keys("live"), without)];
    const givenKey = { ...keys("live"), "ssh-key": encoded({ "id_rsa.pub": "given" }) };
    first = await run({
      fresh: {},
      recovered: { objects: live("recovered") },
      killed: { objects: secrets("killed", keys("live")) },
      renamed: { objects: live("renamed"), sshSecret: "another-name" },
      switched: { objects: [cluster(), ...secrets("switched", givenKey)] },
      released: { objects: [cluster(), ...copies("drawn")] },
      etcd: { objects: [...live("etcd", "etcd-encryption-key"), ...copies("live")] },
      ssh: { objects: [...live("ssh", "ssh-key"), ...copies("live")] },
      signing: { objects: [...live("signing", "signing-key"), ...copies("live")] },
      unvouched: { objects: live("unvouched", "etcd-encryption-key") },
      supplied: { objects: [...live("supplied", "signing-key"), ...copies(rsaKey())], signingKey: rsaKey() },
      unencrypted: { objects: [cluster({})], adopt: true },
      blind: { objects: live("blind"), forbidden: ["clusters"] },
      rotated: {
        objects: [
          cluster({ ...SPEC, secretEncryption: { aescbc: { activeKey: { name: "second" } } } }),
          object("Secret", "clusters", "second", "second", { data: encoded({ key: "second" }) }),
          ...secrets("rotated", keys("live")),
        ],
      },
    });
    const { state } = first.recovered;
    [later, previews] = await Promise.all([
      run({
        restored: { state, objects: [cluster(), ...copies("live")] },
        nocopy: { state, objects: [cluster()], forbidden: ["clusters-web"] },
        stale: { state, objects: [cluster(), ...copies("newer")] },
        edited: { state, objects: [cluster(), ...secrets("edited", keys("newer"))] },
        again: { state: first.etcd.state, objects: live("again", "etcd-encryption-key") },
      }),
      run({ blind: { state, objects: live("blind"), forbidden: ["clusters"] } }, true),
    ]);
  });

  it("are drawn for a new cluster", () => assertWrites(first.fresh, keys("drawn")));

  it("are the live ones after lost state, a killed run and a new name of the Secret", () => {
    for (const name of ["recovered", "killed", "renamed"]) assertWrites(first[name], keys("live"));
  });

  it("follow a change by hand, in the state too", () => {
    assertWrites(later.edited, keys("newer"));
    assert.deepEqual(JSON.parse(later.edited.state["etcd-key-memory"].VALUE), encoded({ key: "newer" }));
  });

  it("take the place of a given SSH key", () =>
    assertWrites(first.switched, { ...keys("live"), "ssh-key": keys("drawn")["ssh-key"] }));

  it("come back from the state when their Secrets are gone, though this stack did not draw them", () => {
    assertWrites(later.restored, keys("live"));
    assertWrites(later.nocopy, keys("live"));
  });

  it("come back from a state that remembers nothing, if the control plane has what was drawn", () => {
    assertWrites(first.released, keys("drawn"));
    assert.deepEqual(first.released.state, first.fresh.state);
  });

  it("stop the cluster, and say how to restore the copy, when the state has another key", () => {
    assertStops(first.etcd, /etcd key is gone from the Secret clusters\/web-etcd-encryption-key/);
    assert.match(
      first.etcd.error,
      /kubectl -n clusters-web get secret web-etcd-encryption-key -o 'jsonpath={\.data\.key}'/,
    );
    assertStops(first.signing, /get secret sa-signing-key -o 'jsonpath={\.data\.service-account\\\.key}'/);
    assert.match(first.signing.error, /annotate secret web-signing-key pulumi-hypershift\/resource=web-signing-key/);
    assertStops(first.ssh, /only the public half, in the Secret clusters-web\/ssh-key.*sshKeyFile/);
    for (const result of [first.unvouched, later.stale, later.again]) assertStops(result, /is gone from the Secret/);
  });

  it("refuse another supplied signing key, though the Secret is gone", () =>
    assertStops(first.supplied, /signingKey: cannot change/));

  it("are not added to a cluster that is being adopted", () =>
    assertStops(first.unencrypted, /objectNames\.etcdKey: there is no Secret web-etcd-encryption-key to adopt/));

  it("are taken from the state by a preview that may not read Secrets, and never by an `up`", () => {
    assertWrites(previews.blind, keys("live"));
    assertStops(first.blind, /could not check its etcd key: this identity may not read it/);
  });

  it("have the same dependencies wherever they come from", () => {
    const { graph } = first.fresh;
    assert.deepEqual(graph["etcd-encryption-key"][0], ["clusters", "etcd-key", "etcd-key-memory"]);
    for (const result of [first.recovered, first.switched, first.released, later.restored, previews.blind])
      assert.deepEqual(result.graph, graph);
  });

  it("are remembered only as secrets", () => {
    assert.equal(first.recovered.plainInputs, '{"environment":"hidden"}'.repeat(3));
    assert.deepEqual(first.recovered.secretOutputs["etcd-key-memory"], ["environment"]);
  });

  it("hide what `kubectl apply` copies into the metadata, as do all objects that hold a secret, and no others", () => {
    const hidden = ["etcd-encryption-key", "marked", "late", "filled", "plain", "computed"].filter((role) =>
      first.fresh.secretOutputs[role].includes("metadata"),
    );
    assert.deepEqual(hidden, ["etcd-encryption-key", "marked", "late", "filled"]);
  });

  it("keep the old etcd key in its Secret after a rotation to a second Secret", () => {
    assertWrites(first.rotated, keys("live"));
  });
});
