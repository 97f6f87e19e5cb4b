import { stepList } from "../run/step-definition";

const steps = (): typeof import("./steps") => require("./steps");

export const BACKUP_STEPS = stepList({
  "oadp-unused": () => steps().oadpUnused,
  "oadp-operator": () => steps().oadpOperator,
});
