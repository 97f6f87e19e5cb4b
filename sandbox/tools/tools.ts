import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { SANDBOXES } from "../layout";
import { run } from "../processes";
import { toolPath } from "./cache";
import { fromConda, fromGo } from "./mirror";
import { download, releaseOf } from "./releases";
import { type Engine, ENGINES, pluginVersion, VERSIONS } from "./versions";

const PROGRAMS = ["pulumi", "etcd", "kube-apiserver", "kube-controller-manager", "kubectl"];

/** Plugins that Pulumi can download, but that cannot be built from Go modules. */
const DOWNLOAD_ONLY_PLUGINS = ["command", "random", "tls"];

/** Paths, by name. A plugin that is absent gets a stand-in. */
export interface Tools {
  readonly programs: Record<string, string>;
  /** The command line of Pulumi's Node.js host. */
  readonly languageHost: readonly string[];
  readonly plugins: Record<string, string>;
}

export function onPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder && !folder.startsWith(SANDBOXES));
  return folders.map((folder) => join(folder, program)).find(existsSync);
}

export function canUseMirrors(): boolean {
  return Boolean(onPath("micromamba") && onPath("go"));
}

/** Gives the path of that very version of Pulumi, whatever is on PATH. */
export async function getEngine(engine: Engine): Promise<string> {
  if (!canUseMirrors()) return download(releaseOf("pulumi", engine), toolPath(`pulumi-${ENGINES[engine]}`));
  return engine === "oldest" ? fromConda("pulumi") : fromGo("pulumi");
}

/** The engine that SANDBOX_ENGINE asks for. */
function chosenEngine(): Engine | undefined {
  const name = process.env.SANDBOX_ENGINE || undefined;
  if (name === undefined || Object.hasOwn(ENGINES, name)) return name as Engine | undefined;
  throw new Error(`SANDBOX_ENGINE is "${name}". Set it to ${Object.keys(ENGINES).join(" or ")}, or unset it.`);
}

async function findProgram(name: string, engine: Engine | undefined): Promise<string> {
  // A download costs the same for any version. conda-forge has only the oldest, and the newest takes minutes to build.
  const usual = canUseMirrors() ? "oldest" : "newest";
  if (name === "pulumi") return engine ? getEngine(engine) : (onPath(name) ?? getEngine(usual));
  const folder = toolPath(`${name}-${Object.values(VERSIONS).join("-")}`);
  return onPath(name) ?? (canUseMirrors() ? fromConda(name) : download(releaseOf(name), folder));
}

async function findLanguageHost(pulumi: string): Promise<string[]> {
  const bundled = join(dirname(pulumi), "pulumi-language-nodejs");
  const found = existsSync(bundled) ? bundled : onPath("pulumi-language-nodejs");
  return found ? [found] : ["sh", join(__dirname, "old-host.sh"), await fromGo("pulumi-language-nodejs")];
}

async function downloadPlugin(name: string, pulumi: string): Promise<string> {
  const [home, version] = [toolPath("pulumi-home"), pluginVersion(name)];
  const binary = join(home, "plugins", `resource-${name}-v${version}`, `pulumi-resource-${name}`);
  const env = { ...process.env, PULUMI_HOME: home, PULUMI_SKIP_UPDATE_CHECK: "true" };
  if (!existsSync(binary)) await run([pulumi, "plugin", "install", "resource", name, version], { env });
  return binary;
}

async function paths(
  wanted: [string, string | Promise<string | undefined> | undefined][],
): Promise<Record<string, string>> {
  const found = await Promise.all(wanted.map(async ([name, path]) => [name, await path] as const));
  return Object.fromEntries(found.filter((pair): pair is [string, string] => pair[1] !== undefined));
}

export interface ToolOptions {
  /** Adds that provider's real code. */
  readonly realOpenstack?: boolean;
  /** Takes this engine, and not the one on PATH. */
  readonly engine?: Engine;
}

/** Takes each tool from PATH, or else gets it once into the user's cache. */
export async function getTools({ realOpenstack = false, engine = chosenEngine() }: ToolOptions = {}): Promise<Tools> {
  const programs = paths(PROGRAMS.map((name) => [name, findProgram(name, engine)]));
  const pulumi = programs.then((found) => realpathSync(found.pulumi ?? ""));
  const languageHost = pulumi.then(findLanguageHost);
  const plugin = async (name: string): Promise<string | undefined> => {
    if (!canUseMirrors()) return downloadPlugin(name, await pulumi);
    return name === "kubernetes" || name === "openstack" ? fromGo(`pulumi-resource-${name}`) : undefined;
  };
  const names = ["kubernetes", ...DOWNLOAD_ONLY_PLUGINS, ...(realOpenstack ? ["openstack"] : [])];
  const [plugins, host] = await Promise.all([
    paths(names.map((name) => [name, onPath(`pulumi-resource-${name}`) ?? plugin(name)])),
    languageHost,
  ]);
  return { programs: await programs, languageHost: host, plugins };
}
