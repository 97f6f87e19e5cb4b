import { stepList } from "../run/step-definition";

const steps = (): typeof import("./steps") => require("./steps");

export const OPERATOR_STEPS = stepList({
  "operator-crds": () => steps().operatorCrds,
  "operator-unused": () => steps().operatorUnused,
});
