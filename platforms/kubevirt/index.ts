import type { Platform } from "../../components/platform/platform";
import type { KubeVirtConfig } from "./stack/schema";

export const kubevirt: Platform<KubeVirtConfig> = {
  type: "KubeVirt",
  starter: () => (require("./starter") as typeof import("./starter")).kubevirtStarter,
  schema: () => (require("./stack/schema") as typeof import("./stack/schema")).kubevirtSchema,
  driver: (config, run) => (require("./stack/driver") as typeof import("./stack/driver")).kubevirtDriver(config, run),
  cli: () => (require("./cli") as typeof import("./cli")).kubevirtCli,
};
