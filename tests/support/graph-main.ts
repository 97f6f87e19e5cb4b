import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { OfflineManagement } from "../../components/management/offline";
import { mirrorOf } from "../../components/mirror/mirror";
import { OfflineScope } from "../../components/run/scope";
import { shortenStackTraces } from "../../components/run/stack-traces";
import { nodeCommand } from "../../sandbox/layout";
import { readStackFile } from "../../stacks/config/stack-file";
import { declareFleet } from "../../stacks/declare-fleet";
import { PLACEHOLDERS } from "../../stacks/offline";

// Prints the resources that a stack file declares under Pulumi's mocks, with their options. The mocks allow one run per process.

const nameOf = (urn) => urn.split("::").slice(2).join("::").split("$").at(-1);
const resources = [];
const flags = process.argv.slice(3);

/** What the resources give whose result the program reads. */
const RESULTS = {
  "libvirt-stack-id": { environment: { VALUE: "stack-000000000001" } },
  "external-dns-zone": { nameServers: [] },
  "lab-install": { stdout: JSON.stringify({ kubeconfig: "clusters: []" }) },
};

const register = MockMonitor.prototype.registerResource;
MockMonitor.prototype.registerResource = function (request, done) {
  const urn = this.newUrn(request.getParent(), request.getType(), request.getName());
  resources.push({
    urn,
    id: nameOf(urn),
    dependsOn: request.getDependenciesList().map(nameOf),
    deletedWith: request.getDeletedwith() && nameOf(request.getDeletedwith()),
    inputs: flags.includes("--inputs") ? request.getObject().toJavaScript() : undefined,
    deleteTimeout: request.getCustomtimeouts()?.getDelete(),
  });
  return register.call(this, request, done);
};

/** Also installs the operator, whose manifests come from a check. */
class WithOperator extends OfflineManagement {
  check(_key, subject, run) {
    return subject === "the operator's manifests"
      ? run({ error: (key, message) => console.error(key, message) })
      : super.check();
  }
}

/** The dotted names of a stack's outputs, down to the first value that only a run can give. */
function outputNames(outputs, parent = "") {
  return Object.entries(outputs).flatMap(([name, value]) =>
    value?.constructor === Object ? outputNames(value, `${parent}${name}.`) : parent + name,
  );
}

async function main([file, flag, shown]) {
  shortenStackTraces();
  const { project, stack, platform, config } = readStackFile(file);
  config.management.operator.command = nodeCommand("programs/hypershift.ts");
  const newResource = ({ type, name, inputs }) => ({
    id: "id",
    state: { ...inputs, ...PLACEHOLDERS[type], ...RESULTS[name] },
  });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, project, stack);
  const outputs = declareFleet(
    { platform, config },
    {
      offline: flag !== "--operator",
      management: ({ owner }) => new WithOperator(owner, mirrorOf(config.mirror)),
      scope: (owner) => new OfflineScope(owner),
    },
  );
  process.once("beforeExit", () =>
    console.log(JSON.stringify(shown === "--outputs" ? outputNames(outputs) : resources)),
  );
}

void main(process.argv.slice(2));
