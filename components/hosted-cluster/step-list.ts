import { stepList } from "../run/step-definition";

const steps = (): typeof import("./claim-steps") => require("./claim-steps");

export const CLAIM_STEPS = stepList({
  "cluster-claim": () => steps().clusterClaim,
  "cluster-gone": () => steps().clusterGone,
  "cluster-kept": () => steps().clusterKept,
  "cluster-part-kept": () => steps().partKept,
  "cluster-owned": () => steps().clusterOwned,
  "pool-gone": () => steps().poolGone,
});
