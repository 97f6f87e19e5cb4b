const agents = (): typeof import("./steps") => require("./steps");
const bastion = (): typeof import("./hosts/bastion-steps") => require("./hosts/bastion-steps");
const power = (): typeof import("./hosts/power-steps") => require("./hosts/power-steps");

/** The agent platform's part of the step registry. */
export const agentSteps = {
  "agent-approval": () => agents().agentApproval,
  "agent-release": () => agents().agentRelease,
  "agent-removal": () => agents().agentRemoval,
  "agent-service-unused": () => agents().agentServiceUnused,
  "agent-namespace-unused": () => agents().agentNamespaceUnused,
  "infra-env-unused": () => agents().infraEnvUnused,
  "bastion-set-up": () => bastion().bastionSetUp,
  "bastion-image": () => bastion().bastionImage,
  "bastion-host": () => bastion().bastionHost,
  "powervs-create": () => power().powervsCreate,
  "powervs-delete": () => power().powervsDelete,
  "powervs-reboot": () => power().powervsReboot,
  "powervc-reboot": () => power().powervcReboot,
};
