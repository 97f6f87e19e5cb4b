import type { z } from "zod";
import * as hosts from "../hosts/settings";
import { missingImages, osImageOf, planImages } from "../os-images";
import { serviceShape } from "../service-settings";
import { publishingRules } from "../services";
import * as settings from "../settings";
import { boundsOf } from "../../../components/changes/forecast";
import { isInNetwork } from "../../../components/input/addresses";
import { dnsLabel, oneOf } from "../../../components/input/fields";
import { claimsOf, mapOf, optional, type Rules, section, withDefault } from "../../../components/input/schema";
import { poolRules } from "../../../components/node-pool/settings";
import { dnsRules, dnsShape } from "../../../stacks/schema/dns";
import {
  clusterConfigRules,
  clusterName,
  commonShape,
  entriesAt,
  fleetRules,
  managementConfig,
} from "../../../stacks/schema/stack";
import type { PlatformStack } from "../../../stacks/platforms";
import {
  agentClusterShape,
  agentPoolShape,
  architectureRules,
  imageNeeds,
  poolSizeRules,
  sizeOfPool,
  spareHostRules,
} from "./cluster-schema";
import { agentFleetConcerns } from "./fleet-concerns";
import { hostConcerns } from "./host-concerns";

const CONFIGURED_METHODS = ["bmc", "powervs", "powervc"] as const;

const hostShape = {
  boot: optional(
    oneOf(["manual", ...CONFIGURED_METHODS]),
    "How it boots the discovery image. It is the way whose settings are given, and else `manual`.",
  ),
  mac: optional(
    settings.mac,
    "With `manual` and `bmc`: the MAC of one of its interfaces, by which its Agent is known.",
  ),
  nmState: optional(settings.nmStateSchema, "With `manual` and `bmc`: its static network, in place of DHCP."),
  bmc: optional(hosts.bmcSchema, "With `bmc`: its management controller."),
  powervs: optional(hosts.powervsMachineSchema, "With `powervs`: its instance."),
  powervc: optional(hosts.powervcMachineSchema, "With `powervc`: its server."),
  ...settings.approvalShape,
};

export type HostConfig = z.output<z.ZodObject<typeof hostShape>>;

export function bootOf(host: HostConfig): NonNullable<HostConfig["boot"]> {
  return host.boot ?? CONFIGURED_METHODS.find((method) => method in host) ?? "manual";
}

const hostSchema = section(hostShape, (host, rules) => {
  if (!rules.valid("boot")) return;
  const boot = bootOf(host);
  const needed = { manual: ["mac"], bmc: ["mac", "bmc"], powervs: [], powervc: ["powervc"] }[boot];
  for (const key of needed.filter((name) => !(name in host) && rules.valid(name)))
    rules.refuse(key, `is required with \`boot: ${boot}\`. Add it.`);
  const unused = [...CONFIGURED_METHODS, ...(boot.startsWith("power") ? ["mac", "nmState"] : [])];
  for (const key of unused.filter((name) => name !== boot && name in host))
    rules.refuse(key, `has no effect with \`boot: ${boot}\`. Remove it.`);
  if (host.installationDiskID && rules.valid("bmc") && host.bmc?.rootDeviceHints)
    rules.refuse("installationDiskID", "is set together with bmc.rootDeviceHints. Keep one of the two.");
});

const poolSchema = section(
  {
    ...agentPoolShape,
    hosts: withDefault(
      mapOf(settings.hostname, hostSchema),
      {},
      "The pool's machines, by node name. With none, it takes Agents that are approved elsewhere.",
    ),
  },
  poolRules(settings.AGENT_POOL_LIMITS),
  poolSizeRules,
  spareHostRules,
);

const clusterSchema = section(
  { ...agentClusterShape, nodePools: withDefault(mapOf(dnsLabel, poolSchema), {}, "The cluster's pools, by key.") },
  clusterConfigRules({}),
  publishingRules,
  architectureRules,
);

const shape = {
  ...commonShape,
  ...dnsShape,
  management: managementConfig("mce"),
  agent: withDefault(
    section({
      ...serviceShape,
      bastion: optional(hosts.bastionSchema, "The machine that boots `powervs` and `powervc` hosts over the network."),
      powervs: optional(hosts.workspaceSchema, "The workspace of `powervs` hosts."),
      powervc: optional(hosts.powervcSchema, "The project of `powervc` hosts."),
    }),
    {},
    "The assisted service, and what hosts share.",
  ),
  clusters: withDefault(mapOf(dnsLabel, clusterSchema), {}, "The hosted clusters, by key."),
};

