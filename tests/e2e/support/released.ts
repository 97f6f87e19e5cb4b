import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { claimRef } from "../../../components/hosted-cluster/claim-problems";
import { KubeApi } from "../../../components/kubernetes/api";
import { apiPath, refOf, SECRET, secretText } from "../../../components/kubernetes/objects";
import { clusterIdentity } from "../../../components/management/steps";
import { unlessMissing } from "../../../components/run/http";
import { schemalessCrd } from "../../../sandbox/cluster/crds";
import { eventually } from "../../../sandbox/processes";
import { azureOf } from "./azure";

// Makes again, in a new sandbox, what a released version made and recorded in its state.

/** The stack as that release left it. Its state is told only the ids that this sandbox gives. */
export async function restore(site, folder, example) {
  const stack = await site.example(example, undefined, folder);
  let text = readFileSync(join(folder, "state.json"), "utf8");
  const stored = JSON.parse(text).deployment.resources;
  const memory = stored.find(({ urn }) => urn.endsWith("::management-identity"));
  if (memory) text = text.replaceAll(memory.inputs.environment.VALUE, await clusterIdentity(site.api));
  for (const { type, id, inputs } of stored.filter(({ type }) => type in OPENSTACK_PATHS)) {
    const made = await callOpenStack(site, "POST", OPENSTACK_PATHS[type](inputs), inputs);
    text = text.replaceAll(id.split("/").at(-1), made.id);
  }
  await importState(stack, text);
  await stack.pulumi(["stack", "export", "--show-secrets", "--file", "revealed.json"]);
  const revealed = (_, value) => (value?.plaintext === undefined ? value : JSON.parse(value.plaintext));
  const { resources } = JSON.parse(readFileSync(join(stack.folder, "revealed.json"), "utf8"), revealed).deployment;
  await restoreInstances(stack, resources);
  await restoreObjects(site.api, managementObjects(resources));
  await rerun(stack, claimSteps(resources));
  const guest = guestObjects(resources).length > 0 ? await restoreGuest(stack, resources, text) : undefined;
  return { stack, resources, guest };
}

function importState(stack, text) {
  writeFileSync(join(stack.folder, "state.json"), text);
  return stack.pulumi(["stack", "import", "--file", "state.json"]);
}

const isOfGuest = ({ urn }) => urn.includes(":GuestCluster$");

/**
 * Fills the guest that this sandbox starts for the state's one cluster, and gives its API. The recorded kubeconfig
 * names a port of the sandbox that recorded it, where anything may listen now. So the guest's provider gets the new
 * kubeconfig here, before any command that starts a provider.
 */
async function restoreGuest(stack, resources, text) {
  const { name, namespace } = resources.find(({ type }) => /^kubernetes:.*:HostedCluster$/.test(type)).inputs.metadata;
  const published = { ...SECRET, namespace, name: `${name}-admin-kubeconfig` };
  const kubeconfig = await eventually(published.name, 60, async () =>
    secretText(await stack.site.api.get(published), "kubeconfig"),
  );
  const state = JSON.parse(text);
  const providers = state.deployment.resources.filter((one) => isOfGuest(one) && one.inputs?.kubeconfig);
  assert.equal(providers.length, 1, "only a state with one guest can be restored");
  for (const { kubeconfig: secret } of [providers[0].inputs, providers[0].outputs]) {
    delete secret.ciphertext;
    secret.plaintext = JSON.stringify(kubeconfig);
  }
  await importState(stack, JSON.stringify(state));

  const api = await KubeApi.connect({ kubeconfig });
  const objects = guestObjects(resources);
  // An operator made some of these namespaces, so the state does not have them all.
  for (const name of new Set(objects.flatMap((one) => manifestOf(one).metadata.namespace ?? [])))
    await apply(api, { apiVersion: "v1", kind: "Namespace", metadata: { name } }, "test");
  await restoreObjects(api, objects);
  return api;
}

const OPENSTACK_PATHS = {
  "openstack:images/image:Image": () => "/image/v2/images",
  "openstack:networking/floatingIp:FloatingIp": () => "/network/v2.0/floatingips",
  "openstack:dns/recordSet:RecordSet": ({ zoneId }) => `/dns/v2/zones/${zoneId}/recordsets`,
};

