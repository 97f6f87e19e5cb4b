import { stepList } from "../run/step-definition";

const steps = (): typeof import("./steps") => require("./steps");

export const MCE_STEPS = stepList({
  "object-accepted": () => steps().objectAccepted,
  "engine-unused": () => steps().mceUnused,
  "engine-operator": () => steps().mceOperator,
});
