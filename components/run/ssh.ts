import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execute, type Execution } from "./execute";
import { poll } from "./poll";

export interface SshLogin {
  readonly command: string | string[];
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly privateKey?: string;
  readonly hostKey?: string;
}

/** OpenSSH's exit code when the fault is its own and not the remote command's. */
const SSH_FAILED = 255;

const BUSY_SECONDS = 60;

/** The machine could not be reached, perhaps only for the moment. */
export class Unreachable extends Error {}

function sshCommand({ command, host, port, user, privateKey, hostKey }: SshLogin, folder: string): string[] {
  const file = (name: string, content: string): string => {
    writeFileSync(join(folder, name), content, { mode: 0o600 });
    return `"${join(folder, name)}"`;
  };
  const key = hostKey && /(ssh|ecdsa)-[\w-]+ AAAA\S+/.exec(hostKey)?.[0];
  const options = {
    BatchMode: "yes",
    StrictHostKeyChecking: "yes",
    ConnectTimeout: "20",
    ServerAliveInterval: "15",
    LogLevel: "ERROR",
    ...(privateKey && { IdentityFile: file("key", privateKey), IdentitiesOnly: "yes" }),
    ...(key && {
      HostKeyAlias: "pinned",
      UserKnownHostsFile: file("known_hosts", `pinned ${key}\n`),
      GlobalKnownHostsFile: "/dev/null",
    }),
  };
  const flags = Object.entries(options).flatMap(([name, value]) => ["-o", `${name}=${value}`]);
  return [...[command].flat(), ...flags, "-T", "-p", `${port}`, "-l", user, host];
}

/** Runs a fixed command line on a machine whose host key is known. Values go in `stdin`. */
export async function executeOverSsh(
  login: SshLogin,
  commandLine: string,
  options: { stdin: string; timeoutSeconds: number },
): Promise<Execution> {
  const folder = mkdtempSync(join(tmpdir(), "pulumi-hypershift-"));
  try {
    let run!: Execution;
    await poll(BUSY_SECONDS, async () => {
      run = await execute([...sshCommand(login, folder), commandLine], options);
      // sshd drops some logins when more than ten arrive at once.
      const dropped = /kex_exchange_identification|Connection (closed|reset) by/.test(run.stderr);
      return run.exitCode === SSH_FAILED && dropped ? run.stderr : undefined;
    });
    if (run.exitCode !== SSH_FAILED) return run;
    throw new Unreachable(
      `Could not log in to ${login.host}: ${run.stderr.trim().split("\n").slice(-3).join("\n")}\nCheck its host, user, privateKey and hostKey.`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
