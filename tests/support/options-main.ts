import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { OpenStackApi } from "../../platforms/openstack/api";
import { shortenStackTraces } from "../../components/run/stack-traces";
import { kubeconfigText } from "../../sandbox/cluster/control-plane";
import { PLACEHOLDERS } from "../../stacks/offline";
import { folderWith } from "./files";
import { PROGRAMS } from "./option-programs";

// Previews one of `PROGRAMS` under Pulumi's mocks. Prints the resources in the order of their registration, each with
// its parent and what it depends on, the errors that failed the run, and what the program itself gave.

const result = { resources: [], errors: [] };
const nameOf = (urn) => urn.split("::").at(-1);

const register = MockMonitor.prototype.registerResource;
MockMonitor.prototype.registerResource = function (request, done) {
  result.resources.push({
    name: request.getName(),
    type: request.getType(),
    parent: nameOf(request.getParent()),
    dependsOn: request.getDependenciesList().map(nameOf),
  });
  return register.call(this, request, done);
};

function answer({ url }, response) {
  const isList = /s(\?|$)/.test(url);
  const body = url.endsWith("/kube-system") ? { metadata: { uid: "uid" } } : isList && { items: [], metadata: {} };
  response.writeHead(body ? 200 : 404, { connection: "close" }).end(JSON.stringify(body || {}));
}

function call({ token }) {
  if (token.endsWith("getClientConfig")) return {};
  throw Object.assign(new Error(), { details: "Status=404" });
}

function newResource({ type, inputs }) {
  const read = { nameServers: [], stdout: JSON.stringify({ kubeconfig: "clusters: []" }) };
  return { id: "id", state: { ...read, ...inputs, ...PLACEHOLDERS[type] } };
}

async function main([program]) {
  shortenStackTraces();
  OpenStackApi.signIn = async () => ({ project: "project", list: async () => [] });
  const server = createServer(answer).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  process.env.KUBECONFIG = join(folderWith(), "kubeconfig");
  writeFileSync(process.env.KUBECONFIG, kubeconfigText(`http://127.0.0.1:${server.address().port}`, "", "token"));
  await pulumi.runtime.setMocks({ newResource, call }, "project", "stack", true);
  process.on("unhandledRejection", ({ message }) => {
    process.exitCode = 1;
    result.errors.push(message);
  });
  process.prependListener("exit", () => writeFileSync(process.env.RESULT_FILE, JSON.stringify(result)));
  result.gave = await PROGRAMS[program]();
}

void main(process.argv.slice(2));
