import { BACKUP_STEPS } from "../components/backup/step-list";
import { DNS_STEPS } from "../components/dns/step-list";
import { GUEST_STEPS } from "../components/guest/step-list";
import { CLAIM_STEPS } from "../components/hosted-cluster/step-list";
import { MANAGEMENT_STEPS } from "../components/management/step-list";
import { MCE_STEPS } from "../components/mce/step-list";
import { OPERATOR_STEPS } from "../components/operator/step-list";
import type { StepList } from "../components/run/step-definition";
import { ALL_PLATFORMS } from "../platforms";

/** Every step of this release, by the name under which a state may hold it. */
export const STEPS: StepList = Object.assign(
  {},
  MANAGEMENT_STEPS,
  CLAIM_STEPS,
  OPERATOR_STEPS,
  MCE_STEPS,
  DNS_STEPS,
  GUEST_STEPS,
  BACKUP_STEPS,
  ...ALL_PLATFORMS.map(({ steps }) => steps),
);
