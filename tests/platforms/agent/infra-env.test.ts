import assert from "node:assert/strict";
import { secret } from "@pulumi/pulumi";
import { awaitsNewImage, ignoredRemovals } from "../../../platforms/agent/infra-env-changes";
import { infraEnvConcerns } from "../../../platforms/agent/infra-env-concerns";
import { assessInfraEnv, infraEnvManifest, infraEnvSchema } from "../../../platforms/agent/infra-env-manifest";
import { nmStateManifests } from "../../../platforms/agent/infra-env-manifest";
import { resolveInputs } from "../../../components/run/values";
import { creationError, recordOf, updateError } from "../../../sandbox/agent/infra-env-records";
import { SSH_KEY } from "../../support/stacks";

const settingsOf = (given) => infraEnvSchema.parse({ arch: "amd64", ...given });
const specOf = (given) => infraEnvManifest("web", { namespace: "agents" }, settingsOf(given), (value) => value).spec;
const failing = (message) => ({
  status: { conditions: [{ type: "ImageCreated", status: "False", reason: "ImageCreationError", message }] },
});

describe("an InfraEnv's SSH keys", () => {
  const [type, key] = SSH_KEY.split(" ");
  const files = {
    "one key": `${SSH_KEY}\n`,
    "two keys and a comment, saved on Windows": `# ours\r\n${SSH_KEY}\r\n\r\n${type} ${key}\r\n`,
    "tabs and wide gaps": `${type}\t${key}\tme\n${type}  ${key}\n`,
  };
  for (const [name, sshKey] of Object.entries(files))
    it(`are accepted by the service from ${name}`, () =>
      assert.equal(creationError({ spec: specOf({ sshKey }) }), undefined));

  it("are tidied also when they are an output", async () =>
    assert.equal(await resolveInputs(specOf({ sshKey: secret(`${SSH_KEY}\n`) }).sshAuthorizedKey), SSH_KEY));

  it("keep the image of an InfraEnv that has them with a last line end, so nothing reboots or waits", () => {
    const sshKey = `${SSH_KEY}  of mine`;
    const spec = specOf({ sshKey });
    const before = { metadata: {}, spec: { ...spec, sshAuthorizedKey: `${sshKey}\n` } };
    assert.equal(creationError(before), "SSH key is not valid");
    assert.equal(updateError(before), undefined);
    assert.deepEqual(recordOf(spec, recordOf(before.spec)), recordOf(before.spec));
    assert.equal(awaitsNewImage(before, { metadata: {}, spec }), false);
  });
});

describe("an InfraEnv's concerns", () => {
  const mac = "52:54:00:00:00:01";
  const config = { interfaces: ["a", "b"].map((name) => ({ name, type: "ethernet" })) };
  const cases = [
    [{ sshKey: `${SSH_KEY}\nsk-ssh-ed25519@openssh.com AAAAGnNr me` }, "sshKey"],
    [{ sshKey: "ssh-ed25519-cert-v01@openssh.com AAAAIHNz" }, "sshKey"],
    [{ sshKey: "sk-ssh-ed25519@openssh.com AAAAGnNr", overrides: { sshAuthorizedKey: SSH_KEY } }],
    [{ proxy: { httpsProxy: "https://proxy.example:3128" } }, "proxy.httpsProxy"],
    [{ proxy: { httpProxy: "https://proxy.example:3128" } }, "proxy.httpProxy"],
    [{ proxy: { httpProxy: "https://proxy.example" }, overrides: { proxy: null } }],
    [{ overrides: { proxy: { httpsProxy: "https://proxy.example" } } }, "overrides.proxy.httpsProxy"],
    [{ proxy: { httpsProxy: "http://me:word@proxy.example:3128" } }],
    ...["a.example, b.example", "a.example,a.example", "a.example,", "a.example:443", "10.0.0.0/33"].map((noProxy) => [
      { proxy: { noProxy } },
      "proxy.noProxy",
    ]),
    ...["*", "*.example, b", ".example,10.0.0.0/8,fd00::1,under_score"].map((noProxy) => [{ proxy: { noProxy } }]),
    [{ additionalNTPSources: [`${"n".repeat(60)}.example`] }, "additionalNTPSources"],
    [
      { staticHosts: { w0: { mac, nmState: { config, interfaces: { a: mac, b: mac } } } } },
      "staticHosts.w0.nmState.interfaces.b",
    ],
  ];
  for (const [given, key] of cases) {
    it(`agree with the service on ${JSON.stringify(given).slice(0, 100)}`, () => {
      const found = infraEnvConcerns(settingsOf(given)).map((concern) => [concern.key, concern.refusedIfNew]);
      const networks = nmStateManifests("web", "agents", settingsOf(given)).map(({ spec }) => spec);
      assert.deepEqual(found, key ? [[key, true]] : []);
      assert.equal(Boolean(creationError({ spec: specOf(given), networks })), Boolean(key));
    });
  }

  it("include text after the last certificate", () => {
    const additionalTrustBundle = "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n# the end\n";
    assert.equal(creationError({ spec: { ...specOf({}), additionalTrustBundle } }), "invalid block");
    assert.equal(infraEnvConcerns({ additionalTrustBundle })[0].key, "additionalTrustBundle");
  });
});

describe("a change of an InfraEnv", () => {
  const proxy = { httpProxy: "http://proxy.example", httpsProxy: "http://proxy.example", noProxy: "a.example" };
  const full = { sshKey: SSH_KEY, proxy, additionalNTPSources: ["ntp.example"], kernelArguments: ["quiet"] };
  const before = { metadata: {}, spec: specOf(full), status: { isoDownloadURL: "old" } };
  const edits = [
    [{ sshKey: undefined }, ["sshKey"]],
    [{ proxy: undefined }, ["proxy.httpProxy", "proxy.httpsProxy", "proxy.noProxy"]],
    [{ proxy: { ...proxy, noProxy: undefined } }, ["proxy.noProxy"]],
    [{ additionalNTPSources: [] }, ["additionalNTPSources"]],
    [{ proxy: { ...proxy, noProxy: "*" } }, []],
    [{ kernelArguments: undefined }, []],
  ];
  for (const [edit, ignored] of edits) {
    it(`of ${Object.keys(edit)} ${ignored.length ? `warns of ${ignored}` : "waits for the new image"}`, () => {
      const spec = specOf({ ...full, ...edit });
      const keys = ignoredRemovals(before.spec, spec).map(({ key }) => key);
      const isNew = JSON.stringify(recordOf(spec, recordOf(before.spec))) !== JSON.stringify(recordOf(before.spec));
      assert.deepEqual([keys, isNew], [ignored, ignored.length === 0]);
      assert.equal(awaitsNewImage(before, { ...before, spec }), isNew);
      assert.equal(awaitsNewImage(before, { ...before, spec, status: { isoDownloadURL: "new" } }), false);
    });
  }
});

describe("the wait for an InfraEnv", () => {
  it("outlasts a service that does not know its OS image yet", () => {
    const requests = [{ osImageVersion: "4.21" }, {}].map((given) => ({ spec: specOf(given), images: [] }));
    for (const message of [...requests.map(creationError), updateError(requests[0])])
      assert.equal(assessInfraEnv(failing(message)).state, "waiting", message);
  });

  it("shows no password of a proxy that the service quotes", () => {
    const spec = specOf({ proxy: { httpsProxy: "https://me:hidden-word@proxy.example" } });
    const { state, message } = assessInfraEnv(failing(creationError({ spec })));
    assert.equal(state, "failing");
    assert.match(message, /'https:\/\/\[secret\]@proxy\.example'/);
  });
});
