import { execute } from "../../components/run/execute";
import { executeOverSsh, type SshLogin } from "../../components/run/ssh";
import { uuidMark } from "./plan";

/** How a step reaches the KVM host, and which stack it acts for. */
export interface HostAccess {
  readonly ssh?: SshLogin;
  readonly sudo: boolean;
  readonly owner: string;
  readonly name: string;
  readonly imageDirectory: string;
  /** The id of the machine that the stack was deployed to. On any other machine, everything would look deleted. */
  readonly machine?: string;
}

export const DOWNLOAD_SECONDS = 3600;

export const STATE_ROOT = "/var/lib/pulumi-hypershift";

/** The folder on the host that keeps a stack's files between runs. Only root may read it. */
export function stateFolder({ owner }: Pick<HostAccess, "owner">): string {
  return `${STATE_ROOT}/${owner}`;
}

export function poolFolder({ imageDirectory, name }: Pick<HostAccess, "imageDirectory" | "name">): string {
  return `${imageDirectory}/${name}`;
}

export function exportFolder(access: Pick<HostAccess, "imageDirectory" | "name">): string {
  return `${poolFolder(access)}.nfs`;
}

/** The file of DNS records lies beside libvirt's own dnsmasq files, where SELinux and AppArmor let dnsmasq read it. */
export function recordsFile({ name }: Pick<HostAccess, "name">): string {
  return `/var/lib/libvirt/dnsmasq/${name}.records`;
}

/** Quotes any text as one word for a POSIX shell. */
export function word(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export const ENVIRONMENT = `export LC_ALL=C LIBVIRT_DEFAULT_URI=qemu:///system PATH="$PATH:/usr/sbin:/sbin"`;

/**
 * A shell command that tests whether libvirt answers. With modular daemons, VMs, networks and pools each have their own
 * daemon, and any of them may be down.
 */
export const LIBVIRT_ANSWERS = "{ virsh net-list && virsh pool-list; } >/dev/null";

const PRELUDE = `
set -eu
umask 077
cd /
${ENVIRONMENT}
fail() { printf '%s\\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }
lock() { mkdir -p "$state"; exec 9>"$state/\${1:-libvirt}.lock"; flock 9; }
this_machine=$(grep . /etc/machine-id 2>/dev/null || uname -n)
[ "$this_machine" = "\${machine:-$this_machine}" ] ||
  fail "this is not the machine that the stack was deployed to. Run this there, or reach it as before."
`;

/** Runs a fixed script as root. The script and its values go on standard input, each value as a quoted variable. */
export async function runOnHost(
  access: HostAccess,
  script: string,
  values: Record<string, string> = {},
  timeoutSeconds = 600,
): Promise<string> {
  const { ssh, sudo, owner, name, machine = "" } = access;
  const places = { state: stateFolder(access), pool: poolFolder(access), records: recordsFile(access) };
  const variables = Object.entries({ ...values, ...places, name, machine, mark: uuidMark(owner) });
  // The braces make the shell read the whole script before it runs any, so no command can consume the rest as input.
  const stdin = `{\n${variables.map(([key, value]) => `${key}=${word(value)}\n`).join("")}${PRELUDE}${script}\n} </dev/null\n`;
  const shell = [...(sudo ? ["sudo", "-n"] : []), "sh", "-s"];
  const options = { stdin, timeoutSeconds };
  const run = await (ssh ? executeOverSsh(ssh, shell.join(" "), options) : execute(shell, options));
  if (run.exitCode === 0) return run.stdout;
  const cause = run.stderr.trim().split("\n").slice(-12).join("\n") || `a command exited with ${run.exitCode}.`;
  throw new Error(`On ${ssh?.host ?? "this machine"}: ${cause}`);
}
