import type { z } from "zod";
import { boundsOf } from "../../../components/changes/forecast";
import { validatePublishing } from "../../../components/hosted-cluster/publishing";
import { isInNetwork } from "../../../components/input/addresses";
import { oneOf } from "../../../components/input/fields";
import {
  entriesAt,
  mapOf,
  optional,
  section,
  type SettingsOf,
  uniqueValues,
  type Validator,
  withDefault,
} from "../../../components/input/schema";
import { leavesOf } from "../../../components/input/walk";
import { clusterName, type StackConfig } from "../../../components/platform/config";
import type { PlatformSchema } from "../../../components/platform/platform";
import * as hosts from "../hosts/settings";
import { missingImages, osImageOf, planImages } from "../os-images";
import { serviceShape } from "../service-settings";
import * as settings from "../settings";
import { AGENT_CLUSTER_KEYS, AGENT_POOL_KEYS } from "../spec-keys";
import { agentClusterShape, agentPoolShape } from "../stack-settings";
import {
  type AgentClusterConfig,
  imageNeeds,
  sizeOfPool,
  validateArchitecture,
  validatePoolSize,
  validateSpareHost,
} from "./cluster-schema";
import { agentFleetConcerns, agentFootprint } from "./fleet-concerns";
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

const hostSchema = section(hostShape, (host, validator) => {
  if (!validator.valid("boot")) return;
  const boot = bootOf(host);
  const needed = { manual: ["mac"], bmc: ["mac", "bmc"], powervs: [], powervc: ["powervc"] }[boot];
  for (const key of needed.filter((name) => !(name in host) && validator.valid(name)))
    validator.refuse(key, `is required with \`boot: ${boot}\`. Add it.`);
  const unused = [...CONFIGURED_METHODS, ...(boot.startsWith("power") ? ["mac", "nmState"] : [])];
  for (const key of unused.filter((name) => name !== boot && name in host))
    validator.refuse(key, `has no effect with \`boot: ${boot}\`. Remove it.`);
  if (host.installationDiskID && validator.valid("bmc") && host.bmc?.rootDeviceHints)
    validator.refuse("installationDiskID", "is set together with bmc.rootDeviceHints. Keep one of the two.");
});

const poolShape = {
  ...agentPoolShape,
  hosts: withDefault(
    mapOf(settings.hostname, hostSchema),
    {},
    "The pool's machines, by node name. With none, it takes Agents that are approved elsewhere.",
  ),
};

const stackShape = {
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
};

export type AgentConfig = StackConfig<AgentClusterConfig<HostConfig>> & SettingsOf<typeof stackShape>;

function validateHosts({ agent, clusters }: AgentConfig, validator: Validator): void {
  const requireUnique = uniqueValues(validator);
  for (const [clusterKey, cluster, clusterAt] of entriesAt(clusters, "clusters", validator)) {
    for (const [, pool, poolAt] of entriesAt(cluster.nodePools, `${clusterAt}.nodePools`, validator)) {
      for (const [hostname, host, at] of entriesAt(pool.hosts, `${poolAt}.hosts`, validator)) {
        if (validator.valid(`${clusterAt}.name`))
          requireUnique(`name ${clusterName(clusterKey, cluster)}-${hostname}`, at);
        if (host.mac && validator.valid(`${at}.mac`)) requireUnique(`MAC ${host.mac}`, at);
        const boot = validator.valid(`${at}.boot`) && bootOf(host);
        if (boot !== "powervs" && boot !== "powervc") continue;
        const address = validator.valid(`${at}.${boot}`) && host[boot]?.ipAddress;
        if (address) requireUnique(`address ${address}`, at);
        const subnet = validator.valid("agent.bastion") && agent.bastion?.setUp?.subnet;
        if (address && subnet && !isInNetwork(address, subnet))
          validator.refuse(
            `${at}.${boot}.ipAddress`,
            `${address} is not in the bastion's subnet, ${subnet}. Correct it.`,
          );
        if (validator.valid(`${poolAt}.arch`) && pool.arch !== "ppc64le")
          validator.refuse(`${poolAt}.arch`, `is ${pool.arch}, and ${boot} hosts are Power machines. Set ppc64le.`);
        for (const key of [boot, "bastion"].filter((needed) => validator.isMap("agent") && !(needed in agent)))
          validator.refuse(`agent.${key}`, `is required for hosts with \`boot: ${boot}\`. Add it.`);
      }
    }
  }
}

