import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { ClusterPlatform, DeclaredCluster } from "../../components/hosted-cluster/platform";
import {
  type Publishing,
  publishingConcerns,
  publishingShape,
  servicesFor,
  validatePublishing,
} from "../../components/hosted-cluster/publishing";
import type { PublishedService } from "../../components/hypershift/hosted-cluster-api";
import { host } from "../../components/input/addresses";
import { deepMerge } from "../../components/input/json";
import { isLate } from "../../components/input/outputs";
import type { Later } from "../../components/input/paths";
import { section, type Section } from "../../components/input/schema";
import { qualifiedName } from "../../components/kubernetes/objects";
import { allReady, parseSettings, type Ready } from "../../components/run/component";
import { parseInput, whenKnown, type WithInputs } from "../../components/run/late-input";
import type { Scope } from "../../components/run/scope";
import type { AgentNamespace } from "./agent-namespace";
import { type Agent, interfacesOf } from "./agents";
import { agentBackup } from "./backup";
import { AGENT_DIAGNOSIS } from "./diagnosis";
import { nodeAddresses } from "./endpoints";
import { AGENT } from "./kinds";
import { doomedNamespace } from "./namespace-checks";
import { AGENT_DEFAULTS } from "./settings";
import { AGENT_CLUSTER_KEYS } from "./spec-keys";

const publishingSchema: Section<typeof publishingShape> = section(publishingShape, validatePublishing);

export interface AgentClusterArgs extends WithInputs<Readonly<z.input<typeof publishingSchema>>, "apiServerAddress"> {
  /** Where the cluster's Agents live. */
  readonly agentNamespace: AgentNamespace;
  /**
   * What else must exist before the cluster and outlive it, such as the `AgentService` and its InfraEnvs.
   * @default nothing
   */
  readonly needs?: Ready;
}

/** The `platform` of a HostedCluster whose nodes are Agents. */
export function agentCluster({ agentNamespace, needs, ...args }: AgentClusterArgs): ClusterPlatform {
  const { services, concerns, lateConcerns } = publishingOf(args, agentNamespace.management);
  return {
    spec: () =>
      deepMerge(
        { platform: { type: "Agent" } },
        AGENT_CLUSTER_KEYS.write({ agentNamespace: agentNamespace.namespace }, { services }),
      ),
    rules: AGENT_CLUSTER_KEYS.rules,
    defaults: AGENT_DEFAULTS,
    diagnosis: AGENT_DIAGNOSIS,
    backup: agentBackup(agentNamespace),
    forCluster: (cluster) => ({ check: () => checkIngressAddress(cluster) }),
    concerns,
    lateConcerns,
    needs: allReady(agentNamespace.ready, needs),
    // Without a pull secret there is no InfraEnv, so a shared namespace holds nothing that the stack deletes.
    parts: agentNamespace.shared && !agentNamespace.pullSecretName ? [] : [agentNamespace],
    async checkNew(_live, report, key, settings) {
      if (!settings || settings.namespace === agentNamespace.namespace) return;
      const problem = doomedNamespace(agentNamespace.management, settings.namespace);
      if (problem) report.error(`${key}.namespace`, `${problem} Choose another namespace.`);
    },
  };
}

/** Two machines that answer for one address take each other's traffic. */
function checkIngressAddress({ key, settings, claim }: DeclaredCluster): void {
  const address = settings.ingress?.address;
  if (!address) return;
  void claim.management.inspect(key, "which host has its ingress address", async (live, report) => {
    const byAddress = await live.once("Agents by address", async () => {
      const entries = (await live.list<Agent>(AGENT)).flatMap((one) =>
        interfacesOf(one)
          .flatMap(({ ipV4Addresses = [], ipV6Addresses = [] }) => [...ipV4Addresses, ...ipV6Addresses])
          .map((withPrefix) => [withPrefix.split("/")[0], one] as const),
      );
      return new Map(entries.reverse());
    });
    const agent = byAddress.get(address);
    const holder = agent
      ? `the Agent ${qualifiedName(agent.metadata)}`
      : (await nodeAddresses(live)).includes(address) && "a node of the management cluster";
    if (holder) report.error(`${key}.ingress.address`, `${address} is that of ${holder}. Choose a free address.`);
  });
}

/** If `apiServerAddress` is an Output, the services are an Output too, and their concerns wait until it is known. */
function publishingOf(
  args: Omit<AgentClusterArgs, "agentNamespace" | "needs">,
  scope: Scope,
): { services: Later<PublishedService[]> } & Pick<ClusterPlatform, "concerns" | "lateConcerns"> {
  const withAddress = (apiServerAddress: unknown): Publishing =>
    parseSettings(publishingSchema, { ...args, apiServerAddress }, "agentCluster");
  if (!args.apiServerAddress || !isLate(args.apiServerAddress)) {
    const publishing = withAddress(args.apiServerAddress);
    return {
      services: servicesFor(publishing),
      concerns: (settings) => publishingConcerns({ ...settings, ...publishing }),
    };
  }
  const address = pulumi.output(parseInput(scope, host, args.apiServerAddress, "agentCluster.apiServerAddress"));
  return {
    services: address.apply((known) => servicesFor(withAddress(known))),
    lateConcerns: (settings) =>
      whenKnown(address, (known) => publishingConcerns({ ...settings, ...withAddress(known) })),
  };
}
