import { stepList } from "../../components/run/step-definition";

const steps = (): typeof import("./environment") => require("./environment");

export const OPENSTACK_STEPS = stepList({
  "same-openstack-project": () => steps().sameProject,
});