/** Refuses an ingress address that the stack also gives to a host, the bastion or an API. */
function validateIngressAddresses({ agent, clusters }: AgentConfig, validator: Validator): void {
  const whole = entriesAt(clusters, "clusters", validator).filter(([, , at]) => validator.valid(at));
  const holders = new Map<unknown, string>(validator.valid("agent") ? [[agent.bastion?.address, "the bastion"]] : []);
  for (const [, cluster, at] of whole) {
    holders.set(cluster.apiServerAddress, `${at}.apiServerAddress`);
    for (const [hostname, host] of Object.values(cluster.nodePools).flatMap(({ hosts }) => Object.entries(hosts))) {
      const configured = leavesOf(undefined, host.nmState)
        .filter(({ path }) => path.at(-1) === "ip")
        .map(({ value }) => value);
      for (const address of [host.powervs?.ipAddress, host.powervc?.ipAddress, ...configured])
        holders.set(address, `the host ${hostname}`);
    }
  }
  for (const [, { ingress }, at] of whole) {
    const holder = ingress?.address && holders.get(ingress.address);
    if (holder)
      validator.refuse(`${at}.ingress.address`, `${ingress.address} is that of ${holder}. Choose a free address.`);
  }
}

function validateDiscovery({ agent, clusters, dns, pullSecret }: AgentConfig, validator: Validator): void {
  const whole = entriesAt(clusters, "clusters", validator).filter(([, , at]) => validator.valid(at));
  for (const [, cluster, at] of whole) {
    const supplied = cluster.suppliedObjects?.includes("pullSecret") && !cluster.pullSecret && !pullSecret;
    if (supplied && validator.valid("pullSecret") && imageNeeds(cluster).length > 0)
      validator.refuse(`${at}.discovery`, "needs a pull secret of its own. Set pullSecret, or `enabled: false` here.");
    const sized = Object.values(cluster.nodePools).filter((pool) => boundsOf(sizeOfPool(pool))[1] > 0);
    if (
      dns &&
      !cluster.dnsTargets.apps &&
      !cluster.ingress?.address &&
      sized.length > 0 &&
      !sized.some((pool) => Object.keys(pool.hosts).length > 0)
    )
      validator.refuse(
        `${at}.dnsTargets.apps`,
        "is required, since no pool declares hosts for `*.apps` to point at. Add it, or ingress.address.",
      );
  }
  if (!validator.valid("agent.osImages") || !agent.osImages) return;
  const needs = whole.flatMap(([, cluster]) => imageNeeds(cluster));
  const missing = missingImages(agent.osImages, needs);
  if (missing) validator.refuse("agent.osImages", missing);
  for (const image of planImages(agent.osImages, needs).filter(({ source }) => source.stream))
    validator.attempt(`agent.osImages.${image.index}`, () => osImageOf(image));
}

export const agentSchema: PlatformSchema<AgentConfig> = {
  stack: { shape: stackShape, validations: [validateHosts, validateIngressAddresses, validateDiscovery] },
  cluster: {
    shape: agentClusterShape,
    validations: [validatePublishing, validateArchitecture],
    keys: AGENT_CLUSTER_KEYS,
    defaults: settings.AGENT_DEFAULTS,
  },
  pool: {
    shape: poolShape,
    validations: [validatePoolSize, validateSpareHost],
    keys: AGENT_POOL_KEYS,
    limits: settings.AGENT_POOL_LIMITS,
  },
  usualOperatorSource: "mce",
  publishesDns: true,
  concerns: (config) => [...agentFleetConcerns(config), ...hostConcerns(config)],
  footprint: agentFootprint,
};
