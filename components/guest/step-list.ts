import { stepList } from "../run/step-definition";

const steps = (): typeof import("./steps") => require("./steps");

export const GUEST_STEPS = stepList({
  "guest-operator": () => steps().guestOperator,
  "guest-previous-certificate": () => steps().previousCertificate,
});
