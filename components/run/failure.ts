import { inspect } from "node:util";
import { RunError } from "@pulumi/pulumi";
import { plainCommandHint } from "./operation";

/**
 * Builds the only kind of error that the program throws. The SDK attaches a promise to an error and then inspects it,
 * which on Node 20 takes minutes and gigabytes unless the error prints as its message.
 */
export function failure(reason: string): Error {
  // The reason may quote another failure, which has the hint already.
  const hint = plainCommandHint();
  const message = reason.replaceAll(hint, "") + hint;
  const error = Object.assign(new RunError(message), { stack: message, [inspect.custom]: () => message });
  // The message is frozen, or the SDK would prefix `error serializing property` for each input that the error reaches.
  return Object.defineProperty(error, "message", { get: () => message, set: () => undefined });
}

/** How a wait ended. It is a value and never a rejection, so that one failure lets the other clusters finish. */
export type WaitResult<T = unknown> =
  { readonly ok: true; readonly seen?: T } | { readonly ok: false; readonly seen?: T; readonly error: Error };

/** For `dependsOn`: resolves to `resources` once the wait has succeeded, and fails the run if the wait has failed. */
export async function gate<R>(waitResult: Promise<WaitResult>, resources: R): Promise<Awaited<R>> {
  const outcome = await waitResult;
  if (!outcome.ok) throw outcome.error;
  return await resources;
}

/** Whether a wait failed only because an earlier one did, whose error it passes on. */
export function isCausedBy(result: WaitResult, earlier: WaitResult): boolean {
  return !result.ok && !earlier.ok && result.error === earlier.error;
}

/** The first failure among these results. One that `excuse` caused counts only if there is no other. */
export function firstFailure(results: readonly WaitResult[], excuse: WaitResult): WaitResult {
  const failures = results.filter(({ ok }) => !ok);
  return failures.find((result) => !isCausedBy(result, excuse)) ?? failures[0] ?? { ok: true };
}
