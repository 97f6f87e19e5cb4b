import { stepList } from "../../components/run/step-definition";

const host = (): typeof import("./host-steps") => require("./host-steps");
const packages = (): typeof import("./packages") => require("./packages");
const resources = (): typeof import("./resource-steps") => require("./resource-steps");
const boot = (): typeof import("./boot-steps") => require("./boot-steps");

export const LIBVIRT_STEPS = stepList({
  "libvirt-packages": () => packages().packages,
  "libvirt-folder": () => host().folder,
  "libvirt-host-change": () => host().change,
  "libvirt-cluster": () => host().cluster,
  "libvirt-unused": () => host().unused,
  "libvirt-tools": () => host().tools,
  "libvirt-pool": () => resources().pool,
  "libvirt-network": () => resources().network,
  "libvirt-names": () => resources().names,
  "libvirt-volume": () => resources().volume,
  "libvirt-domain": () => resources().domain,
  "libvirt-discovery-image": () => boot().discoveryImage,
  "libvirt-first-boot": () => boot().firstBoot,
});