async function callOpenStack({ layout }, method, path, body) {
  const { auth } = parse(readFileSync(layout.cloudsFile, "utf8")).clouds.sandbox;
  const user = { name: auth.username, password: auth.password, domain: { name: auth.user_domain_name } };
  const session = await fetch(`${auth.auth_url}/auth/tokens`, {
    method: "POST",
    body: JSON.stringify({ auth: { identity: { methods: ["password"], password: { user } } } }),
  });
  const headers = { "x-auth-token": session.headers.get("x-subject-token") };
  const response = await fetch(new URL(path, auth.auth_url), { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${response.statusText}`);
  return response.json();
}

/** Those of the state's OpenStack resources that the cloud has. */
export async function openStackItems(site, resources) {
  const paths = new Set(resources.flatMap(({ type, inputs }) => OPENSTACK_PATHS[type]?.(inputs) ?? []));
  const lists = [...paths].map(async (path) => (await callOpenStack(site, "GET", path))[path.split("/").at(-1)]);
  return (await Promise.all(lists)).flat().filter((item) => resources.some(({ id }) => id?.endsWith(item.id)));
}

/** The stored steps with these names, in the order in which they ran. */
export function stepsOf(resources, names) {
  return resources.filter(({ inputs }) => inputs?.create && inputs.stdin && names.test(JSON.parse(inputs.stdin).step));
}

export async function rerun({ site, folder }, steps) {
  for (const { inputs } of steps) {
    const [program, ...args] = [...(site.commandPrefix ?? []), "sh", "-c", inputs.create];
    const run = promisify(execFile)(program, args, { cwd: folder, env: site.env, timeout: 60_000 });
    run.child.stdin.end(inputs.stdin);
    await run;
  }
}

/** Makes the PowerVS instances in the order in which the stand-in then gives them the same MACs. */
function restoreInstances(stack, resources) {
  const macOf = ({ urn }) =>
    resources.find((other) => other.urn === urn.replace(/instance$/, "reboot")).inputs.triggers[0];
  const steps = stepsOf(resources, /^powervs-create$/);
  return rerun(
    stack,
    steps.sort((first, second) => macOf(first).localeCompare(macOf(second))),
  );
}

/** The provider puts a kind that it does not know yet in the namespace `default`. Only the server's answer has the true one. */
function manifestOf({ inputs, outputs }) {
  return { ...inputs, metadata: { ...inputs.metadata, namespace: outputs.metadata.namespace } };
}

function apply(api, object, manager) {
  return api.apply(refOf(object), JSON.stringify(object), manager).then(() => true);
}

/** Puts a state's Kubernetes objects on a cluster, so that the checks and the provider compare with them. */
async function restoreObjects(api, objects) {
  for (const { inputs, outputs } of objects) {
    const manifest = manifestOf({ inputs, outputs });
    const { apiVersion, kind, metadata } = manifest;
    if (!(await unlessMissing(api.request(apiPath({ apiVersion, kind })))))
      await apply(api, schemalessCrd({ apiVersion, kind }, { namespaced: Boolean(metadata.namespace) }), "test");
    await eventually(`${kind} ${metadata.name}`, 30, () =>
      apply(api, manifest, outputs.__fieldManager ?? "pulumi-kubernetes"),
    );
  }
}

const objectsIn = (resources) => resources.filter(({ type }) => type.startsWith("kubernetes:"));
const managementObjects = (resources) => objectsIn(resources).filter((one) => !isOfGuest(one));
const claimSteps = (resources) => stepsOf(resources, /^cluster-claim$/);

export function guestObjects(resources) {
  return objectsIn(resources).filter(isOfGuest);
}

/** Those of the state's Kubernetes objects and claims that a cluster has, as `Kind name`. */
export async function liveObjects({ api }, resources) {
  const refs = [
    ...objectsIn(resources).map((one) => refOf(manifestOf(one))),
    ...claimSteps(resources).map(({ inputs }) => claimRef(JSON.parse(inputs.stdin).args)),
  ];
  const found = await Promise.all(refs.map((ref) => api.get(ref)));
  return found.filter(Boolean).map(({ kind, metadata }) => `${kind} ${metadata.name}`);
}

const ENTRA_KINDS = {
  "azuread:index/application:Application": "entra:Application",
  "azuread:index/servicePrincipal:ServicePrincipal": "entra:ServicePrincipal",
  "azuread:index/applicationPassword:ApplicationPassword": "entra:Password",
};

/** Puts the state's Azure resources under their old ids. Principals get new ids, which later resources must name. */
export async function restoreAzure(site, resources) {
  const newIds = new Map();
  for (const { type, id, inputs, outputs } of resources.filter(({ type }) => /^azure(-native|ad):/.test(type))) {
    const kind = ENTRA_KINDS[type] ?? type.replace("azure-native:", "");
    const renamed = JSON.parse(JSON.stringify(inputs), (_, value) => newIds.get(value) ?? value);
    const made = await azureOf(site).put(decodeURIComponent(id), kind, renamed);
    for (const key of ["clientId", "principalId"]) if (made.outputs[key]) newIds.set(outputs[key], made.outputs[key]);
  }
}
