import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { KubeApi } from "../common/kubernetes";
import type { Layout } from "../layout";
import { endingOf, eventually, freePorts, startLogged } from "../processes";

const START_SECONDS = 120;

/** The sandbox's own controllers sign in as this user, whom the audit log leaves out. */
const CONTROLLERS = "controllers";

const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [
    { level: "None", users: ["system:apiserver", CONTROLLERS] },
    { level: "Request", verbs: ["delete"] },
    { level: "Metadata" },
  ],
};

/** An API server spends much of its start on collecting garbage, unless its heap may grow. */
export function serverEnvironment(): NodeJS.ProcessEnv {
  return { GOGC: "400", GOMEMLIMIT: "1GiB", ...process.env };
}

export function kubeconfigText(server: string, certificateAuthority: string, token: string): string {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "sandbox", cluster: { server, "certificate-authority-data": certificateAuthority } }],
    users: [{ name: "sandbox", user: { token } }],
    contexts: [{ name: "sandbox", context: { cluster: "sandbox", user: "sandbox" } }],
    "current-context": "sandbox",
  });
}

export interface ControlPlane {
  /** The controllers' connection. */
  readonly api: KubeApi;
  /** The URL of etcd, which the guests share. */
  readonly etcd: string;
}

/** Real etcd, kube-apiserver and kube-controller-manager on loopback. */
export async function startControlPlane(layout: Layout, onExit: (reason: string) => void): Promise<ControlPlane> {
  const file = (name: string, content?: string): string => {
    if (content) writeFileSync(layout.path("cluster", name), content, { mode: 0o600 });
    return layout.path("cluster", name);
  };
  const start = (program: string, flags: Record<string, unknown>): void => {
    const log = layout.path("logs", `${program}.log`);
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
    startLogged([program, ...args], log, { env: serverEnvironment() })
      .on("error", (error) => onExit(`${program} could not be run: ${error.message}`))
      .on("exit", (code, signal) => onExit(endingOf(program, log, signal ?? `exit code ${code}`)));
  };
  mkdirSync(layout.path("cluster"));
  const [etcd = "", peer, server = ""] = (await freePorts(3)).map(
    (port, index) => `${index < 2 ? "http" : "https"}://127.0.0.1:${port}`,
  );
  const tokens = { admin: randomUUID(), [CONTROLLERS]: randomUUID() };
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const signingKey = file("service-accounts.key", privateKey.export({ type: "pkcs1", format: "pem" }).toString());

  start("etcd", {
    "data-dir": file("etcd"),
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "unsafe-no-fsync": true,
    "log-level": "warn",
  });
  // Each server waits only some seconds for the one before it, which is too little on a busy machine.
  await eventually("etcd", START_SECONDS, async () => (await fetch(`${etcd}/health`)).ok);
  start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": new URL(server).port,
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "127.100.0.0/24",
    "cert-dir": file("certificates"),
    "authorization-mode": "RBAC",
    "token-auth-file": file(
      "tokens.csv",
      Object.entries(tokens)
        .map(([user, token]) => `${token},${user},${user},system:masters\n`)
        .join(""),
    ),
    "service-account-issuer": server,
    "service-account-key-file": signingKey,
    "service-account-signing-key-file": signingKey,
    // No kubelet would ever report a node as ready, and no pod runs to need a token.
    "disable-admission-plugins": "TaintNodesByCondition,ServiceAccount",
    "audit-policy-file": file("audit-policy.yaml", stringify(AUDIT_POLICY)),
    "audit-log-path": layout.auditLog,
  });

  const api = await eventually("kube-apiserver", START_SECONDS, async () => {
    const authority = readFileSync(file("certificates/apiserver.crt"), "base64");
    writeFileSync(layout.kubeconfig, kubeconfigText(server, authority, tokens.admin), { mode: 0o600 });
    const connection = await KubeApi.connect({
      kubeconfigFile: file("kubeconfig", kubeconfigText(server, authority, tokens[CONTROLLERS])),
    });
    await confirmReady(connection);
    return connection;
  });
  // Without these two controllers, deletes hang.
  start("kube-controller-manager", {
    kubeconfig: file("kubeconfig"),
    controllers: "garbagecollector,namespace",
    "leader-elect": false,
    "secure-port": 0,
  });
  return { api, etcd };
}

/** kube-controller-manager gives up after ten seconds of a failing `/healthz`, which may pass later than `/readyz`. */
export async function confirmReady(api: KubeApi): Promise<void> {
  await api.text("/readyz");
  await api.text("/healthz");
  await api.request("/api/v1/namespaces/kube-system");
}
