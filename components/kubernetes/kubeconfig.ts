import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { delimiter } from "node:path";
import { getProxyForUrl } from "proxy-from-env";
import { messageOf } from "../input/invalid";

/** How to reach a cluster. With nothing set, it is the caller's own `KUBECONFIG` and current context. */
export interface ClusterAccess {
  /** A path, relative to the project's folder. */
  readonly kubeconfigFile?: string;
  /** A kubeconfig's text, for a cluster that the same stack creates. */
  readonly kubeconfig?: string;
  readonly context?: string;
}

export interface Endpoint {
  readonly server: string;
  signIn(options: RequestOptions): Promise<void>;
}

const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$)/;

/** Chooses the cluster and the proxy that the Kubernetes provider would, or the checks would look at another cluster. */
export async function loadKubeconfig({ kubeconfigFile, kubeconfig, context }: ClusterAccess): Promise<Endpoint> {
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  type Config = InstanceType<typeof KubeConfig>;
  const load = (read: (config: Config) => void): Config => {
    const config = new KubeConfig();
    try {
      read(config);
    } catch (error) {
      // The lines after the first quote the file, tokens included.
      throw new Error(`the kubeconfig cannot be read (${messageOf(error).split("\n")[0]}).`);
    }
    return config;
  };
  const files = kubeconfigFile ? [kubeconfigFile] : process.env.KUBECONFIG?.split(delimiter).filter(existsSync);
  const parts = kubeconfig
    ? [load((config) => config.loadFromString(kubeconfig))]
    : kubeconfigFile || process.env.KUBECONFIG
      ? (files ?? []).map((file) => load((config) => config.loadFromFile(file)))
      : // Having found nothing, the library guesses at a server on this machine.
        [load((config) => config.loadFromDefault())].filter(
          ({ currentContext }) => currentContext !== "loaded-context",
        );
  if (parts.length === 0) throw new Error("there is no kubeconfig.");

  // As in kubectl, the first file wins. The library's own merge lets the last one choose the context.
  const merged = new KubeConfig();
  merged.loadFromOptions({
    currentContext: context ?? parts.find(({ currentContext }) => currentContext)?.currentContext ?? "",
    contexts: parts.flatMap(({ contexts }) => contexts),
    users: parts.flatMap(({ users }) => users),
    clusters: parts
      .flatMap(({ clusters }) => clusters)
      .map((cluster) => ({
        ...cluster,
        proxyUrl: cluster.proxyUrl ?? (LOOPBACK.test(cluster.server) ? "" : getProxyForUrl(cluster.server)),
      })),
  });
  const server = merged.getCurrentCluster()?.server;
  if (!server) throw new Error(`the kubeconfig has no ${context ? `context "${context}"` : "current context"}.`);
  return { server: server.replace(/\/+$/, ""), signIn: (options) => merged.applyToHTTPSOptions(options) };
}
