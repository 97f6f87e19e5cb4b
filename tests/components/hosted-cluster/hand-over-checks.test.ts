import assert from "node:assert/strict";
import { checkHandOver } from "../../../components/hosted-cluster/hand-over-checks";
import { sha256 } from "../../../components/input/digest";
import { Snapshot } from "../../../components/kubernetes/snapshot";
import { readStackFile } from "../../../stacks/config/stack-file";
import { selfSigned } from "../../support/certificate";
import { stackFile } from "../../support/stacks";

/** What the checks report for a cluster with these settings, each as `<severity> <key>`. */
async function reported(web, { existing, others = [], spec = {} } = {}) {
  const settings = { ...readStackFile(stackFile()).config.clusters.web, ...web };
  const [found, running] = [[], []];
  const report = Object.fromEntries(
    ["error", "warn", "note"].map((severity) => [severity, (key) => found.push(`${severity} ${key}`)]),
  );
  const live = new Snapshot({ list: async ({ kind }) => (kind === "HostedCluster" ? others : []) });
  const management = {
    check: (_, __, run) => running.push(run(report)),
    inspect: (_, __, run) => running.push(run(live, report)),
  };
  checkHandOver({ management, key: "web", settings, spec }, "web", Promise.resolve(existing));
  await Promise.all(running);
  return found;
}

describe("the checks of whether a team could use a cluster", () => {
  it("refuse a bad certificate that a running cluster is given, and not the one that it has", async () => {
    const { cert: certificate, key: privateKey } = selfSigned("DNS:other.example.com");
    const running = (digest) => ({
      existing: { metadata: { annotations: { "pulumi-hypershift/ingress-certificate-sha256": digest } } },
    });
    const web = { ingress: { certificate, privateKey } };
    assert.deepEqual(await reported(web, running("old")), [
      "note web.ingress.certificate",
      "error web.ingress.certificate",
    ]);
    assert.deepEqual(await reported(web, running(sha256(certificate))), ["note web.ingress.certificate"]);
    const api = { apiCertificates: { a: { certificate, privateKey: selfSigned().key } } };
    assert.deepEqual(await reported(api, running("")), ["note web.apiCertificates.a", "error web.apiCertificates.a"]);
  });

  it("refuse the ingress address of another stack's cluster", async () => {
    const holder = (name) => ({
      others: [
        {
          metadata: { name, namespace: "clusters", annotations: { "pulumi-hypershift/ingress-address": "192.0.2.7" } },
        },
      ],
    });
    const web = { ingress: { address: "192.0.2.7" } };
    assert.deepEqual(
      [await reported(web, holder("shop")), await reported(web, holder("web"))],
      [["error web.ingress.address"], []],
    );
  });

  it("warn of an identity provider with no administrator, and of a network plugin that nothing installs", async () => {
    const spec = { configuration: { oauth: { identityProviders: [{}] } } };
    assert.deepEqual(await reported({}, { spec }), ["warn web.access.clusterAdmins"]);
    assert.deepEqual(await reported({ access: { clusterAdmins: { users: ["a"] } } }, { spec }), []);
    assert.deepEqual(await reported({ networking: { networkType: "Calico" } }), ["warn web.networking.networkType"]);
  });
});
