import { readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { Snapshot } from "../../components/kubernetes/snapshot";
import { OfflineManagement } from "../../components/management/offline";
import { hasStatus, HttpError } from "../../components/run/http";
import { OfflineScope } from "../../components/run/scope";
import { afterDeclarations } from "../../components/run/values";
import { shortenStackTraces } from "../../components/run/stack-traces";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { declareFleet } from "../../stacks/declare-fleet";
import { PLACEHOLDERS } from "../../stacks/offline";

// Declares a stack file under Pulumi's mocks, with its checks run against the Kubernetes objects and the Azure
// resources on standard input. Prints the resources and what the checks said. No finding stops the run.
// `forbidden` lists the kinds, of either system, that may not be read. `stale` lists the kinds in Azure that the
// run does not create though they are missing. `remembered` has the values of the state's memories, by name.

const {
  objects = [],
  azure = [],
  forbidden = [],
  stale = [],
  remembered = {},
  stackId,
} = JSON.parse(readFileSync(0, "utf8"));
const result = { resources: {}, error: [], warn: [], note: [] };
const nameOf = (urn) => urn.split("::").at(-1);

const register = MockMonitor.prototype.registerResource;
MockMonitor.prototype.registerResource = function (request, done) {
  if (request.getCustom()) {
    result.resources[request.getName()] = {
      type: request.getType(),
      inputs: request.getObject().toJavaScript(),
      dependsOn: request.getDependenciesList().map(nameOf),
      deletedWith: nameOf(request.getDeletedwith()) || undefined,
      import: request.getImportid() || undefined,
      ignoreChanges: request.getIgnorechangesList(),
    };
  }
  return register.call(this, request, done);
};

const DISCOVERY = { resources: [{ kind: "HostedCluster" }, { kind: "NodePool" }] };

async function list({ kind }) {
  if (forbidden.includes(kind)) throw new HttpError(403, `${kind} is forbidden`);
  return objects.filter((object) => object.kind === kind);
}
const get = async (ref) => (await list(ref)).find(({ metadata }) => metadata.name === ref.name);
const live = new Snapshot({ list, get, request: async () => DISCOVERY });
const report = Object.fromEntries(
  ["error", "warn", "note"].map((level) => [level, (key, message) => result[level].push(`${key}: ${message}`)]),
);

class Seeing extends OfflineManagement {
  running = [];
  stackId = stackId;
  writer = Promise.resolve({ owner: this.owner, stackId, recoverFrom: [] });

  check(key, subject, run) {
    if (subject === "the operator's manifests") return super.check();
    const finding = afterDeclarations()
      .then(() => run(report))
      .catch(
        (error) =>
          void report[hasStatus(error, 403) ? "note" : "error"](key, `could not check ${subject}: ${error.message}`),
      );
    this.running.push(finding);
    return finding;
  }

  async checked() {
    await afterDeclarations();
    await Promise.all(this.running);
  }

  inspect(key, subject, run) {
    return this.check(key, subject, () => run(live, report));
  }
}

const lookedUp = new Set();

/** Each Azure resource is given as `{ kind, ...what the lookup gives }`, and is found by its `inputs` or its id. */
function call({ token, inputs }) {
  if (token.endsWith("getClientConfig")) return {};
  if (forbidden.some((kind) => token.endsWith(`:get${kind}`)))
    throw Object.assign(new Error(), { details: 'Status=403 Code="AuthorizationFailed"' });
  const hasNames = (id) => Object.values(inputs).every((name) => id.toLowerCase().includes(name.toLowerCase()));
  const hasInputs = (given) => Object.entries(inputs).every(([key, name]) => given[key] === name);
  const isKind = (kind) => token.endsWith(`:get${kind}`);
  // The checks ask once, so a second lookup is that of a resource which the run has registered since.
  const lookup = JSON.stringify([token, inputs]);
  if (lookedUp.has(lookup) && !stale.some(isKind)) return { id: "id" };
  lookedUp.add(lookup);
  const found = azure.find((one) => isKind(one.kind) && (one.inputs ? hasInputs(one.inputs) : hasNames(one.id)));
  if (!found) throw Object.assign(new Error(), { details: "Status=404" });
  return found;
}

async function main([file]) {
  shortenStackTraces();
  const { project, stack, platform, config } = readStackFile(file);
  const newResource = ({ type, name, inputs }) => ({
    id: "id",
    state: {
      ...inputs,
      ...PLACEHOLDERS[type],
      clientId: `client of ${name}`,
      principalId: `principal of ${name}`,
      ...(name in remembered && { environment: { VALUE: remembered[name] } }),
    },
  });
  await pulumi.runtime.setMocks({ newResource, call }, project, stack);
  process.on("unhandledRejection", ({ message }) => {
    // As under the engine, this fails the run and leaves the resources that waited unregistered.
    process.exitCode = 1;
    if (!result.error.includes(message)) result.error.push(message);
    result.failed = true;
  });
  const concerns = stackConcerns(platform, config);
  declareFleet(
    { platform, config },
    {
      offline: false,
      concerns,
      management: ({ owner }) => new Seeing(owner),
      scope: () => new OfflineScope(),
    },
  );
  process.once("beforeExit", () => console.log(JSON.stringify(result)));
}

void main(process.argv.slice(2));
