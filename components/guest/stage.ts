import type { Resource } from "@pulumi/pulumi";
import type { WaitResult } from "../run/failure";

/** A part of the work in a guest, which later parts build on. */
export interface Stage {
  /** What those parts depend on. It is known at once, so that the first preview has the whole graph. */
  readonly resources: readonly Resource[];
  /** `seen` is true if the work has really been done. It has not in a preview, or if `--target` left a part out. */
  readonly done: Promise<WaitResult<boolean>>;
}

/** One stage that is done when all of these are. It has the first of their failures. */
export function together(...stages: readonly (Stage | undefined)[]): Stage {
  const given = stages.filter((stage) => stage !== undefined);
  return {
    resources: [...new Set(given.flatMap(({ resources }) => resources))],
    done: Promise.all(given.map(({ done }) => done)).then(
      (results) => results.find(({ ok }) => !ok) ?? { ok: true, seen: results.every(({ seen }) => seen) },
    ),
  };
}

/** The same stage, with a wait at its end. The wait is skipped unless the stage's work has really been done. */
export function followedBy(stage: Stage, wait: () => Promise<WaitResult>): Stage {
  const done = stage.done.then(async (result) =>
    result.ok && result.seen ? { ...(await wait()), seen: true } : result,
  );
  return { resources: stage.resources, done };
}
