import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Invalid, messageOf } from "../../components/input/invalid";
import { execute } from "../../components/run/execute";

// The package that runs this command, whether it is installed or a checkout.

export interface OwnManifest {
  readonly name: string;
  readonly version: string;
  readonly files: string[];
  readonly peerDependencies: Record<string, string>;
  readonly peerDependenciesMeta: Record<string, unknown>;
  readonly devDependencies: Record<string, string>;
}

/** A package can import itself by name, which finds its top folder from the source and from `dist/` alike. */
export const ROOT = dirname(require.resolve("pulumi-hypershift/package.json"));

export function ownFile(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export const OWN = JSON.parse(ownFile("package.json")) as OwnManifest;

/** Where a repository keeps its copy of the package. The file has the name that `pack` gives it. */
export const TARBALL = `vendor/${OWN.name}-${OWN.version}.tgz`;

/** An installed package has no source to build, so the copy has no scripts, one of which `pack` would run. */
function copyInstalled(to: string): string {
  for (const path of [...OWN.files, "README.md"]) cpSync(join(ROOT, path), join(to, path), { recursive: true });
  writeFileSync(join(to, "package.json"), `${JSON.stringify({ ...OWN, scripts: undefined }, undefined, 2)}\n`);
  return to;
}

/** Packs this very package, and gives the tarball. A checkout builds itself as it is packed. */
export async function packOwn(manager: string): Promise<Buffer> {
  const temporary = mkdtempSync(join(tmpdir(), `${OWN.name}-`));
  try {
    const destination = join(temporary, dirname(TARBALL));
    mkdirSync(destination);
    const isCheckout = existsSync(join(ROOT, "scripts", "build.ts"));
    const cwd = isCheckout ? ROOT : copyInstalled(join(temporary, "package"));
    const pack = isCheckout ? ["npm", "pack", "--ignore-scripts=false"] : [manager, "pack"];
    const { exitCode, stderr } = await execute([...pack, "--pack-destination", destination], {
      cwd,
      timeoutSeconds: 600,
    });
    if (exitCode !== 0) throw new Error(stderr.trim());
    return readFileSync(join(temporary, TARBALL));
  } catch (error) {
    throw new Invalid(`Nothing was written, since the package could not be packed: ${messageOf(error)}`);
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
