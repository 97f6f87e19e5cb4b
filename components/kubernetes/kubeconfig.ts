import { readFileSync } from "node:fs";
import { Agent, type RequestOptions } from "node:https";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js" with { "resolution-mode": "import" };
import { proxyFor } from "../run/proxy";
import { trustIn } from "../run/trust";
import { ExecPlugin } from "./exec-plugin";
import { ClusterAccess, readContext, type UserEntry } from "./kubeconfig-files";

export type { ClusterAccess };

export interface Endpoint {
  readonly server: string;
  readonly context?: string;
  signIn(options: RequestOptions): Promise<void>;
}

/**
 * A run reads each object that it has written, and a new TLS connection for each read costs more than the read. An idle
 * connection is closed long before a load balancer would drop it, and never keeps the process alive.
 */
const SHARED_CONNECTIONS = { keepAlive: true, timeout: 2000 };

function pemOf(data: string | undefined, file: string | undefined): string | undefined {
  if (data) return Buffer.from(data, "base64").toString();
  return file ? readFileSync(file, "utf8") : undefined;
}

/** The token file is read for each request, because its provider replaces it before the token expires. */
function tokenOf({ token, tokenFile }: UserEntry): string | undefined {
  try {
    return (tokenFile && readFileSync(tokenFile, "utf8").trim()) || token;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

function impersonation(user: UserEntry): Record<string, string | string[]> {
  if (!user.as) return {};
  return {
    "Impersonate-User": user.as,
    ...(user["as-uid"] && { "Impersonate-Uid": user["as-uid"] }),
    ...(user["as-groups"] && { "Impersonate-Group": user["as-groups"] }),
  };
}

/**
 * Returns a function that adds the connection's options to a request. @kubernetes/client-node handles each kind of
 * proxy and `auth-provider`, but takes a second to load, in the program and in each step. A direct connection skips it.
 */
async function connectorFor(cluster: Cluster, user: UserEntry): Promise<(options: RequestOptions) => unknown> {
  const { username, password, "auth-provider": authProvider } = user;
  if (!cluster.proxyUrl && !authProvider && !username) {
    const shared = cluster.server.startsWith("https:") && new Agent(SHARED_CONNECTIONS);
    const direct: RequestOptions = {
      ...(cluster.tlsServerName && { servername: cluster.tlsServerName }),
      ...(cluster.skipTLSVerify && { rejectUnauthorized: false }),
    };
    // A request on a connection that the server has just closed is lost, and only a read is always safe to send again. A
    // watch, which has a timeout of its own, would keep a shared connection for good.
    return (options) => Object.assign(options, direct, { agent: !options.method && !options.timeout && shared });
  }
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const library = new KubeConfig();
  library.loadFromClusterAndUser(cluster, { name: "user", authProvider, username, password });
  return (options) => library.applyToHTTPSOptions(options);
}

/** Reaches the cluster as kubectl and the Kubernetes provider would: the same server, proxy, trust and identity. */
export async function loadKubeconfig(access: ClusterAccess): Promise<Endpoint> {
  const { name, cluster, user: named } = readContext(access);
  const server = cluster.server.replace(/\/+$/, "");
  const isSecure = new URL(server).protocol === "https:";
  // Credentials never travel over plain HTTP.
  const user = isSecure ? named : {};
  const authority = pemOf(cluster["certificate-authority-data"], cluster["certificate-authority"]);
  const skipTLSVerify = !isSecure || cluster["insecure-skip-tls-verify"] === true;
  if (isSecure && skipTLSVerify && authority) {
    throw new Error("the kubeconfig has both a certificate authority and insecure-skip-tls-verify. Remove one.");
  }
  const proxyUrl = cluster["proxy-url"] || proxyFor(server);
  if (proxyUrl && !URL.canParse(proxyUrl)) throw new Error("the proxy's address is not a URL.");
  const trust = skipTLSVerify ? {} : trustIn(authority);
  const cert = pemOf(user["client-certificate-data"], user["client-certificate"]);
  const key = cert && pemOf(user["client-key-data"], user["client-key"]);
  const hasOwnCredential = Boolean(user.token || user.tokenFile || user.username || cert);
  const plugin = user.exec && !hasOwnCredential ? new ExecPlugin(user.exec, cluster, authority) : undefined;

  const tlsServerName = cluster["tls-server-name"] || undefined;
  const connect = await connectorFor({ name: "cluster", server, skipTLSVerify, tlsServerName, proxyUrl }, user);
  return {
    server,
    context: name,
    async signIn(options) {
      const issued = await plugin?.credential();
      const token = issued?.token ?? tokenOf(user);
      Object.assign(options, trust, {
        cert: issued?.clientCertificateData ?? cert,
        key: issued?.clientKeyData ?? key,
        headers: { ...options.headers, ...impersonation(named), ...(token && { Authorization: `Bearer ${token}` }) },
      });
      await connect(options);
    },
  };
}
