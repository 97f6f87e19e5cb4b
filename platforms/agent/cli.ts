import { controlPlaneNamespace } from "../../components/hypershift/names";
import { Invalid, show } from "../../components/input/invalid";
import { type JsonObject, pruned, setAt } from "../../components/input/json";
import type { CliPlatform, PlatformAdoption, PlatformConversion } from "../../components/platform/cli";
import { flag } from "../../components/platform/flags";

const NO_DISCOVERY =
  "the stack makes no InfraEnv, and its pools take Agents that you approve. To have it boot and approve hosts, remove `discovery` and list them under each pool's `hosts`.";

const REQUIREMENT =
  /^(?<not>!)?\s*(?<key>[\w./-]+)(?:\s*(?<sign>==?|!=)\s*(?<value>[\w.-]*)|\s+(?<set>in|notin)\s*\((?<list>[\w.,\s-]*)\))?$/;

/** Parses the text form of a label selector, and sorts its expressions and their values as Kubernetes does. */
export function parseSelector(text: string): JsonObject {
  const matchLabels: Record<string, string> = {};
  const matchExpressions: { key: string; operator: string; values?: string[] }[] = [];
  for (const part of text.trim() ? text.split(/,(?![^(]*\))/) : []) {
    const { not, key, sign, value = "", set, list = "" } = REQUIREMENT.exec(part.trim())?.groups ?? {};
    if (!key || (not && (sign ?? set)))
      throw new Invalid(`${show(part)} is not a condition such as size=large or zone in (a,b). Correct it.`);
    const values = [...new Set(list.split(",").map((item) => item.trim()))].sort();
    if (set) matchExpressions.push({ key, operator: set === "in" ? "In" : "NotIn", values });
    else if (sign === "!=") matchExpressions.push({ key, operator: "NotIn", values: [value] });
    else if (sign) matchLabels[key] = value;
    else matchExpressions.push({ key, operator: not ? "DoesNotExist" : "Exists" });
  }
  matchExpressions.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return (pruned({ matchLabels, matchExpressions }) ?? {}) as JsonObject;
}

const convert: PlatformConversion = {
  clusterFlags: {
    "agent-namespace": flag.text("cluster.agentNamespace"),
    "api-server-address": flag.text("cluster.apiServerAddress"),
    "default-dual": flag.custom("boolean", (dual, { cluster, flags, note }) => {
      if (!dual) return;
      if (flags.has("cluster-cidr") || flags.has("service-cidr"))
        note("--cluster-cidr and --service-cidr are left out: with --default-dual the CLI ignores them.");
      setAt(cluster, "networking.clusterNetwork", ["10.132.0.0/14", "fd01::/48"]);
      setAt(cluster, "networking.serviceNetwork", ["172.31.0.0/16", "fd02::/112"]);
    }),
  },
  poolFlags: { agentLabelSelector: flag.text("pool.agentLabelSelector", parseSelector) },
  finish({ program, creates, name, namespace, cluster, pool, note }) {
    // Without a selector, `create nodepool` writes an empty one and `create cluster` none.
    pool.agentLabelSelector ??= creates === "cluster" ? "none" : {};
    if (creates === "nodepool") {
      if (program === "hypershift") pool.upgradeType ??= "Replace";
      return;
    }
    if (!cluster.agentNamespace)
      note("the CLI requires --agent-namespace. Without it, the cluster gets one of its own.");
    if (cluster.agentNamespace === controlPlaneNamespace(namespace, name))
      note(
        "agentNamespace is the control plane's own, which the operator deletes with the cluster, Agents and all. For a new cluster, remove the key.",
      );
    cluster.baseDomain ??= "example.com";
    cluster.discovery = { enabled: false };
    note(NO_DISCOVERY);
    if (cluster.apiServerAddress) return;
    cluster.apiServerAddress = "<address>";
    note(
      "the CLI takes the API's address from a node of the management cluster, and it can never change. Fill in apiServerAddress; a cluster that exists has it in spec.services.",
    );
  },
};

const adopt: PlatformAdoption = {
  cluster({ cluster, note }) {
    cluster.discovery = { enabled: false };
    note(NO_DISCOVERY);
  },
};

export const agentCli: CliPlatform = { convert, adopt };
