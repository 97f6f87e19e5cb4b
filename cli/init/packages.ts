import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { readText } from "../../components/input/files";
import { Invalid } from "../../components/input/invalid";
import { isPlainObject } from "../../components/input/json";
import { OWN, ROOT, TARBALL } from "./own-package";

/** What a folder needs before Node can run the program in it. */
export interface Packages {
  readonly manager: "npm" | "pnpm";
  /** The text of package.json, if the folder has none. */
  readonly manifest?: string;
  /** Whether the package must be packed into the folder. */
  readonly needsTarball: boolean;
  /** The commands that install what is missing. The package manager edits an existing package.json, and `init` never does. */
  readonly commands: string[];
}

interface Manifest {
  readonly type?: string;
  readonly packageManager?: string;
  readonly dependencies?: Record<string, string>;
  readonly devDependencies?: Record<string, string>;
}

/** Later versions of Pulumi's SDK need Node 22, and pnpm would install them regardless. */
const SDK_FOR_NODE_20 = "~3.248.0";

function readManifest(folder: string): Manifest | undefined {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return undefined;
  const text = readText(file);
  try {
    const manifest: unknown = JSON.parse(text);
    if (isPlainObject(manifest)) return manifest;
  } catch {
    // The parser's message quotes the file, which may hold a token.
  }
  throw new Invalid("Nothing was written, since package.json is not a JSON object. Correct it, or remove it.");
}

function managerOf(folder: string, manifest: Manifest | undefined): Packages["manager"] {
  if (existsSync(join(folder, "pnpm-lock.yaml"))) return "pnpm";
  if (existsSync(join(folder, "package-lock.json"))) return "npm";
  return String(manifest?.packageManager ?? process.env.npm_config_user_agent).startsWith("pnpm") ? "pnpm" : "npm";
}

/** The peers are named too, since with pnpm Pulumi finds only what package.json names. */
function rangesFor(sdks: readonly string[], nodeVersion: string): Record<string, string> {
  const peers = Object.entries(OWN.peerDependencies).filter(
    ([name]) => sdks.includes(name) || !(name in OWN.peerDependenciesMeta),
  );
  return {
    ...Object.fromEntries(peers),
    ...(parseInt(nodeVersion) < 22 && { "@pulumi/pulumi": SDK_FOR_NODE_20 }),
    tsx: `^${OWN.devDependencies.tsx}`,
  };
}

/**
 * Whether the folder's dependency gave the package that is running, and would give it to a colleague and to a workflow
 * too. A path outside the repository would not, and a git URL needs a build and the right to read that repository.
 */
function isPortable(folder: string, source: string | undefined): boolean {
  const installed = join(folder, "node_modules", OWN.name);
  if (!source?.endsWith(".tgz") || !existsSync(installed) || realpathSync(installed) !== ROOT) return false;
  if (source.startsWith("https://")) return true;
  const path = posix.normalize(source.replace(/^file:/, ""));
  return !/^(\.\.\/|[/~]|\w+:)/.test(path) && existsSync(join(folder, path));
}

export function packagesFor(folder: string, sdks: readonly string[], nodeVersion = process.versions.node): Packages {
  const existing = readManifest(folder);
  const manager = managerOf(folder, existing);
  const ranges = rangesFor(sdks, nodeVersion);
  // No package needs its install script, and pnpm fails over scripts that nobody has approved.
  const installAll = `${manager} install --ignore-scripts`;
  // The package is on no registry, so its bare name would fetch whatever a stranger has published under it.
  const source = `file:${TARBALL}`;
  if (!existing) {
    const manifest = { private: true, type: "commonjs", dependencies: { ...ranges, [OWN.name]: source } };
    return {
      manager,
      manifest: `${JSON.stringify(manifest, undefined, 2)}\n`,
      needsTarball: true,
      commands: [installAll],
    };
  }
  const declared = { ...existing.devDependencies, ...existing.dependencies };
  const needsTarball = !isPortable(folder, declared[OWN.name]);
  const missing = [
    ...(needsTarball && declared[OWN.name] !== source ? [`./${TARBALL}`] : []),
    ...Object.entries(ranges).flatMap(([name, range]) => (name in declared ? [] : `"${name}@${range}"`)),
  ];
  const add = `${manager} ${manager === "npm" ? "install" : "add"} --ignore-scripts ${missing.join(" ")}`;
  const commands = [
    // `pnpm init` writes this type, under which index.ts cannot be loaded.
    ...(existing.type === "module" ? [`${manager} pkg set type=commonjs`] : []),
    missing.length > 0 ? add : installAll,
  ];
  return { manager, needsTarball, commands };
}
