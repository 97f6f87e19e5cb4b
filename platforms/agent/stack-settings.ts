import { isIP } from "node:net";
import { host } from "../../components/input/addresses";
import { boolean, dnsLabel } from "../../components/input/fields";
import { listOf, optional, section, withDefault } from "../../components/input/schema";
import { poolShape } from "../../components/node-pool/settings";
import { publishingShape } from "../../components/hosted-cluster/publishing";
import { discoveryShape, selectorOrNone } from "./settings";

// The keys that a cluster and a pool have in every stack whose nodes are Agents, however its hosts boot.

const targets = listOf(host).refine((given) => given.length === 1 || (given.length > 1 && given.every(isIP)), {
  error: "must be IP addresses, or else one DNS name.",
});

export const agentClusterShape = {
  ...publishingShape,
  agentNamespace: optional(
    dnsLabel,
    "A namespace for the cluster's Agents, which is made if absent and never deleted. Unless set, the cluster has its own: `<namespace>-<cluster>-agents`.",
  ),
  discovery: withDefault(
    section({
      enabled: withDefault(boolean, true, "Whether to make InfraEnvs. Turn it off if all Agents come from others."),
      manualImage: optional(
        boolean,
        "Whether hosts that you boot yourself get a second InfraEnv. Unless set they do where their architecture has `bmc` hosts, whose image works only through Metal3.",
      ),
      ...discoveryShape,
    }),
    {},
    "The discovery images: one InfraEnv per architecture.",
  ),
  dnsTargets: withDefault(
    section({
      api: optional(targets, "What `api` and `api-int` point at, in place of the API's own endpoint."),
      apps: optional(targets, "The load balancer that `*.apps` points at, in place of the hosts' own addresses."),
    }),
    {},
    "What the cluster's DNS records point at: addresses, or one name.",
  ),
};

export const agentPoolShape = {
  replicas: poolShape.replicas.describe(
    "The number of nodes. It is the number of hosts unless this or `autoScaling` is set.",
  ),
  agentLabelSelector: optional(
    selectorOrNone,
    "Which Agents the pool takes: `matchLabels` and `matchExpressions`, or `none` for any. Unless set it takes its own hosts, or with no hosts the Agents of its architecture that no stack declares.",
  ),
};
