import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { sha256 } from "../input/digest";
import { cachePath } from "../run/cache";

// A step's arguments are state, so the CRDs reach it through the user's cache, under their digest.

const SEPARATOR = "---\n";

export function crdDigest(crds: readonly string[]): string {
  return sha256(crds.join(SEPARATOR));
}

export function storeCrds(crds: readonly string[]): void {
  mkdirSync(cachePath("crds"), { recursive: true });
  const file = cachePath("crds", `${crdDigest(crds)}.yaml`);
  // Renamed into place, since another stack may be reading the same file.
  writeFileSync(`${file}.${process.pid}`, crds.join(SEPARATOR));
  renameSync(`${file}.${process.pid}`, file);
}

export function loadCrds(digest: string): string[] {
  const text = readFileSync(cachePath("crds", `${digest}.yaml`), "utf8");
  if (sha256(text) !== digest) throw new Error("The cached CRDs do not match their digest. Run `pulumi up` again.");
  return text.split(/^---\n/m);
}
