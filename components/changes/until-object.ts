import type { AnyObject } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Selection } from "../kubernetes/watch";
import type { Management } from "../management/management";
import { failing, type Progress, waiting } from "../management/progress";
import type { Look, Wait } from "../management/wait";
import type { WaitResult } from "../run/failure";
import { confirmWritten, standingOf } from "./confirm-written";

/** Says why a fault is expected for now, such as the pause during a backup. The wait then goes on. */
export interface Excuse {
  /** The objects that `reason` looks at. */
  readonly of: Selection;
  reason(fault: string, object: AnyObject, others: AnyObject[]): string | undefined;
}

export function excused(progress: Progress, excuse: Excuse | undefined, object: AnyObject, look: Look): Progress {
  const reason = progress.state === "failing" && excuse?.reason(progress.message, object, look(excuse.of) ?? []);
  return reason ? waiting(reason) : progress;
}

export interface ObjectWait<T extends AnyObject> extends Pick<
  Wait<T>,
  "subject" | "timeout" | "related" | "optional" | "diagnosed"
> {
  assess(object: T, related: AnyObject[], look: Look): Progress;
  readonly excuse?: Excuse;
}

/**
 * Waits on an object that this stack wrote, and ignores copies from before that write. If the object is tracked (see
 * `trackObjects`), the wait fails at once on an edit that the run did not undo, and is skipped if the run left it out.
 */
export async function untilObject<T extends AnyObject>(
  management: Management,
  resource: KubernetesObject,
  { assess, excuse, ...wait }: ObjectWait<T>,
): Promise<WaitResult<T>> {
  const written = await resource.written();
  const confirmed = await confirmWritten(resource, wait.subject);
  const standing = await standingOf(resource).catch(() => undefined);
  if (!confirmed.ok || standing?.state === "leftOut") return { ...confirmed, seen: standing?.live as T | undefined };
  if (!written) return { ok: true };
  const waitResult = await management.until<T>({
    ...wait,
    ...(excuse && { optional: [...(wait.optional ?? []), excuse.of] }),
    shownOn: resource,
    of: resource.ref,
    assess([object], related, look) {
      if (!object)
        return failing(`its ${resource.ref.kind} is missing. Run \`pulumi up --refresh\` to create it again.`);
      const { uid, generation = 0, deletionTimestamp } = object.metadata;
      if (deletionTimestamp) return failing("it is being deleted. Let that finish, then run `pulumi up --refresh`.");
      return uid === written.uid && generation < (written.generation ?? 0)
        ? waiting("sent")
        : excused(assess(object, related, look), excuse, object, look);
    },
  });
  return { ...waitResult, seen: waitResult.seen?.[0] };
}
