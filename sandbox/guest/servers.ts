import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { routerCertificate } from "../agent/images";
import { confirmReady, kubeconfigText, serverEnvironment } from "../cluster/control-plane";
import { KubeApi, toBase64 } from "../common/kubernetes";
import type { Layout } from "../layout";
import { endingOf, freePorts, startLogged } from "../processes";

const START_SECONDS = 120;

/** One run of a guest's kube-apiserver and kube-controller-manager. If either ends, so does the other. */
export class Servers {
  /** The token of `system:admin`, which never leaves the supervisor. */
  readonly adminToken = randomUUID();
  port = 0;
  /** Why the servers no longer run. */
  ending?: string;
  private readonly children: ChildProcess[] = [];

  constructor(
    private readonly layout: Layout,
    /** Names the guest's files and logs. */
    private readonly id: string,
  ) {}

  /** Gives the controllers' connection, once the API server is ready. */
  async start(etcd: string, prefix: string): Promise<KubeApi> {
    [this.port = 0] = await freePorts(1);
    const server = `https://127.0.0.1:${this.port}`;
    const token = randomUUID();
    const shared = (name: string): string => this.layout.path("cluster", name);
    const users = `${this.adminToken},system:admin,admin,system:masters\n${token},controllers,controllers,system:masters\n`;
    this.run("kube-apiserver", {
      "etcd-servers": etcd,
      "etcd-prefix": prefix,
      // The management cluster's server compacts the whole of etcd.
      "etcd-compaction-interval": 0,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": this.port,
      "endpoint-reconciler-type": "none",
      "service-cluster-ip-range": "127.101.0.0/24",
      "tls-cert-file": shared("certificates/apiserver.crt"),
      "tls-private-key-file": shared("certificates/apiserver.key"),
      "authorization-mode": "RBAC",
      "token-auth-file": this.file("tokens.csv", users),
      // The issuer is also the audience, so no other cluster takes this one's service account tokens.
      "service-account-issuer": `https://${this.id}.sandbox.example`,
      "service-account-key-file": shared("service-accounts.key"),
      "service-account-signing-key-file": shared("service-accounts.key"),
      "disable-admission-plugins": "ServiceAccount",
      // A network plugin's pods are privileged.
      "allow-privileged": true,
      "enable-priority-and-fairness": false,
    });
    const authority = toBase64(routerCertificate(this.layout, "crt"));
    const kubeconfig = this.file("kubeconfig", kubeconfigText(server, authority, token));
    const api = await KubeApi.connect({ kubeconfigFile: kubeconfig });
    await this.untilReady(api);
    // The roles `admin`, `edit` and `view` are empty until they are aggregated.
    const controllers = "garbagecollector,namespace,clusterrole-aggregation";
    this.run("kube-controller-manager", { kubeconfig, controllers, "leader-elect": false, "secure-port": 0 });
    return this.quietOnceEnded(api);
  }

  stop(reason: string): void {
    this.ending ??= reason;
    for (const child of this.children) child.kill("SIGKILL");
  }

  private async untilReady(api: KubeApi): Promise<void> {
    const deadline = Date.now() + START_SECONDS * 1000;
    while (
      !(await confirmReady(api).then(
        () => true,
        () => false,
      ))
    ) {
      if (Date.now() > deadline) this.stop(`kube-apiserver was not ready after ${START_SECONDS} seconds.`);
      if (this.ending) throw new Error(this.ending);
      await sleep(100);
    }
  }

  /** A watch cannot be closed, and would knock for ever at a port that another server may get. */
  private quietOnceEnded(api: KubeApi): KubeApi {
    const quiet = Object.create(api) as KubeApi;
    quiet.request = (...args) => (this.ending ? new Promise<never>(() => {}) : api.request(...args));
    quiet.watch = (...args) => (this.ending ? new Promise<never>(() => {}) : api.watch(...args));
    return quiet;
  }

  private file(name: string, content: string): string {
    mkdirSync(this.layout.path("guests", this.id), { recursive: true });
    writeFileSync(this.layout.path("guests", this.id, name), content, { mode: 0o600 });
    return this.layout.path("guests", this.id, name);
  }

  /** The child stays in the supervisor's process group, and so ends with the sandbox. */
  private run(program: string, flags: Record<string, unknown>): void {
    if (this.ending) throw new Error(this.ending);
    const log = this.layout.path("logs", `guest-${this.id}-${program}.log`);
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
    const child = startLogged([program, ...args], log, { env: serverEnvironment() })
      .on("error", (error) => this.stop(`${program} could not be run: ${error.message}`))
      .on("exit", (code, signal) => this.stop(this.ending ?? endingOf(program, log, signal ?? `exit code ${code}`)));
    this.children.push(child);
  }
}
