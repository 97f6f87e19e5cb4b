import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";
import type { ClusterEntry, ExecEntry } from "./kubeconfig-files";

/** Long enough for a person to sign in through a browser. */
const PLUGIN_SECONDS = 300;

/** The `status` of an ExecCredential. */
export interface Credential {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
  readonly expirationTimestamp?: string;
}

/** A kubeconfig's credential plugin, run as client-go's plugin/pkg/client/auth/exec runs it. */
export class ExecPlugin {
  private running?: Promise<Credential>;
  private last?: Credential;

  constructor(
    private readonly exec: ExecEntry,
    private readonly cluster: ClusterEntry,
    private readonly authority: string | undefined,
  ) {}

  /** Concurrent requests share one run of the plugin, and its credential is reused until it expires. */
  async credential(): Promise<Credential> {
    const expiry = this.last?.expirationTimestamp;
    if (this.last && (!expiry || Date.parse(expiry) > Date.now())) return this.last;
    this.running ??= this.run().finally(() => (this.running = undefined));
    return (this.last = await this.running);
  }

  private execInfo(): string {
    const { server, extensions, ...rest } = this.cluster;
    const cluster = {
      server,
      "tls-server-name": rest["tls-server-name"],
      "insecure-skip-tls-verify": rest["insecure-skip-tls-verify"] || undefined,
      "certificate-authority-data": this.authority && Buffer.from(this.authority).toString("base64"),
      "proxy-url": rest["proxy-url"],
      config: extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension ?? null,
    };
    const spec = { cluster: this.exec.provideClusterInfo ? cluster : undefined, interactive: false };
    return JSON.stringify({ kind: "ExecCredential", apiVersion: this.exec.apiVersion, spec });
  }

  private async run(): Promise<Credential> {
    const { command, args, env, installHint } = this.exec;
    const plugin = `the kubeconfig's plugin \`${command}\``;
    const variables = Object.fromEntries((env ?? []).map(({ name, value }) => [name, value]));
    const running = promisify(execFile)(command, args ?? [], {
      env: { ...process.env, ...variables, KUBERNETES_EXEC_INFO: this.execInfo() },
      timeout: PLUGIN_SECONDS * 1000,
    });
    running.child.stdin?.end();
    // Node's own message is left out, since it repeats the arguments, which may hold a client secret.
    const { stdout } = await running.catch(({ code, killed, stderr }: ExecFileException) => {
      if (code === "ENOENT") throw new Error(`${plugin} was not found${installHint ? ` (${installHint.trim()})` : ""}`);
      if (killed) throw new Error(`${plugin} did not finish in ${PLUGIN_SECONDS} seconds`);
      throw new Error(`${plugin} failed (${stderr?.trim() || code})`);
    });
    const status = statusOf(stdout);
    if (!status?.token && !status?.clientKeyData) throw new Error(`${plugin} gave no token or certificate`);
    return status;
  }
}

/** Swallows a parse error, because its message would quote the plugin's output, and with it the token. */
function statusOf(output: string): Credential | undefined {
  try {
    return (JSON.parse(output) as { status?: Credential }).status;
  } catch {
    return undefined;
  }
}
