import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { nodeKeysOf } from "../../cli/adopt/node-keys";
import { selfSigned } from "../support/certificate";
import { cli, render } from "../support/cli";
import { folderWith } from "../support/files";
import { kubeconfigFor } from "../support/plain-kubeconfig";
import { useServer } from "../support/server";
import { inCluster, stackFile } from "../support/stacks";

const CLUSTER = {
  channel: "stable-4.20",
  audit: { profile: "AllRequestBodies", customRules: [{ group: "bots", profile: "None" }] },
  autoscaling: { maxNodesTotal: 9, maxNodeProvisionTime: "20m", scaleDown: { delayAfterAddSeconds: 0 } },
};
const OIDC = {
  name: "sso",
  issuerURL: "https://sso.example",
  audiences: ["a", "b"],
  usernameClaim: "email",
  usernamePrefix: "none",
  groupsClaim: "groups",
  requiredClaims: { org: "a" },
  cli: { clientID: "a", extraScopes: ["email"] },
  console: { clientID: "b" },
};
const POOL = { ntpServers: ["a.example", "2001:db8::1"], kernelArguments: ["nosmt"], kubelet: { maxPods: 500 } };

describe("adopt, with production settings", function () {
  this.timeout(120_000);
  let objects;

  const server = useServer(({ url }, response) => {
    const [, plural, name] = /namespaces\/clusters\/(\w+)\/?([^?]*)/.exec(url) ?? [];
    const items = objects.filter(({ kind }) => `${kind.toLowerCase()}s` === plural && kind !== "Secret");
    const body = name ? items.find(({ metadata }) => metadata.name === name) : { items, metadata: {} };
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? {}));
  });

  before(async () => {
    const externalOIDC = { ...OIDC, ca: selfSigned().cert, console: { clientID: "b", clientSecret: "hidden-word" } };
    const rendered = await render(stackFile(inCluster({ ...CLUSTER, externalOIDC, nodePools: { general: POOL } })));
    objects = rendered.map(({ metadata: { name, namespace }, ...object }) => ({
      ...object,
      metadata: { name, namespace },
    }));
    // The API server adds this default, and the operator writes empty values back.
    const { spec } = objects.find(({ kind }) => kind === "HostedCluster");
    spec.autoscaling.scaling = "ScaleUpAndScaleDown";
    spec.configuration.authentication.oauthMetadata = { name: "" };
    spec.configuration.authentication.oidcProviders[0].claimMappings.groups.prefix = "";
  });

  it("reads each back as its key, with no overrides for it", async () => {
    const kubeconfig = join(folderWith({ kubeconfig: kubeconfigFor(server.url) }), "kubeconfig");
    const { exitCode, stdout, stderr } = await cli(["adopt", "clusters/web", "--kubeconfig", kubeconfig]);
    assert.equal(exitCode, 0, stderr);
    const { web } = parse(stdout).config["hypershift:clusters"];
    for (const [key, value] of Object.entries({ ...CLUSTER, externalOIDC: OIDC })) assert.deepEqual(web[key], value);
    for (const [key, value] of Object.entries(POOL)) assert.deepEqual(web.nodePools.general[key], value);
    assert.deepEqual([web.objectNames.oidcCA, web.objectNames.oidcClientSecret], ["web-oidc-ca", "web-oidc-console"]);
    assert.ok(web.suppliedObjects.includes("oidcCA") && web.suppliedObjects.includes("oidcClientSecret"));
    const { channel, autoscaling, configuration } = web.overrides ?? {};
    assert.deepEqual(
      [channel, autoscaling, configuration, web.nodePools.general.overrides?.config].filter(Boolean),
      [],
    );
  });

  it("leaves a ConfigMap alone that no key would give", async () => {
    const pools = objects.filter(({ kind }) => kind === "NodePool");
    for (const edit of [(text) => `${text}# by hand\n`, () => "a: [", () => undefined]) {
      const get = async ({ name }) => ({
        data: { config: edit(objects.find(({ metadata }) => metadata.name === name).data.config) },
      });
      assert.deepEqual([...(await nodeKeysOf({ get }, pools))], [["web-general", {}]]);
    }
  });
});
