import { existsSync } from "node:fs";
import { join } from "node:path";
import { condaEnvironment, fromGo } from "./mirror";
import { onPath } from "./tools";

/** The programs of the backup drill, by path. Nothing else needs them. */
export interface BackupTools {
  readonly velero: string;
  readonly awsPlugin: string;
  readonly weed: string;
}

async function findSeaweed(): Promise<string> {
  const found =
    onPath("weed") ?? (onPath("micromamba") && join(await condaEnvironment("SeaweedFS", ["seaweedfs"]), "weed"));
  if (!found || !existsSync(found))
    throw new Error("The backup drill needs SeaweedFS. Put `weed` or `micromamba` on PATH.");
  return found;
}

async function buildVelero(): Promise<Omit<BackupTools, "weed">> {
  if (!onPath("go")) throw new Error("The backup drill builds Velero from its source. Put `go` on PATH.");
  // One after the other, since the plugin is mostly made of the server's packages.
  return { velero: await fromGo("velero"), awsPlugin: await fromGo("velero-plugin-for-aws") };
}

export async function getBackupTools(): Promise<BackupTools> {
  const [built, weed] = await Promise.all([buildVelero(), findSeaweed()]);
  return { ...built, weed };
}
