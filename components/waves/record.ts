import { messageOf } from "../input/invalid";
import type { KubeApi } from "../kubernetes/api";
import type { AnyObject, ObjectRef } from "../kubernetes/objects";

/**
 * How far a HostedCluster is in a rollout: `changing` from just before its first disruptive write, then the time since
 * which it has been healthy, and absent once it has soaked. It is on the live object, so it outlasts a killed run.
 */
export const ROLLOUT_ANNOTATION = "pulumi-hypershift/rollout";

const CHANGING = "changing";

export function isChanging(cluster: AnyObject | undefined): boolean {
  return cluster?.metadata.annotations?.[ROLLOUT_ANNOTATION] === CHANGING;
}

export function owesSoak(cluster: AnyObject | undefined): boolean {
  return cluster?.metadata.annotations?.[ROLLOUT_ANNOTATION] !== undefined;
}

/** Reads and writes one cluster's annotation. The writes are sent in order, and only if they change it. */
export class RolloutRecord {
  private value?: string;
  private sent: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly api: Pick<KubeApi, "mergePatch">,
    private readonly ref: ObjectRef,
    live: AnyObject | undefined,
  ) {
    this.value = live?.metadata.annotations?.[ROLLOUT_ANNOTATION];
  }

  get owesSoak(): boolean {
    return this.value !== undefined;
  }

  /** It is absent while the cluster is changing or unhealthy, and once it has soaked. */
  get healthySince(): number | undefined {
    return Date.parse(this.value ?? "") || undefined;
  }

  /** Resolves once the last write has ended, and gives the reason if it failed. So does each write. */
  get written(): Promise<string | undefined> {
    return this.sent;
  }

  changing(): Promise<string | undefined> {
    return this.write(CHANGING);
  }

  healthy(since: number): Promise<string | undefined> {
    return this.write(new Date(since).toISOString());
  }

  soaked(): Promise<string | undefined> {
    return this.write(undefined);
  }

  private write(value: string | undefined): Promise<string | undefined> {
    if (value === this.value) return this.sent;
    this.value = value;
    const patch = { metadata: { annotations: { [ROLLOUT_ANNOTATION]: value ?? null } } };
    return (this.sent = this.sent.then(() => this.api.mergePatch(this.ref, patch).then(() => undefined, messageOf)));
  }
}
