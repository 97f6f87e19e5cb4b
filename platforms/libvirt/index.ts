import type { Platform } from "../../components/platform/platform";
import { AGENT_OPERATOR_NEEDS } from "../agent/public/operator-needs";
import { LAB_STEPS } from "./lab/step-list";
import type { LibvirtConfig } from "./stack/config";
import { LIBVIRT_STEPS } from "./step-list";

export const libvirt: Platform<LibvirtConfig> = {
  type: "Agent",
  operatorNeeds: AGENT_OPERATOR_NEEDS,
  steps: { ...LIBVIRT_STEPS, ...LAB_STEPS },
  starter: () => (require("./starter") as typeof import("./starter")).libvirtStarter,
  schema: () => (require("./stack/schema") as typeof import("./stack/schema")).libvirtSchema,
  driver: (config, run) => (require("./stack/driver") as typeof import("./stack/driver")).libvirtDriver(config, run),
  fileConversion: () => (require("./convert") as typeof import("./convert")).installConfigConversion,
};
