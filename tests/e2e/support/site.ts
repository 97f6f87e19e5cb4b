import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { KubeApi } from "../../../components/kubernetes/api";
import { CHECKOUT, Layout, SANDBOXES } from "../../../sandbox/layout";
import { processEnvironment, startSandbox, stopSandbox } from "../../../sandbox/sandbox";
import { CONTROLS } from "../../../sandbox/simulator/world";
import { getTools } from "../../../sandbox/tools/tools";
import { hasReference, reference } from "../../support/reference";
import { Stack } from "./stack";

const TOOLS_MS = 40 * 60 * 1000;

/** A sandbox, as an administrator sees it. It has upstream's CRDs where those are at hand, and else its own. */
export class Site {
  /** A test's stacks run faster than a user's would. The benchmarks leave this off. */
  speedsUpRuns = false;

  constructor(name) {
    this.layout = new Layout(join(SANDBOXES, `test-${name}`));
  }

  async start({ upstreamCrds = true, ...tools } = {}) {
    await startSandbox(this.layout, await getTools(tools), { endsWith: process.pid });
    this.env = processEnvironment(this.layout);
    if (upstreamCrds && hasReference) this.env.SANDBOX_HYPERSHIFT_CRDS = reference("hypershift", "released");
    if (upstreamCrds && hasReference) symlinkSync(reference("guest", "crds"), this.layout.guestCrds);
    this.api = await KubeApi.connect({ kubeconfigFile: this.layout.kubeconfig });
    await this.simulate({});
  }

  /** With KEEP_SANDBOX set, its files and logs stay. */
  async stop() {
    if (!process.env.KEEP_SANDBOX) await stopSandbox(this.layout);
  }

  stack(name, config, options) {
    return new Stack(this, name, config, options).init();
  }

  /** A copy of one of examples/, as it is shipped unless `edit` changes its config. */
  example(name, edit = () => {}, copyOf = join(CHECKOUT, "examples", name)) {
    const prefixed = parse(readFileSync(join(copyOf, `Pulumi.${name}.yaml`), "utf8")).config;
    const config = Object.fromEntries(Object.entries(prefixed).map(([key, value]) => [key.split(":")[1], value]));
    edit(config);
    return this.stack(name, config, { copyOf });
  }

  /** Replaces the simulator's faults, such as `{ "web.hold-deletion": "yes" }`. */
  simulate(entries) {
    const controls = { ...CONTROLS, metadata: { name: CONTROLS.name }, data: { seconds: "0.3", ...entries } };
    const { namespace, name, ...object } = controls;
    return this.api.apply(CONTROLS, JSON.stringify(object), "test");
  }

  kubectl(args, input) {
    return execFileSync("kubectl", args, {
      env: this.env,
      input,
      encoding: "utf8",
      timeout: 120_000,
      stdio: "pipe",
      maxBuffer: 1 << 26,
    });
  }

  /** The variables with which Pulumi acts as a service account. Deleting the account revokes its token. */
  signInAs(account, namespace = "default") {
    const config = parse(readFileSync(this.layout.kubeconfig, "utf8"));
    config.users[0].user.token = this.kubectl(["create", "token", account, "--namespace", namespace]).trim();
    writeFileSync(this.layout.path(`kubeconfig-${account}`), stringify(config));
    return { KUBECONFIG: this.layout.path(`kubeconfig-${account}`) };
  }

  /** The variables with which Pulumi acts as the shipped read-only identity. */
  signInReadOnly() {
    this.kubectl(["apply", "-f", join(CHECKOUT, "examples", "preview-role.yaml")]);
    return this.signInAs("pulumi-preview", "pulumi-preview");
  }

  /** The requests that the API server has answered, those of the simulated controllers aside. */
  requests() {
    const lines = existsSync(this.layout.auditLog)
      ? readFileSync(this.layout.auditLog, "utf8").split("\n").slice(0, -1)
      : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Every object of these kinds that carries a stack's label. */
  objectsOf(
    stack,
    kinds = "namespaces,secrets,configmaps,serviceaccounts,deployments,clusterroles,hostedclusters,nodepools",
  ) {
    const selector = `pulumi-hypershift/stack=hypershift.${stack.name}`;
    return this.kubectl(["get", kinds, "--all-namespaces", "--selector", selector, "--output", "name"])
      .split("\n")
      .filter(Boolean);
  }
}

/** Gives a suite its own sandbox. `{ engine: "newest" }` chooses the engine of all its stacks. */
export function useSite(name, options) {
  const site = new Site(name);
  site.speedsUpRuns = true;
  before(function () {
    this.timeout(TOOLS_MS);
    return site.start(options);
  });
  after(() => site.stop());
  return site;
}
