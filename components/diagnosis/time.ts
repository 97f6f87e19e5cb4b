import { durationSeconds } from "../input/units";
import type { AnyObject } from "../kubernetes/objects";

/** The keys of `timeouts` after which work that is still under way counts as stuck. */
export type Limits = Readonly<Record<"controlPlane" | "version" | "nodes" | "delete", string>>;

export interface Clock {
  readonly now: number;
  /** Without limits, no work is ever overdue. */
  readonly limits?: Limits;
  /** For a caller with a patience of its own, such as a soak. A fault that often passes then counts at once. */
  readonly atOnce?: boolean;
}

/** How long a pod may take to move, a node to join, or a controller to try again. */
export const SETTLING_MS = 10 * 60_000;

/** Whether this time was only minutes ago. An unknown one was not. */
export function isRecent(time: string | undefined, now: number): boolean {
  return now - Date.parse(time ?? "") < SETTLING_MS;
}

/** A span of time in its largest useful unit, such as `3h` or `12d`. */
export function roughly(milliseconds: number): string {
  const minutes = Math.max(Math.floor(milliseconds / 60_000), 0);
  if (minutes < 120) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

/** Says for how long work has gone on, if that is past its limit. The work began at the latest of the given times. */
export function overdue(
  { now, limits }: Clock,
  limit: keyof Limits,
  ...starts: (string | undefined)[]
): string | undefined {
  const times = starts.map((start) => Date.parse(start ?? "")).filter((time) => !Number.isNaN(time));
  const elapsed = now - Math.max(...times);
  return limits && times.length > 0 && elapsed > durationSeconds(limits[limit]) * 1000
    ? `for ${roughly(elapsed)}, and timeouts.${limit} is ${limits[limit]}`
    : undefined;
}

/** When each writer of the object's spec last changed the object. */
export function specWrites({ metadata }: AnyObject): (string | undefined)[] {
  // The operator owns a few fields of the spec, and its time also moves whenever it edits an annotation.
  return (metadata.managedFields ?? [])
    .filter(({ manager, fieldsV1 }) => fieldsV1?.["f:spec"] && manager !== "hypershift-operator-manager")
    .map(({ time }) => time);
}

/** As `ProcessPausedUntilField` in HyperShift's support/util reads `spec.pausedUntil`. */
export function isPausedAt(until: string | undefined, now: number): boolean {
  return until !== undefined && (/^(1|t|true)$/i.test(until) || (until.includes("T") && Date.parse(until) > now));
}
