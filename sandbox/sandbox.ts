import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ibmCloudVariables } from "./agent/environment";
import { type Layout, nodeCommand } from "./layout";
import { endingOf, eventually, startLogged, writeLauncher } from "./processes";
import type { Tools } from "./tools/tools";
import { pluginVersion, VERSIONS } from "./tools/versions";

/** It protects nothing: a sandbox holds only made-up secrets. */
const PASSPHRASE = "sandbox";

/** The files of `plugins/` and `programs/`. */
const STAND_IN_PLUGINS = ["command", "random", "tls", "openstack", "azure-native", "azuread"];
const STAND_IN_PROGRAMS = ["hypershift", "sandbox-ssh"];

const START_SECONDS = 300;

/** These keep Pulumi from asking its makers' servers for anything, and from advertising them. */
const STAY_LOCAL = {
  PULUMI_SKIP_UPDATE_CHECK: "true",
  PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  PULUMI_DISABLE_REGISTRY_RESOLVE: "true",
  PULUMI_HIDE_NOTIFICATIONS: "true",
  PULUMI_DISABLE_HINTS: "true",
  PULUMI_SUPPRESS_NEO_LINK: "true",
  PULUMI_NEO: "false",
};

/** The variables with which plain `pulumi` and `kubectl` use a sandbox. */
export function environment(layout: Layout): Record<string, string> {
  const otherFolders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder !== layout.bin && !/node_modules\/(\.bin|.*node-gyp-bin)$/.test(folder));
  return {
    PATH: [layout.bin, ...otherFolders].join(delimiter),
    KUBECONFIG: layout.kubeconfig,
    OS_CLIENT_CONFIG_FILE: layout.cloudsFile,
    NO_PROXY: ["127.0.0.1", ...(process.env.NO_PROXY?.split(",") ?? []).filter((host) => host !== "127.0.0.1")].join(
      ",",
    ),
    ...ibmCloudVariables(layout),
    PULUMI_HOME: layout.path("pulumi"),
    PULUMI_BACKEND_URL: `file://${layout.path("state")}`,
    PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
    ...STAY_LOCAL,
  };
}

/** The caller's variables that would lead away from the sandbox. */
export function foreignVariables(): string[] {
  const leadsAway = (name: string): boolean =>
    /^(OS_|ARM_|AZURE_|IBMCLOUD_)/.test(name) && name !== "OS_CLIENT_CONFIG_FILE";
  return Object.keys(process.env).filter(leadsAway);
}

export function processEnvironment(layout: Layout): NodeJS.ProcessEnv {
  const foreign = foreignVariables();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreign.includes(name))),
    ...environment(layout),
  };
}

function install(layout: Layout, { programs, languageHost, plugins }: Tools): void {
  for (const folder of ["bin", "logs", "state"]) mkdirSync(layout.path(folder), { recursive: true });
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(layout.bin, name));
  for (const name of STAND_IN_PROGRAMS) writeLauncher(join(layout.bin, name), nodeCommand(`programs/${name}.ts`));
  // Pulumi warns on each run of a plugin that it finds on PATH.
  const hostFolder = layout.path("pulumi", "plugins", `language-nodejs-v${VERSIONS.pulumi}`);
  mkdirSync(hostFolder, { recursive: true });
  writeLauncher(join(hostFolder, "pulumi-language-nodejs"), [...languageHost]);
  for (const name of new Set([...Object.keys(plugins), ...STAND_IN_PLUGINS])) {
    const folder = layout.path("pulumi", "plugins", `resource-${name}-v${pluginVersion(name)}`);
    const real = plugins[name];
    mkdirSync(folder, { recursive: true });
    const standIn = ["env", `SANDBOX_CLOUDS_FILE=${layout.cloudsFile}`, ...nodeCommand(`plugins/${name}.ts`)];
    writeLauncher(join(folder, `pulumi-resource-${name}`), real ? [real] : standIn);
  }
}

/** The supervisor's process id. An id that another program has got since a reboot does not count. */
export function runningSupervisor(layout: Layout): number | undefined {
  if (!existsSync(layout.readyFile)) return undefined;
  const pid = Number(readFileSync(layout.readyFile, "utf8"));
  const { stdout } = spawnSync("ps", ["-ww", "-o", "args=", "-p", `${pid}`], { encoding: "utf8" });
  return stdout.includes("supervisor.ts") && stdout.includes(layout.root) ? pid : undefined;
}

/** Why a sandbox that nobody stopped no longer runs. */
export function failureOf(layout: Layout): string | undefined {
  if (existsSync(layout.failureFile)) return readFileSync(layout.failureFile, "utf8");
  if (!existsSync(layout.readyFile) || runningSupervisor(layout)) return undefined;
  return endingOf("The sandbox's supervisor", layout.supervisorLog);
}

/** Starts afresh, in the background. With `endsWith`, it stops by itself when that process is gone. */
export async function startSandbox(
  layout: Layout,
  tools: Tools,
  { endsWith, keepProjects }: { endsWith?: number; keepProjects?: boolean } = {},
): Promise<void> {
  await stopSandbox(layout, { keepProjects });
  install(layout, tools);
  const command = [...nodeCommand("supervisor.ts"), layout.root, ...(endsWith ? [`${endsWith}`] : [])];
  const supervisor = startLogged(command, layout.supervisorLog, { detached: true, env: processEnvironment(layout) });
  supervisor.unref();
  const hasEnded = (): boolean => supervisor.exitCode !== null || supervisor.signalCode !== null;
  await eventually("the sandbox", START_SECONDS, () => existsSync(layout.readyFile) || hasEnded());
  if (!hasEnded()) return;
  const failure = failureOf(layout) ?? endingOf("Its supervisor", layout.supervisorLog);
  throw new Error(`The sandbox did not start. ${failure}`);
}

/** The sandbox's process group, while anything in it runs. The servers outlive a supervisor that was killed. */
function runningGroup(layout: Layout): number | undefined {
  if (!existsSync(layout.readyFile)) return undefined;
  const group = Number(readFileSync(layout.readyFile, "utf8"));
  const { stdout } = spawnSync("ps", ["-ww", "-o", "args=", "--sid", `${group}`], { encoding: "utf8" });
  return stdout.includes(layout.root) ? group : undefined;
}

export async function stopSandbox(layout: Layout, { keepProjects = false } = {}): Promise<void> {
  const group = runningGroup(layout);
  if (group) {
    // The supervisor leads a process group that holds the servers and nothing else. Their data is about to go.
    process.kill(-group, "SIGKILL");
    await eventually("stopping the sandbox", 30, () => !runningGroup(layout));
  }
  const doomed =
    keepProjects && existsSync(layout.root) ? readdirSync(layout.root).map((name) => layout.path(name)) : [layout.root];
  for (const path of doomed)
    if (path !== layout.projects) rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}
