import { type AnyObject, currentCondition, describeCondition } from "../kubernetes/objects";

/** What one look at a live object says about a wait. */
export type Progress =
  | { readonly state: "done" }
  | { readonly state: "waiting" | "failing" | "failed"; readonly message: string; readonly detail?: string };

export const DONE: Progress = { state: "done" };

/** `detail` is shown only if the wait times out. */
export function waiting(message: string, detail?: string): Progress {
  return { state: "waiting", message, detail };
}

/** A fault that may clear by itself. It fails the wait once it has lasted for the grace period. */
export function failing(message: string): Progress {
  return { state: "failing", message };
}

/** A fault that waiting cannot cure. */
export function failed(message: string): Progress {
  return { state: "failed", message };
}

/** Adds to the message of a wait that is not over. */
export function explained(progress: Progress, explanation: string | undefined): Progress {
  if (progress.state === "done" || !explanation) return progress;
  return { ...progress, message: `${progress.message}; ${explanation}` };
}

/** Describes the first of these conditions that is False for the object's current generation. */
export function firstFalse(object: AnyObject, types: readonly string[]): string | undefined {
  const found = types.map((type) => currentCondition(object, type)).find((candidate) => candidate?.status === "False");
  return found && describeCondition(found);
}
