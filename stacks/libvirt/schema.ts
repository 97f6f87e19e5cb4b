import type { z } from "zod";
import { isInZone, outsideZone } from "../../components/dns/provider";
import { optional, required, type Rules, section, withDefault } from "../../components/input/schema";
import { labSchema } from "../../components/libvirt/lab-settings";
import { subnetProblems } from "../../components/libvirt/plan";
import { hostShape, networkSchema } from "../../components/libvirt/settings";
import { dnsRules, dnsShape } from "../common/dns-schema";
import { commonShape } from "../common/schema";
import type { PlatformStack } from "../platforms";

const shape = {
  ...commonShape,
  ...dnsShape,
  libvirt: required(
    section({
      ...hostShape,
      network: withDefault(networkSchema, {}, "The VMs' network."),
      lab: optional(labSchema, "An OpenShift cluster on the host. It is the management cluster of `clusters`."),
    }),
    "The KVM host, and the lab on it.",
  ),
};

export type LibvirtConfig = z.output<z.ZodObject<typeof shape>>;

function labRules({ libvirt, pullSecret, dns }: LibvirtConfig, rules: Rules): void {
  if (!rules.isMap("libvirt.lab") || !libvirt.lab) return;
  const { lab, name, network } = libvirt;
  const valid = (...keys: string[]): boolean => rules.valid(...keys.map((key) => `libvirt.${key}`));
  if (valid("lab.install") && lab.install && rules.valid("pullSecret") && !pullSecret)
    rules.refuse(
      "pullSecret",
      "is required. Run `pulumi config set --secret hypershift:pullSecret < pull-secret.json`, or set pullSecretFile.",
    );
  if (valid("network.cidr", "lab.networking", "lab.workers.replicas"))
    for (const { key, message } of subnetProblems(network.cidr, lab)) rules.refuse(`libvirt.lab.${key}`, message);
  if (!valid("name", "lab.baseDomain", "lab.publish") || !rules.valid("dns") || lab.publish.mode === "none") return;
  const domain = `${name}.${lab.baseDomain}`;
  if (dns?.zone && !isInZone(domain, dns.zone)) rules.refuse("libvirt.lab.baseDomain", outsideZone(domain, dns.zone));
}

export const libvirt: PlatformStack<LibvirtConfig> = {
  schema: section(shape, labRules, (config, rules) => dnsRules({ ...config, clusters: {} }, rules)),
  changeRules: { cluster: [], pool: [] },
  build: (config, context) => (require("./build") as typeof import("./build")).buildLibvirt(config, context),
};
