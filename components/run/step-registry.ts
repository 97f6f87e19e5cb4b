import { agentSteps } from "../agent/step-list";
import { libvirtSteps } from "../libvirt/step-list";

export type StepAction = "apply" | "remove";

/**
 * Work that no provider does. It runs in a process of its own, without Pulumi. What it throws is
 * shown to the user, so it must hold no secret. For `remove`, "already gone" is a success.
 */
export type Step<Args> = { readonly [A in StepAction]?: (args: Args) => Promise<unknown> };

/** Later releases run what earlier ones stored in state, so these names and their arguments never change. */
export const steps = {
  "same-cluster": () => (require("../management/steps") as typeof import("../management/steps")).sameCluster,
  "take-over-fields": () => (require("../management/steps") as typeof import("../management/steps")).takeOverFields,
  "operator-crds": () => (require("../operator/steps") as typeof import("../operator/steps")).operatorCrds,
  "operator-unused": () => (require("../operator/steps") as typeof import("../operator/steps")).operatorUnused,
  "object-accepted": () => (require("../mce/steps") as typeof import("../mce/steps")).objectAccepted,
  "engine-unused": () => (require("../mce/steps") as typeof import("../mce/steps")).engineUnused,
  "engine-operator": () => (require("../mce/steps") as typeof import("../mce/steps")).engineOperator,
  ...agentSteps,
  "rfc2136-record": () => (require("../dns/nsupdate") as typeof import("../dns/nsupdate")).rfc2136Record,
  "same-openstack-project": () =>
    (require("../openstack/environment") as typeof import("../openstack/environment")).sameProject,
  ...libvirtSteps,
};

export type StepName = keyof typeof steps;

export type StepArgs<N extends StepName> = ReturnType<(typeof steps)[N]> extends Step<infer Args> ? Args : never;
