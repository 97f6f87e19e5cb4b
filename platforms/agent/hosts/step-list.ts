import { stepList } from "../../../components/run/step-definition";

const bastion = (): typeof import("./bastion-steps") => require("./bastion-steps");
const power = (): typeof import("./power-steps") => require("./power-steps");

export const HOST_STEPS = stepList({
  "bastion-set-up": () => bastion().bastionSetUp,
  "bastion-image": () => bastion().bastionImage,
  "bastion-host": () => bastion().bastionHost,
  "powervs-create": () => power().powervsCreate,
  "powervs-delete": () => power().powervsDelete,
  "powervs-reboot": () => power().powervsReboot,
  "powervc-reboot": () => power().powervcReboot,
});
