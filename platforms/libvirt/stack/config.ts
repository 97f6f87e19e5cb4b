import { optional, required, section, type SettingsOf, withDefault } from "../../../components/input/schema";
import type { StackConfig } from "../../../components/platform/config";
import { serviceSchema } from "../../agent/public/settings";
import { labSchema } from "../lab/settings";
import { hostShape, networkSchema } from "../settings";
import type { LibvirtClusterConfig } from "./cluster-schema";

export const libvirtStackShape = {
  agent: withDefault(serviceSchema, {}, "The assisted service, which installs the hosted clusters' nodes."),
  libvirt: required(
    section({
      ...hostShape,
      network: withDefault(networkSchema, {}, "The VMs' network."),
      lab: optional(labSchema, "An OpenShift cluster on the host. It is the management cluster of `clusters`."),
    }),
    "The KVM host, and the lab on it.",
  ),
};

export type LibvirtConfig = StackConfig<LibvirtClusterConfig> & SettingsOf<typeof libvirtStackShape>;
