import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { sha256 } from "../input/digest";
import { cachePath } from "../run/cache";

// A step's arguments are stored in the state, so the step gets only a digest and reads the CRDs from the user's cache.

const SEPARATOR = "---\n";

export function crdDigest(crds: readonly string[]): string {
  return sha256(crds.join(SEPARATOR));
}

export function storeCrds(crds: readonly string[]): void {
  mkdirSync(cachePath("crds"), { recursive: true });
  const file = cachePath("crds", `${crdDigest(crds)}.yaml`);
  // The file is written under another name and then renamed, since another stack may be reading it.
  writeFileSync(`${file}.${process.pid}`, crds.join(SEPARATOR));
  renameSync(`${file}.${process.pid}`, file);
}

export function loadCrds(digest: string): string[] {
  const text = readFileSync(cachePath("crds", `${digest}.yaml`), "utf8");
  if (sha256(text) !== digest) throw new Error("The cached CRDs do not match their digest. Run `pulumi up` again.");
  return text.split(/^---\n/m);
}
