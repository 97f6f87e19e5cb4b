import { stepList } from "../run/step-definition";

const steps = (): typeof import("./steps") => require("./steps");

export const MANAGEMENT_STEPS = stepList({
  "same-cluster": () => steps().sameCluster,
  "take-over-fields": () => steps().takeOverFields,
  "clusters-gone": () => steps().clustersGone,
});
