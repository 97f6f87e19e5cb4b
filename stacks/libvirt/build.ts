import type { JsonObject } from "../../components/input/json";
import { LibvirtHost } from "../../components/libvirt/libvirt-host";
import { LibvirtLab } from "../../components/libvirt/libvirt-lab";
import { LibvirtNetwork } from "../../components/libvirt/libvirt-network";
import { hostShape } from "../../components/libvirt/settings";
import { pick } from "../common/build";
import type { StackContext } from "../common/context";
import { dnsProvider } from "../common/dns";
import type { LibvirtConfig } from "./schema";

export function buildLibvirt(config: LibvirtConfig, context: StackContext): JsonObject {
  const { libvirt, pullSecret, sshKey } = config;
  const scope = context.scope();
  const host = new LibvirtHost("libvirt", { ...pick(libvirt, hostShape), scope });
  const network = new LibvirtNetwork("libvirt", { ...libvirt.network, host, configKey: "libvirt.network" });
  const dns = config.dns && { provider: dnsProvider(config.dns, scope), ttl: config.dns.ttl };
  const lab =
    libvirt.lab && !context.offline
      ? new LibvirtLab("lab", { ...libvirt.lab, network, pullSecret, sshKey, dns, configKey: "libvirt.lab" })
      : undefined;
  return { lab: lab?.outputs };
}
