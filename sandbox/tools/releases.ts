import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { EnvHttpProxyAgent, fetch } from "undici";
import { run } from "../processes";
import { type Engine, ENGINES, TODAY, VERSIONS } from "./versions";

/** A file that its makers publish, and the list of checksums that they publish beside it. */
export interface Release {
  readonly url: string;
  readonly checksumsUrl: string;
  /** Where the program is, once an archive is unpacked. */
  readonly program: string;
}

export function releaseOf(tool: string, engine: Engine = "newest"): Release {
  if (process.platform !== "linux") {
    throw new Error(
      `${tool} is not on PATH, and the sandbox downloads it for Linux only. Install it, or use a Linux machine.`,
    );
  }
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  if (tool === "pulumi") {
    const version = ENGINES[engine];
    const folder = `https://github.com/pulumi/pulumi/releases/download/v${version}`;
    const url = `${folder}/pulumi-v${version}-linux-${process.arch}.tar.gz`;
    return { url, checksumsUrl: `${folder}/pulumi-${version}-checksums.txt`, program: "pulumi/pulumi" };
  }
  if (tool === "node") {
    const folder = `https://nodejs.org/dist/v${TODAY.node}`;
    const name = `node-v${TODAY.node}-linux-${process.arch}`;
    return { url: `${folder}/${name}.tar.gz`, checksumsUrl: `${folder}/SHASUMS256.txt`, program: `${name}/bin/node` };
  }
  if (tool === "etcd") {
    const folder = `https://github.com/etcd-io/etcd/releases/download/v${VERSIONS.etcd}`;
    const name = `etcd-v${VERSIONS.etcd}-linux-${arch}`;
    return { url: `${folder}/${name}.tar.gz`, checksumsUrl: `${folder}/SHA256SUMS`, program: `${name}/etcd` };
  }
  const url = `https://dl.k8s.io/release/v${VERSIONS.kubernetes}.${VERSIONS.kubernetesPatch}/bin/linux/${arch}/${tool}`;
  return { url, checksumsUrl: `${url}.sha256`, program: tool };
}

async function get(url: string): Promise<Buffer> {
  const response = await fetch(url, { dispatcher: new EnvHttpProxyAgent() });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}

/** Gives the path of the program. `folder` appears only when the download is whole and verified. */
export async function download({ url, checksumsUrl, program }: Release, folder: string): Promise<string> {
  if (existsSync(folder)) return join(folder, program);
  console.error(`Downloading ${url}`);
  const name = basename(url);
  const [bytes, checksums] = await Promise.all([get(url), get(checksumsUrl)]);
  const entries = checksums
    .toString()
    .trim()
    .split("\n")
    .map((line) => line.split(/\s+\*?/));
  const published = entries.find(([, file = name]) => basename(file) === name)?.[0];
  if (createHash("sha256").update(bytes).digest("hex") !== published) {
    throw new Error(`${url} does not have the checksum that ${checksumsUrl} gives. Try again.`);
  }
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  writeFileSync(join(partial, name), bytes, { mode: 0o755 });
  if (name.endsWith(".tar.gz")) {
    await run(["tar", "-xzf", name], { cwd: partial });
    rmSync(join(partial, name));
  }
  renameSync(partial, folder);
  return join(folder, program);
}
