import { messageOf } from "../input/invalid";
import { durationSeconds } from "../input/units";
import { type Manifest, refOf } from "../kubernetes/objects";
import { hasStatus, HttpError } from "../run/http";
import { poll } from "../run/poll";
import type { Connection, Limit } from "./connection";

export const FIELD_MANAGER = "pulumi-hypershift";

export interface Attempt {
  /** It holds no promise and no output. */
  readonly manifest: Manifest;
  readonly isPatch: boolean;
  readonly limit: Limit;
  show(obstacle: string): void;
}

/** Whether the server may accept the object later. A new namespace answers 403 until it has its service account. */
function mayPass(error: unknown): boolean {
  // Server-side apply reports an unknown field or a wrong type as an internal error.
  if (messageOf(error).includes("failed to create typed patch object")) return false;
  return !(error instanceof HttpError) || hasStatus(error, 403, 404, 429, 500, 502, 503, 504);
}

/**
 * Repeats a dry run until the server accepts the object, and else says why not. The provider gives up on a missing kind
 * after a minute and on a webhook that is still starting at once, and its failure would stop every cluster.
 */
export async function whyNotWritable(
  connection: Connection,
  { manifest, isPatch, limit, show }: Attempt,
): Promise<string | undefined> {
  let refusal: string | undefined;
  const attempt = async (): Promise<string | undefined> => {
    try {
      const place = await connection.locate(refOf(manifest));
      if (!place) return `the cluster has no kind ${manifest.kind} in ${manifest.apiVersion}`;
      if (isPatch && !(await connection.api.get(place))) return "it does not exist";
      const placed = { ...manifest, metadata: { ...manifest.metadata, namespace: place.namespace } };
      return void (await connection.api.apply(place, JSON.stringify(placed), FIELD_MANAGER, true));
    } catch (error) {
      if (mayPass(error)) return messageOf(error);
      // The provider replaces an object of the stack's own whose immutable field changes.
      if (isPatch || !/immutable|cannot change/.test(messageOf(error))) refusal = messageOf(error);
      return undefined;
    }
  };
  const obstacle = await poll(durationSeconds(limit.duration), async () => {
    const found = await attempt();
    if (found) show(found);
    return found;
  });
  if (refusal) return `is refused: ${refusal}. Correct it.`;
  return obstacle && `cannot be written after ${limit.duration}: ${obstacle}. Correct it, or raise ${limit.key}.`;
}
