import type { z } from "zod";
import { serviceSchema } from "../../agent/service-settings";
import { AGENT_CLUSTER_RULES } from "../../agent/settings";
import { isInZone, outsideZone } from "../../../components/dns/provider";
import { clusterDomain } from "../../../components/hypershift/names";
import { cidrsOverlap } from "../../../components/input/addresses";
import { dnsLabel } from "../../../components/input/fields";
import { claimsOf, mapOf, optional, required, type Rules, section, withDefault } from "../../../components/input/schema";
import { labSchema } from "../lab/settings";
import { subnetProblems } from "../plan";
import { hostShape, networkSchema } from "../settings";
import { dnsRules, dnsShape } from "../../../stacks/schema/dns";
import { clusterName, commonShape, entriesAt, fleetRules, managementConfig } from "../../../stacks/schema/stack";
import { NO_PULL_SECRET, poolName } from "../../../stacks/schema/stack";
import type { PlatformStack } from "../../../stacks/platforms";
import { clusterSchema, machineCount } from "./cluster-schema";
import { libvirtConcerns, networksAround } from "./concerns";

const shape = {
  ...commonShape,
  ...dnsShape,
  management: managementConfig("mce"),
  agent: withDefault(serviceSchema, {}, "The assisted service, which installs the hosted clusters' nodes."),
  libvirt: required(
    section({
      ...hostShape,
      network: withDefault(networkSchema, {}, "The VMs' network."),
      lab: optional(labSchema, "An OpenShift cluster on the host. It is the management cluster of `clusters`."),
    }),
    "The KVM host, and the lab on it.",
  ),
  clusters: withDefault(mapOf(dnsLabel, clusterSchema), {}, "The hosted clusters, by key."),
};

export type LibvirtConfig = z.output<z.ZodObject<typeof shape>>;

function labRules({ libvirt, pullSecret, dns }: LibvirtConfig, rules: Rules): void {
  if (!rules.isMap("libvirt.lab") || !libvirt.lab) return;
  const { lab, name, network } = libvirt;
  const valid = (...keys: string[]): boolean => rules.valid(...keys.map((key) => `libvirt.${key}`));
  if (valid("lab.install") && lab.install && rules.valid("pullSecret") && !pullSecret)
    rules.refuse("pullSecret", NO_PULL_SECRET);
  if (valid("network.cidr", "lab.networking", "lab.workers.replicas"))
    for (const { key, message } of subnetProblems(network.cidr, lab)) rules.refuse(`libvirt.lab.${key}`, message);
  if (!valid("name", "lab.baseDomain", "lab.publish") || !rules.valid("dns") || lab.publish.mode === "none") return;
  const domain = `${name}.${lab.baseDomain}`;
  if (dns?.zone && !isInZone(domain, dns.zone)) rules.refuse("libvirt.lab.baseDomain", outsideZone(domain, dns.zone));
}

/** What a lab must be, to be the management cluster. */
function hostingRules({ libvirt, management, agent, clusters }: LibvirtConfig, rules: Rules): void {
  if (entriesAt(clusters, "clusters", rules).length === 0 || !rules.valid("libvirt") || !libvirt.lab) return;
  const { install, nfs, publish } = libvirt.lab;
  if (!install) rules.refuse("libvirt.lab.install", "is false, and `clusters` run on the lab. Remove one of the two.");
  if (!nfs.enabled && rules.valid("agent") && !agent.storageClassName)
    rules.refuse("libvirt.lab.nfs.enabled", "is false, and `clusters` need a StorageClass. Turn it on.");
  if (libvirt.ssh && publish.mode === "none")
    rules.refuse(
      "libvirt.lab.publish.mode",
      "is none, and this machine must reach the lab to run `clusters` on it. Publish it.",
    );
  const engineNamespace = rules.valid("management") ? management.operator.mce?.targetNamespace : undefined;
  if (libvirt.configure.resolver === "hosts" && engineNamespace && engineNamespace !== "multicluster-engine")
    rules.refuse(
      "libvirt.configure.resolver",
      "is hosts, which names the image service only in the engine's usual namespace. Choose another.",
    );
  for (const key of ["server", "kubeconfigFile", "context"].filter(
    (name) => rules.isMap("management") && name in management,
  ))
    rules.refuse(`management.${key}`, "names another management cluster than the lab. Remove it, or libvirt.lab.");
}

function neighbourRules({ libvirt, clusters }: LibvirtConfig, rules: Rules): void {
  if (!rules.valid("libvirt")) return;
  const { lab } = libvirt;
  const claim = claimsOf(rules);
  if (lab) claim(`domain ${libvirt.name}.${lab.baseDomain}`, "libvirt.lab");
  for (const [clusterKey, cluster, at] of entriesAt(clusters, "clusters", rules).filter(([, , path]) =>
    rules.valid(path),
  )) {
    const name = clusterName(clusterKey, cluster);
    claim(`domain ${clusterDomain(name, cluster)}`, `${at}.baseDomainPrefix`);
    for (const key of ["clusterNetwork", "serviceNetwork"] as const) {
      for (const [user, cidr] of networksAround(libvirt)) {
        if (cluster.networking[key].some((own) => cidrsOverlap(own, cidr)))
          rules.refuse(`${at}.networking.${key}`, `overlaps ${cidr} of ${user}. Change one of them.`);
      }
    }
    for (const [key, pool] of Object.entries(cluster.nodePools)) {
      const [prefix, count] = [poolName(name, key, pool), machineCount(pool)];
      if (!dnsLabel.safeParse(`${prefix}-${count}`).success || (lab && ["master", "worker"].includes(prefix)))
        rules.refuse(
          `${at}.nodePools.${key}`,
          `its nodes cannot be named ${prefix}-<number>, which is too long or the lab's. Set another \`name\`.`,
        );
    }
  }
}

const AT_NEXT_BOOT = "free; reaches each VM when it is next shut down and started";

export const libvirt: PlatformStack<LibvirtConfig> = {
  schema: section(shape, labRules, hostingRules, neighbourRules, fleetRules, dnsRules),
  changeRules: { cluster: AGENT_CLUSTER_RULES, pool: [] },
  otherChanges: {
    pool: { memoryMiB: AT_NEXT_BOOT, cpus: AT_NEXT_BOOT, diskGiB: "free; reaches new nodes only" },
  },
  concerns: libvirtConcerns,
  build: (config, context) => (require("./driver") as typeof import("./driver")).buildLibvirt(config, context),
};
