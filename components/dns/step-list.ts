import { stepList } from "../run/step-definition";

const steps = (): typeof import("./nsupdate") => require("./nsupdate");

export const DNS_STEPS = stepList({
  "rfc2136-record": () => steps().rfc2136Record,
});
