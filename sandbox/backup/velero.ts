import { type ChildProcess, execFile } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import { apiPath, type KubeApi, type Manifest, refOf } from "../common/kubernetes";
import type { Layout } from "../layout";
import { eventually, startLogged } from "../processes";

/** Puts the real Velero where the stand-in for OADP runs it from. Without it, the sandbox's catalog has no OADP. */
export function provideVelero(layout: Layout, { velero, awsPlugin }: { velero: string; awsPlugin: string }): void {
  mkdirSync(layout.path("velero", "plugins"), { recursive: true });
  symlinkSync(awsPlugin, layout.path("velero", "plugins", "velero-plugin-for-aws"));
  symlinkSync(velero, layout.path("velero", "velero"));
}

export function hasVelero(layout: Layout): boolean {
  return existsSync(layout.path("velero", "velero"));
}

/** Installs the CRDs that are compiled into this very Velero. */
export async function installVeleroCrds(api: KubeApi, layout: Layout): Promise<void> {
  const { stdout } = await promisify(execFile)(layout.path("velero", "velero"), ["crds"], { maxBuffer: 1 << 26 });
  const crds = JSON.parse(stdout) as Manifest[];
  for (const { apiVersion, kind, metadata, spec } of crds) {
    const crd = { apiVersion, kind, metadata: { name: metadata.name }, spec };
    await api.apply(refOf(crd), JSON.stringify(crd), "sandbox");
  }
  for (const { spec } of crds) {
    const { group, names, versions } = spec as {
      group: string;
      names: { kind: string; plural: string };
      versions: { name: string }[];
    };
    const path = apiPath({ apiVersion: `${group}/${versions[0]?.name}`, kind: names.kind }, names.plural);
    await eventually(names.kind, 30, () => api.request(path));
  }
}

export function startVelero(layout: Layout, namespace: string): ChildProcess {
  const home = layout.path("velero");
  const flags = {
    kubeconfig: layout.path("cluster", "kubeconfig"),
    namespace,
    "plugin-dir": layout.path("velero", "plugins"),
    "metrics-address": "127.0.0.1:0",
    "profiler-address": "",
    "store-validation-frequency": "5s",
    "backup-sync-period": "5s",
  };
  // It gets none of the caller's variables, so the AWS SDK has only the location's address and key.
  const env = {
    HOME: home,
    TMPDIR: home,
    // A socket's path has at most 108 bytes.
    PLUGIN_UNIX_SOCKET_DIR: tmpdir(),
    AWS_EC2_METADATA_DISABLED: "true",
    VELERO_NAMESPACE: namespace,
  };
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  return startLogged([layout.path("velero", "velero"), "server", ...args], layout.path("logs", "velero.log"), { env });
}
