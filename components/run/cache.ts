import { homedir } from "node:os";
import { join } from "node:path";

/** A path in the user's cache folder. It differs between users, so it must never be a resource's input. */
export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pulumi-hypershift", ...parts);
}
