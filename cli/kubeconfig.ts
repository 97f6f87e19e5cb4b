import { stringify } from "yaml";
import type { LiveCluster, Reference } from "../components/hypershift/hosted-cluster-api";
import { parseYaml } from "../components/input/files";
import { Invalid, show } from "../components/input/invalid";
import { isPlainObject, type JsonObject } from "../components/input/json";
import { listAt } from "../components/input/lists";
import { HOSTED_CLUSTER, SECRET, secretText } from "../components/kubernetes/objects";
import { connect, type ConnectOptions, unreadable } from "./connect";

/** HyperShift gives the entries of both kubeconfigs the same names, so those of the custom one get this prefix. */
const CUSTOM = "custom-";

function parsed(text: string, title: string): JsonObject {
  try {
    const content = parseYaml(text, title);
    if (isPlainObject(content)) return content;
  } catch {
    // The parser's own message could quote a line of the Secret.
  }
  throw new Invalid(`The Secret of ${title} holds no kubeconfig. Check that the HyperShift operator runs.`);
}

/** One kubeconfig with the contexts of both, since two documents in one file would be of no use to kubectl. */
function merged(usual: JsonObject, custom: JsonObject): string {
  const renamed = (entry: JsonObject): JsonObject => {
    const { name, context } = entry;
    const references = isPlainObject(context) && {
      context: { ...context, cluster: CUSTOM + String(context.cluster), user: CUSTOM + String(context.user) },
    };
    return { ...entry, name: CUSTOM + String(name), ...references };
  };
  const lists = ["clusters", "users", "contexts"].map((key) => [
    key,
    [...listAt(usual, key), ...listAt(custom, key).filter(isPlainObject).map(renamed)],
  ]);
  const current = CUSTOM + String(custom["current-context"]);
  return stringify({ ...usual, ...Object.fromEntries(lists), "current-context": current }, { lineWidth: 0 });
}

/** Gives a hosted cluster's kubeconfig, and what the user should know of it. */
export async function kubeconfig(target: string, options: ConnectOptions): Promise<{ text: string; note?: string }> {
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9][a-z0-9.-]*)$/.exec(target.trim()) ?? [];
  if (!namespace || !name)
    throw new Invalid(`${show(target)} is not NAMESPACE/NAME. Write one such as clusters/example.`);
  const api = await connect(options);
  const refuse = (error: unknown): never => {
    throw unreadable(error, api.server);
  };
  const cluster = await api.get<LiveCluster>({ ...HOSTED_CLUSTER, namespace, name }).catch(refuse);
  if (!cluster)
    throw new Invalid(`${api.server} has no HostedCluster ${target}. \`pulumi-hypershift status\` lists those it has.`);

  const read = async (reference: Reference | undefined): Promise<string | undefined> =>
    reference?.name &&
    secretText(await api.get({ ...SECRET, namespace, name: reference.name }).catch(refuse), "kubeconfig");
  const [usual, custom] = await Promise.all([read(cluster.status?.kubeconfig), read(cluster.status?.customKubeconfig)]);
  if (!usual) throw new Invalid(`${target} has no kubeconfig yet. \`pulumi-hypershift status ${target}\` says why.`);
  if (custom) {
    const note = `the current context uses the custom API name. The contexts without "${CUSTOM}" use the usual address.`;
    return { text: merged(parsed(usual, target), parsed(custom, target)), note };
  }
  const isDue = cluster.spec?.kubeAPIServerDNSName;
  return { text: usual, note: isDue ? "the custom kubeconfig is not there yet, so this is the usual one." : undefined };
}