export type AgentConfig = z.output<z.ZodObject<typeof shape>>;

function hostRules({ agent, clusters }: AgentConfig, rules: Rules): void {
  const claim = claimsOf(rules);
  for (const [clusterKey, cluster, clusterAt] of entriesAt(clusters, "clusters", rules)) {
    for (const [, pool, poolAt] of entriesAt(cluster.nodePools, `${clusterAt}.nodePools`, rules)) {
      for (const [hostname, host, at] of entriesAt(pool.hosts, `${poolAt}.hosts`, rules)) {
        if (rules.valid(`${clusterAt}.name`)) claim(`name ${clusterName(clusterKey, cluster)}-${hostname}`, at);
        if (host.mac && rules.valid(`${at}.mac`)) claim(`MAC ${host.mac}`, at);
        const boot = rules.valid(`${at}.boot`) && bootOf(host);
        if (boot !== "powervs" && boot !== "powervc") continue;
        const address = rules.valid(`${at}.${boot}`) && host[boot]?.ipAddress;
        if (address) claim(`address ${address}`, at);
        const subnet = rules.valid("agent.bastion") && agent.bastion?.setUp?.subnet;
        if (address && subnet && !isInNetwork(address, subnet))
          rules.refuse(`${at}.${boot}.ipAddress`, `${address} is not in the bastion's subnet, ${subnet}. Correct it.`);
        if (rules.valid(`${poolAt}.arch`) && pool.arch !== "ppc64le")
          rules.refuse(`${poolAt}.arch`, `is ${pool.arch}, and ${boot} hosts are Power machines. Set ppc64le.`);
        for (const key of [boot, "bastion"].filter((needed) => rules.isMap("agent") && !(needed in agent)))
          rules.refuse(`agent.${key}`, `is required for hosts with \`boot: ${boot}\`. Add it.`);
      }
    }
  }
}

function discoveryRules({ agent, clusters, dns, pullSecret }: AgentConfig, rules: Rules): void {
  const whole = entriesAt(clusters, "clusters", rules).filter(([, , at]) => rules.valid(at));
  for (const [, cluster, at] of whole) {
    const supplied = cluster.suppliedObjects?.includes("pullSecret") && !cluster.pullSecret && !pullSecret;
    if (supplied && rules.valid("pullSecret") && imageNeeds(cluster).length > 0)
      rules.refuse(`${at}.discovery`, "needs a pull secret of its own. Set pullSecret, or `enabled: false` here.");
    const sized = Object.values(cluster.nodePools).filter((pool) => boundsOf(sizeOfPool(pool))[1] > 0);
    if (
      dns &&
      !cluster.dnsTargets.apps &&
      sized.length > 0 &&
      !sized.some((pool) => Object.keys(pool.hosts).length > 0)
    )
      rules.refuse(
        `${at}.dnsTargets.apps`,
        "is required, since no pool declares hosts for `*.apps` to point at. Add it.",
      );
  }
  if (!rules.valid("agent.osImages") || !agent.osImages) return;
  const needs = whole.flatMap(([, cluster]) => imageNeeds(cluster));
  const missing = missingImages(agent.osImages, needs);
  if (missing) rules.refuse("agent.osImages", missing);
  for (const image of planImages(agent.osImages, needs).filter(({ source }) => source.stream))
    rules.attempt(`agent.osImages.${image.index}`, () => osImageOf(image));
}

export const agent: PlatformStack<AgentConfig> = {
  schema: section(shape, fleetRules, dnsRules, hostRules, discoveryRules),
  changeRules: { cluster: settings.AGENT_CLUSTER_RULES, pool: settings.AGENT_POOL_RULES },
  otherChanges: {
    pool: { hosts: "adds or deletes a machine, or is refused: see [changing hosts](agent.md#changing-hosts)" },
  },
  concerns: (config) => [...agentFleetConcerns(config), ...hostConcerns(config)],
  build: (config, context) => (require("./driver") as typeof import("./driver")).buildAgent(config, context),
};
