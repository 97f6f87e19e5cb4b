import * as pulumi from "@pulumi/pulumi";
import { Invalid } from "../components/input/invalid";
import type { JsonObject } from "../components/input/json";
import { ManagementCluster } from "../components/management/management-cluster";
import { recordNames } from "../components/run/aliases";
import { failure } from "../components/run/failure";
import { defaultOwner, Preflight } from "../components/run/scope";
import { perRun } from "../components/run/this-run";
import type { PlatformName } from "../platforms";
import { validateStack, type ValidStack } from "./config/validate";
import { declareFleet } from "./declare-fleet";

/** The keys of a stack file, without their `hypershift:` prefix. docs/config.md lists them. */
export interface FleetArgs extends Readonly<JsonObject> {
  /** Where the nodes run. */
  readonly platform: PlatformName;
  /**
   * The kubeconfig of a management cluster that this same program creates.
   * @default that of `management.kubeconfigFile`, or else the caller's own `KUBECONFIG`
   */
  readonly kubeconfig?: pulumi.Input<string>;
}

const owners = perRun(() => new Set<string>());

/** All that a stack file describes, with all of its checks, as one component. Give each management cluster one at most. */
export class Fleet extends pulumi.ComponentResource {
  /** What a stack with the same keys would output, such as `clusters.web.kubeconfig`. */
  readonly outputs: JsonObject;

  constructor(name: string, args: FleetArgs, opts?: pulumi.ComponentResourceOptions) {
    const { kubeconfig, ...keys } = args;
    const stack = validOrFailure(keys, `The fleet ${name}`);
    const { owner = defaultOwner() } = stack.config;
    if (owners().has(owner))
      throw failure(
        `${name}.owner: another Fleet has the owner ${owner}, and each would take the other's things for its own. Set this.`,
      );
    owners().add(owner);
    super("hypershift:index:Fleet", name, {}, opts);
    recordNames(this, name, opts);
    // A `kubeconfig` that is given but undefined is an error, and must not fall back to the caller's own kubeconfig.
    const access = "kubeconfig" in args ? { kubeconfig } : {};
    this.outputs = declareFleet(stack, {
      offline: false,
      within: { parent: this, name },
      management: (settings) =>
        new ManagementCluster(`${name}-management`, { ...access, ...settings }, { parent: this }).declaresAtOnce(),
      scope: (owner) => new Preflight(owner),
    });
    this.registerOutputs();
  }
}

function validOrFailure(keys: JsonObject, title: string): ValidStack {
  try {
    return validateStack(keys, title);
  } catch (error) {
    throw error instanceof Invalid ? failure(error.message) : error;
  }
}
