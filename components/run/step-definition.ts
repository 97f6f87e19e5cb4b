import { agentSteps } from "../../platforms/agent/step-list";
import { libvirtSteps } from "../../platforms/libvirt/step-list";

export type StepAction = "apply" | "remove";

/**
 * Work that no provider does. It runs in a process of its own, without Pulumi. What it throws is
 * shown to the user, so it must hold no secret. For `remove`, "already gone" is a success.
 */
export type Step<Args> = { readonly [A in StepAction]?: (args: Args) => Promise<unknown> };

const management = (): typeof import("../management/steps") => require("../management/steps");
const claims = (): typeof import("../hosted-cluster/claim-steps") => require("../hosted-cluster/claim-steps");
const operator = (): typeof import("../operator/steps") => require("../operator/steps");
const engine = (): typeof import("../mce/steps") => require("../mce/steps");
const nsupdate = (): typeof import("../dns/nsupdate") => require("../dns/nsupdate");
const openstack = (): typeof import("../../platforms/openstack/environment") => require("../../platforms/openstack/environment");

/** Later releases run what earlier ones stored in state, so these names and their arguments never change. */
export const steps = {
  "same-cluster": () => management().sameCluster,
  "take-over-fields": () => management().takeOverFields,
  "clusters-gone": () => claims().clustersGone,
  "cluster-claim": () => claims().clusterClaim,
  "cluster-gone": () => claims().clusterGone,
  "cluster-kept": () => claims().clusterKept,
  "cluster-part-kept": () => claims().partKept,
  "cluster-owned": () => claims().clusterOwned,
  "pool-gone": () => claims().poolGone,
  "operator-crds": () => operator().operatorCrds,
  "operator-unused": () => operator().operatorUnused,
  "object-accepted": () => engine().objectAccepted,
  "engine-unused": () => engine().engineUnused,
  "engine-operator": () => engine().engineOperator,
  "rfc2136-record": () => nsupdate().rfc2136Record,
  "same-openstack-project": () => openstack().sameProject,
  ...agentSteps,
  ...libvirtSteps,
};

export type StepName = keyof typeof steps;

export type StepArgs<N extends StepName> = ReturnType<(typeof steps)[N]> extends Step<infer Args> ? Args : never;
