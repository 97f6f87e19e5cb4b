import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { apiPath, refOf } from "../../../components/kubernetes/objects";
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
  writeFileSync(join(stack.folder, "state.json"), text);
  await stack.pulumi(["stack", "import", "--file", "state.json"]);
  await stack.pulumi(["stack", "export", "--show-secrets", "--file", "revealed.json"]);
  const revealed = (_, value) => (value?.plaintext === undefined ? value : JSON.parse(value.plaintext));
  const { resources } = JSON.parse(readFileSync(join(stack.folder, "revealed.json"), "utf8"), revealed).deployment;
  await restoreInstances(stack, resources);
  await restoreObjects(site, resources);
  return { stack, resources };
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

/** Puts the state's Kubernetes objects on the cluster, so that the checks and the provider compare with them. */
async function restoreObjects({ api }, resources) {
  const apply = (object, manager) => api.apply(refOf(object), JSON.stringify(object), manager).then(() => true);
  for (const { inputs, outputs } of objectsIn(resources)) {
    const { apiVersion, kind, metadata } = inputs;
    if (!(await unlessMissing(api.request(apiPath({ apiVersion, kind })))))
      await apply(schemalessCrd({ apiVersion, kind }, { namespaced: Boolean(metadata.namespace) }), "test");
    await eventually(`${kind} ${metadata.name}`, 30, () =>
      apply(inputs, outputs.__fieldManager ?? "pulumi-kubernetes"),
    );
  }
}

function objectsIn(resources) {
  return resources.filter(({ type }) => type.startsWith("kubernetes:"));
}

/** Those of the state's Kubernetes objects that the cluster has, as `Kind name`. */
export async function liveObjects({ api }, resources) {
  const found = await Promise.all(objectsIn(resources).map(({ inputs }) => api.get(refOf(inputs))));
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
