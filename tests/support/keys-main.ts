import { readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { generatedKey, suppliedKey } from "../../platforms/azure/signing-key";
import { createAttachments } from "../../components/hosted-cluster/attachments";
import { clusterKeys } from "../../components/hosted-cluster/generated-keys";
import { KubernetesObject } from "../../components/kubernetes/resource";
import { OfflineManagement } from "../../components/management/offline";
import { HttpError } from "../../components/run/http";
import { Preflight } from "../../components/run/scope";
import { shortenStackTraces } from "../../components/run/stack-traces";
import { mapSecrets } from "../../stacks/offline";

// Declares the Secrets of clusters under Pulumi's mocks, each against its own live objects and its own state. Standard
// input has those by name. Every generator draws the text `drawn`. The mocks allow one run per process.

const { isPreview, cases } = JSON.parse(readFileSync(0, "utf8"));
const results = {};
const caseOf = (name) => name.split("-")[0];
const plain = (value) => mapSecrets(value, (secret) => secret);
const names = (urns) => urns.map((urn) => urn.split("::").at(-1).replace(/^\w+-/, "")).sort();

const DRAWN = {
  "random:index/randomBytes:RandomBytes": { base64: btoa("drawn") },
  "tls:index/privateKey:PrivateKey": { publicKeyOpenssh: "drawn.pub", privateKeyPem: "drawn" },
};

const register = MockMonitor.prototype.registerResource;
MockMonitor.prototype.registerResource = function (request, done) {
  const [name, result] = [request.getName(), results[caseOf(request.getName())]];
  if (!result) return register.call(this, request, done);
  const role = name.replace(/^\w+-/, "");
  const sent = request.getObject().toJavaScript();
  const byProperty = request.getPropertydependenciesMap().toArray();
  result.graph[role] = [
    names(request.getDependenciesList()),
    byProperty.map(([key, [urns]]) => [key, names(urns ?? [])]),
  ];
  result.secretOutputs[role] = request.getAdditionalsecretoutputsList();
  if (sent.kind === "Secret") result.secrets[role] = plain(sent.data);
  if (role.endsWith("-memory")) {
    // As the engine does, an ignored input keeps the value that the state has.
    const kept = request.getIgnorechangesList().includes("environment") && cases[caseOf(name)].state?.[role];
    result.state[role] = kept || plain(sent.environment);
    result.plainInputs += JSON.stringify(mapSecrets(sent, () => "hidden"));
  }
  return register.call(this, request, done);
};

function newResource({ type, name, inputs }) {
  const environment = results[caseOf(name)]?.state[name.replace(/^\w+-/, "")];
  return { id: "id", state: { ...inputs, ...DRAWN[type], ...(environment && { environment }) } };
}

function managementOf(offline, { objects = [], forbidden = [] }) {
  const preflight = new Preflight();
  async function find({ kind, namespace, name }) {
    if (kind === "Secret" && forbidden.includes(namespace)) throw new HttpError(403, "forbidden");
    return objects.find(
      ({ metadata, ...one }) =>
        one.kind === kind && `${metadata.namespace}/${metadata.name}` === `${namespace}/${name}`,
    );
  }
  return Object.assign(Object.create(offline), {
    check: (...args) => preflight.check(...args),
    checked: () => preflight.checked(),
    inspect: (key, subject, run) => preflight.check(key, subject, (report) => run({ find, get: find }, report)),
  });
}

function declare(resourceName, management, { objects = [], adopt, signingKey, sshSecret = "web-ssh-key" }) {
  const result = (results[resourceName] = { graph: {}, secrets: {}, state: {}, secretOutputs: {}, plainInputs: "" });
  const dependsOn = management.checked().then(() => []);
  const parent = new pulumi.ComponentResource("test:index:Cluster", `${resourceName}-parent`, {}, { dependsOn });
  const settings = { namespace: "clusters", clusterName: "web", adopt };
  const network = { management, key: "web", settings, existing: Promise.resolve(objects.length > 0) };
  const key = signingKey
    ? suppliedKey(signingKey, network)
    : generatedKey(`${resourceName}-signer`, network, { parent });
  const secret = (role, suffix, more = {}) => ({ kind: "Secret", role, suffix, name: `web-${suffix}`, ...more });
  const attachments = [
    secret("pullSecret", "pull-secret", { data: { text: "given" } }),
    secret("etcdKey", "etcd-encryption-key", { irreplaceable: true }),
    secret("sshKey", "ssh-key", { name: sshSecret }),
    secret("signingKey", "signing-key", { irreplaceable: true, data: { key } }),
  ];
  const owner = { management, parent, resourceName, key: "web", settings };
  const keys = clusterKeys(owner, "web", attachments);
  createAttachments(owner, attachments, keys);
  const object = (role, spec, opts = {}) =>
    new KubernetesObject(
      `${resourceName}-${role}`,
      { apiVersion: "a/v1", kind: "A", metadata: { name: role }, spec },
      opts,
    );
  object("plain", { list: [{ url: "http://proxy" }] });
  object("marked", { list: [{ url: pulumi.secret("http://user:password@proxy") }] });
  object("computed", { address: pulumi.output(Promise.resolve("203.0.113.10")) });
  object("late", { url: pulumi.output("proxy").apply((host) => pulumi.secret(`http://user:password@${host}`)) });
  object("filled", {}, { additionalSecretOutputs: ["spec"] });
  void keys.waitResult.then(({ error }) => (result.error = error?.message));
}

async function main() {
  shortenStackTraces();
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "project", "stack", isPreview);
  process.on("unhandledRejection", () => undefined);
  process.once("beforeExit", () => console.log(JSON.stringify(results)));
  const offline = new OfflineManagement();
  for (const [name, given] of Object.entries(cases)) declare(name, managementOf(offline, given), given);
}

void main();
