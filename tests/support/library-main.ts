import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { shortenStackTraces } from "../../components/run/stack-traces";
import { kubeconfigText } from "../../sandbox/cluster/control-plane";
import { PLACEHOLDERS, mapSecrets } from "../../stacks/offline";
import { folderWith } from "./files";

// Previews a user's own program under Pulumi's mocks, with the real checks against a small API server. Standard input
// has the program's text and the server's objects. The mocks allow one run per process.

const { program, objects, remembered, stackId = "stack-000000000001" } = JSON.parse(readFileSync(0, "utf8"));
const result = { resources: {}, options: {}, errors: [], warnings: [] };

function answer({ url }, response) {
  if (url === "/version") return response.writeHead(200, { connection: "close" }).end('{"gitVersion":"v1.33.0"}');
  if (url.startsWith("/apis/subresources.kubevirt.io/"))
    return response.writeHead(404, { connection: "close" }).end("{}");
  const [, namespace, plural, name] =
    /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+)(?=\/))?\/?([^/?]*)\/?([^?]*)/.exec(url);
  const items = objects.filter(
    ({ kind, metadata }) =>
      [`${kind}s`, `${kind}es`].some((form) => form.toLowerCase() === plural) &&
      (!namespace || metadata.namespace === namespace),
  );
  const body = name ? items.find(({ metadata }) => metadata.name === name) : { items, metadata: {} };
  response.writeHead(body ? 200 : 404, { connection: "close" }).end(JSON.stringify(body ?? {}));
}

const nameOf = (urn) => urn.split("::").at(-1);

const register = MockMonitor.prototype.registerResource;
MockMonitor.prototype.registerResource = function (request, done) {
  if (request.getType().startsWith("kubernetes:"))
    result.resources[request.getName()] = mapSecrets(request.getObject().toJavaScript(), (secret) => secret);
  if (request.getCustom())
    result.options[request.getName()] = {
      dependsOn: request.getDependenciesList().map(nameOf),
      deletedWith: nameOf(request.getDeletedwith()) || undefined,
      retainOnDelete: request.getRetainondelete() || undefined,
      protect: request.getProtect() || undefined,
    };
  return register.call(this, request, done);
};

function newResource({ type, name, inputs }) {
  const first = name.endsWith("-stack-id") ? stackId : name === "management-identity" && remembered;
  const memory = first && { environment: { VALUE: first } };
  return { id: "id", state: { ...inputs, ...PLACEHOLDERS[type], ...memory } };
}

async function main() {
  shortenStackTraces();
  const server = createServer(answer).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  process.env.KUBECONFIG = join(folderWith(), "kubeconfig");
  writeFileSync(process.env.KUBECONFIG, kubeconfigText(`http://127.0.0.1:${server.address().port}`, "", "token"));
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "project", "stack", true);
  process.on("unhandledRejection", ({ message }) => {
    // As under the engine, this fails the run and leaves the resources that waited unregistered.
    process.exitCode = 1;
    result.errors.push(message);
  });
  // With no engine, the SDK prints its warnings.
  console.warn = (line) => result.warnings.push(line.replace(/^warning: \[runtime\] /, ""));
  // The program still reports at the first `beforeExit`.
  process.once("beforeExit", () =>
    setImmediate(() => process.once("beforeExit", () => console.log(JSON.stringify(result)))),
  );
  await new Function("hs", "pulumi", `return (${program})(hs, pulumi)`)(require("../../library"), pulumi);
}

void main();
