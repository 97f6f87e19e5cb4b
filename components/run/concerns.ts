import type { Concern } from "../input/concerns";
import type { Report, Scope } from "./scope";

/** `isNew` is `undefined` if the checks cannot tell, as in a preview before the management cluster exists. */
export function reportConcerns(concerns: readonly Concern[], isNew: boolean | undefined, report: Report): void {
  for (const { key, message, refusedIfNew } of concerns) {
    if (refusedIfNew && isNew) report.error(key, message);
    else report.warn(key, message);
  }
}

/** Adds the concerns to the checks of a run. */
export function checkConcerns(scope: Scope, concerns: readonly Concern[], isNew: Promise<boolean | undefined>): void {
  const [first] = concerns;
  if (first) void scope.check(first.key, "its value", async (report) => reportConcerns(concerns, await isNew, report));
}
