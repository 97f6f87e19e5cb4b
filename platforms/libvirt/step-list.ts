const host = (): typeof import("./host-steps") => require("./host-steps");
const packages = (): typeof import("./packages") => require("./packages");
const resources = (): typeof import("./resource-steps") => require("./resource-steps");
const install = (): typeof import("./lab/install-steps") => require("./lab/install-steps");
const cluster = (): typeof import("./lab/cluster-steps") => require("./lab/cluster-steps");
const boot = (): typeof import("./boot-steps") => require("./boot-steps");

/** The libvirt platform's part of the step registry. */
export const libvirtSteps = {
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
  "libvirt-install-image": () => install().image,
  "libvirt-install-result": () => install().result,
  "libvirt-lab-storage": () => cluster().storage,
  "libvirt-lab-users": () => cluster().users,
  "libvirt-discovery-image": () => boot().discoveryImage,
  "libvirt-first-boot": () => boot().firstBoot,
};
