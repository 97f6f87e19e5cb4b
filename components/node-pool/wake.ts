import type { Cause } from "../changes/forecast";
import type { LivePool } from "../hypershift/node-pool-api";
import { messageOf } from "../input/invalid";
import type { KubeApi } from "../kubernetes/api";
import type { ObjectRef } from "../kubernetes/objects";
import { CURRENT_CONFIG } from "./status";

/**
 * Any change to a NodePool makes the operator reconcile it, so writing this annotation wakes the operator. It stays
 * until the awaited roll begins, so that the next run finds it after an interruption. Its value is the nodes' config
 * hash before the roll, and the time.
 */
export const WAKE_ANNOTATION = "pulumi-hypershift/woken-at";

/** The roll that an earlier run was still waiting to see begin, unless the nodes have changed since. */
export function interruptedCauses({ metadata: { annotations = {} } }: LivePool): Cause[] {
  const awaited = annotations[WAKE_ANNOTATION]?.startsWith(`${annotations[CURRENT_CONFIG]} `);
  return awaited ? [{ key: "a change from an interrupted run", effect: "rolls", uncertain: true }] : [];
}

export class Waker {
  /** Why the last request failed. */
  failure?: string;
  private sent: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly api: Pick<KubeApi, "mergePatch">,
    private readonly pool: ObjectRef,
  ) {}

  wake({ metadata }: LivePool, now: number): void {
    this.send(`${metadata.annotations?.[CURRENT_CONFIG]} ${new Date(now).toISOString()}`);
  }

  clear(): void {
    this.send(null);
  }

  private send(value: string | null): void {
    this.sent = this.sent
      .then(() => this.api.mergePatch(this.pool, { metadata: { annotations: { [WAKE_ANNOTATION]: value } } }))
      .then(
        () => (this.failure = undefined),
        (error: unknown) => (this.failure = messageOf(error)),
      );
  }
}
