import { stepList } from "../../../components/run/step-definition";

const install = (): typeof import("./install-steps") => require("./install-steps");
const cluster = (): typeof import("./cluster-steps") => require("./cluster-steps");

export const LAB_STEPS = stepList({
  "libvirt-install-image": () => install().image,
  "libvirt-install-result": () => install().result,
  "libvirt-lab-mirror": () => cluster().mirror,
  "libvirt-lab-storage": () => cluster().storage,
  "libvirt-lab-users": () => cluster().users,
});
