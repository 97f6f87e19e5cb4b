import assert from "node:assert/strict";
import { keptPassword } from "../../../platforms/azure/external-dns-credentials";
import { Snapshot } from "../../../components/kubernetes/snapshot";
import { withAdditions } from "../../../components/operator/additions";
import { resolveInputs } from "../../../components/run/values";

const marks = (stackId, more = {}) => ({
  namespace: "hypershift",
  labels: { "pulumi-hypershift/stack": "project.stack" },
  annotations: { "pulumi-hypershift/stack-id": stackId, ...more },
});

const POD = { template: { spec: { volumes: [{ secret: { secretName: "external-dns-credentials" } }] } } };
const deployment = { kind: "Deployment", metadata: { name: "external-dns", ...marks("this") }, spec: POD };

/** The password and the Secret's annotations, when the state has the password `issued` and the cluster has `secret`. */
async function run(secret, id = "first") {
  const objects = [deployment, ...(secret ? [secret] : [])];
  const live = new Snapshot({ list: async ({ kind }) => objects.filter((object) => object.kind === kind) });
  const management = {
    owner: "project.stack",
    writer: Promise.resolve({ owner: "project.stack", stackId: "this" }),
    inspect: (_key, _subject, look) => look(live),
  };
  const { password, annotations } = keptPassword(management, "dns", { clientId: "app", id, value: "issued" });
  const addition = { key: "dns", args: [], secret: { name: "external-dns-credentials", credentials: "", annotations } };
  const [written] = withAdditions({ objects: [deployment], deployment }, [addition], {}).objects;
  return { password: await resolveInputs(password), annotations: await resolveInputs(written.metadata.annotations) };
}

function liveSecret(annotations, { stackId = "this", aadClientId = "app", text = undefined } = {}) {
  const credentials = btoa(text ?? JSON.stringify({ aadClientId, aadClientSecret: "live" }));
  const metadata = { name: "external-dns-credentials", ...marks(stackId, annotations) };
  return { kind: "Secret", metadata, data: { credentials } };
}

describe("External DNS's password", () => {
  let written;
  const passwordOver = async (...args) => (await run(...args)).password;

  before(async () => (written = (await run(undefined)).annotations));

  it("is the live one after a change by hand, and after lost state", async () => {
    assert.equal(await passwordOver(liveSecret(written)), "live");
    assert.equal(await passwordOver(liveSecret(written, { stackId: "lost" }), "second"), "live");
  });

  it("is the state's once that is replaced, also over a Secret of release 0.1.0", async () => {
    assert.equal(await passwordOver(liveSecret(written), "second"), "issued");
    assert.equal(await passwordOver(liveSecret({ "pulumi-hypershift/stack-id": undefined }), "second"), "issued");
  });

  it("is the state's where the Secret is gone, damaged, or for another application", async () => {
    for (const secret of [undefined, liveSecret(written, { text: "{" }), liveSecret(written, { aadClientId: "other" })])
      assert.equal(await passwordOver(secret), "issued");
  });
});
