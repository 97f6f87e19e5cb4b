import * as pulumi from "@pulumi/pulumi";
import { diagnoseLive, type Stuck } from "../diagnosis/after-timeout";
import { printable } from "../diagnosis/finding";
import { messageOf } from "../input/invalid";
import { durationSeconds } from "../input/units";
import type { KubeApi } from "../kubernetes/api";
import type { AnyObject } from "../kubernetes/objects";
import type { Selection, Watch, Watches } from "../kubernetes/watch";
import { failure, type WaitResult } from "../run/failure";
import { passiveOperation } from "../run/operation";
import { failing, type Progress, waiting } from "./progress";

/** Returns the objects of one of a wait's `optional` selections, or nothing if this identity may not watch them. */
export type Look = (selection: Selection) => AnyObject[] | undefined;

export interface Wait<T extends AnyObject> {
  /** Starts each message, such as `cluster web`. */
  readonly subject: string;
  /** The resource whose row in Pulumi's display shows the progress. */
  readonly shownOn: pulumi.Resource;
  /** The limit, and the key that sets it. */
  readonly timeout: { readonly key: string; readonly duration: string };
  readonly of: Selection;
  /** What to call the cluster that has the objects, if it is not the management cluster. */
  readonly where?: string;
  /** Objects that explain a delay, such as the pods of a Deployment. */
  readonly related?: Selection;
  /** More objects to watch. The wait goes on without them if this identity may not watch them. */
  readonly optional?: readonly Selection[];
  /** The hosted cluster whose diagnosis is added to the error if the wait times out. */
  readonly diagnosed?: Stuck;
  assess(objects: T[], related: AnyObject[], look: Look): Progress;
}

const RECHECK_MS = 1000;
const DIAGNOSIS_MS = 10_000;

function limitReached({ timeout }: Pick<Wait<AnyObject>, "timeout">, state: string): string {
  return `not done after ${timeout.duration}: ${state}. Run \`pulumi up\` again to go on waiting, or raise ${timeout.key}.`;
}

/** Gives nothing if `work` has not ended by the deadline. */
async function byDeadline<T>(work: Promise<T>, deadline: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<undefined>((resolve) => {
    // A single timer cannot hold a limit of more than 24 days.
    timer = setInterval(() => Date.now() >= deadline && resolve(undefined), RECHECK_MS);
  });
  return Promise.race([work, expiry]).finally(() => clearInterval(timer));
}

/** The lines to add to a timeout's message. It never fails and never takes long, so the timeout is always reported. */
async function diagnosis(api: KubeApi, stuck: Stuck): Promise<string> {
  const unread = (cause: string): string[] => [`Could not be read: ${printable(cause)}`];
  const reading = diagnoseLive(api, stuck).catch((error: unknown) => unread(messageOf(error)));
  const lines = (await byDeadline(reading, Date.now() + DIAGNOSIS_MS)) ?? unread("no answer came in time");
  const heading = `The diagnosis, as \`pulumi-hypershift status ${stuck.namespace}/${stuck.cluster}\` gives it:`;
  return lines.length > 0 ? ["", heading, ...lines.map((line) => `  - ${line}`)].join("\n") : "";
}

/**
 * Runs a wait. It assesses the objects on every change, and each second to notice the timeout and the grace period.
 * `api` reads the diagnosis of a wait that has `diagnosed`.
 */
export async function follow<T extends AnyObject>(
  watches: Watches,
  wait: Wait<T>,
  grace: string,
  api?: KubeApi,
): Promise<WaitResult<T[]>> {
  const deadline = Date.now() + durationSeconds(wait.timeout.duration) * 1000;
  const { where = "the management cluster" } = wait;
  const optional = new Map<Selection, Watch | undefined>();
  const started = await byDeadline(
    Promise.all([
      watches.covering(wait.of),
      wait.related && watches.covering(wait.related),
      ...(wait.optional ?? []).map(async (selection) => {
        optional.set(selection, await watches.covering(selection).catch(() => undefined));
      }),
    ]),
    deadline,
  );
  if (!started) {
    const message = limitReached(wait, `${where} has not answered`);
    return { ok: false, error: failure(`${wait.subject}: ${message}`) };
  }
  const [watch, relatedWatch] = started;
  let failingSince: number | undefined;
  let shown = "";

  function assess(seen: T[]): Progress {
    if (watch.trouble) return (watch.isSignedOut ? failing : waiting)(`no news from ${where}: ${watch.trouble}`);
    const related = (wait.related && relatedWatch?.select(wait.related)) ?? [];
    try {
      return wait.assess(seen, related, (selection) => optional.get(selection)?.select(selection));
    } catch (error) {
      return { state: "failed", message: `cannot judge its progress: ${messageOf(error)}` };
    }
  }

  function judge(): WaitResult<T[]> | Promise<WaitResult<T[]>> | undefined {
    const seen = watch.select(wait.of) as T[];
    // With --run-program, a destroy or a refresh runs the program, but starts nothing that could be waited for.
    const operation = passiveOperation()?.name;
    if (operation === "destroy") return { ok: true, seen };
    const failed = (message: string): WaitResult<T[]> => ({
      ok: false,
      seen,
      error: failure(`${wait.subject}: ${message}`),
    });
    const progress = assess(seen);
    if (progress.state === "done") return { ok: true, seen };
    if (progress.state === "failed") return failed(progress.message);
    if (operation === "refresh") return failed(`is not settled, and a refresh waits for nothing: ${progress.message}.`);
    failingSince = progress.state === "failing" ? (failingSince ?? Date.now()) : undefined;
    if (failingSince && Date.now() - failingSince >= durationSeconds(grace) * 1000) return failed(progress.message);
    if (Date.now() >= deadline) {
      const message = limitReached(wait, [progress.message, progress.detail].filter(Boolean).join("; "));
      if (!api || !wait.diagnosed) return failed(message);
      return diagnosis(api, wait.diagnosed).then((lines) => failed(message + lines));
    }
    if (progress.message !== shown) void pulumi.log.info((shown = progress.message), wait.shownOn, undefined, true);
    return undefined;
  }

  return new Promise((resolve) => {
    const look = (): void => {
      const waitResult = judge();
      if (!waitResult) return;
      clearInterval(timer);
      unsubscribe();
      resolve(waitResult);
    };
    const timer = setInterval(look, RECHECK_MS);
    const unsubscribe = watch.subscribe(wait.of, look);
    look();
  });
}
