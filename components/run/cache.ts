import { homedir } from "node:os";
import { join } from "node:path";

/** A place in the user's own cache folder. It differs between users, so it is never a resource's input. */
export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pulumi-hypershift", ...parts);
}
