import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseYaml } from "../input/files";
import { messageOf } from "../input/invalid";
import { isPlainObject } from "../input/json";

/** How to reach a cluster. With nothing set, it is the caller's own `KUBECONFIG` and current context. */
export interface ClusterAccess {
  /** A path, relative to the project's folder. */
  readonly kubeconfigFile?: string;
  /** A kubeconfig's text, for a cluster that the same stack creates. */
  readonly kubeconfig?: string;
  readonly context?: string;
}

export interface ClusterEntry {
  readonly server: string;
  readonly "certificate-authority"?: string;
  readonly "certificate-authority-data"?: string;
  readonly "insecure-skip-tls-verify"?: boolean;
  readonly "tls-server-name"?: string;
  readonly "proxy-url"?: string;
  readonly extensions?: readonly { readonly name: string; readonly extension?: unknown }[] | null;
}

export interface ExecEntry {
  readonly apiVersion?: string;
  readonly command: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly provideClusterInfo?: boolean;
  readonly installHint?: string;
}

export interface UserEntry {
  readonly token?: string;
  readonly tokenFile?: string;
  readonly username?: string;
  readonly password?: string;
  readonly "client-certificate"?: string;
  readonly "client-certificate-data"?: string;
  readonly "client-key"?: string;
  readonly "client-key-data"?: string;
  readonly "auth-provider"?: object;
  readonly exec?: ExecEntry;
  readonly as?: string;
  readonly "as-uid"?: string;
  readonly "as-groups"?: string[];
}

/** One kubeconfig context. The paths of the files that it names are absolute. */
export interface Context {
  readonly name?: string;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
}

interface Source {
  readonly folder: string;
  readonly content: Record<string, unknown>;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const FILE_KEYS = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

function readSource(name: string, folder: string, read: () => string): Source {
  try {
    const content = parseYaml(read(), name) ?? {};
    if (isPlainObject(content)) return { folder, content };
    throw new Error(`${name} holds no YAML map`);
  } catch (error) {
    throw new Error(`the kubeconfig cannot be read (${messageOf(error)}).`);
  }
}

function readSources({ kubeconfigFile, kubeconfig }: ClusterAccess): Source[] {
  if (kubeconfig) return [readSource("its text", ".", () => kubeconfig)];
  const listed = (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter);
  const files = kubeconfigFile ? [kubeconfigFile] : listed.filter(existsSync);
  return files.map((file) => readSource(file, dirname(file), () => readFileSync(file, "utf8")));
}

/** The first file with an entry of this name wins. Other entries are not read, so an incomplete one does no harm. */
function findEntry<T>(sources: Source[], kind: "cluster" | "user" | "context", name: unknown): T | undefined {
  for (const { folder, content } of sources) {
    const named = [content[`${kind}s`]].flat().find((item) => isPlainObject(item) && item.name === name);
    if (!isPlainObject(named)) continue;
    const entry: Record<string, unknown> = isPlainObject(named[kind]) ? { ...named[kind] } : {};
    for (const key of FILE_KEYS) if (entry[key]) entry[key] = resolve(folder, String(entry[key]));
    const exec = entry.exec as ExecEntry | undefined;
    // A command without a slash is looked up on PATH.
    if (exec?.command?.includes("/")) entry.exec = { ...exec, command: resolve(folder, exec.command) };
    return entry as T;
  }
  return undefined;
}

/** When this process runs in a pod, the context of that pod's cluster and service account. */
function podContext(): Context | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const tokenFile = join(SERVICE_ACCOUNT, "token");
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return { cluster: { server, "certificate-authority": join(SERVICE_ACCOUNT, "ca.crt") }, user: { tokenFile } };
}

/** The context that kubectl would use, by the rules of client-go's tools/clientcmd. */
export function readContext(access: ClusterAccess): Context {
  const sources = readSources(access);
  if (sources.length === 0) {
    const pod = process.env.KUBECONFIG || access.context ? undefined : podContext();
    if (!pod) throw new Error("there is no kubeconfig.");
    return pod;
  }
  const name = access.context ?? sources.map(({ content }) => content["current-context"]).find(Boolean);
  const context = name ? findEntry<{ cluster?: string; user?: string }>(sources, "context", name) : undefined;
  if (!context) throw new Error(`the kubeconfig has no ${name ? `context "${String(name)}"` : "current context"}.`);
  const cluster = findEntry<ClusterEntry>(sources, "cluster", context.cluster);
  if (!cluster || !/^https?:\/\//i.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new Error(`the kubeconfig's context "${String(name)}" has no cluster whose server is an https:// URL.`);
  }
  return { name: String(name), cluster, user: findEntry<UserEntry>(sources, "user", context.user) ?? {} };
}
