import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RunError } from "@pulumi/pulumi";
import type { Problem } from "../input/invalid";
import { holdMessages, logNote } from "../run/messages";
import { isInline } from "../run/this-run";
import { type ClusterOutline, type Removal, summaryText } from "./summary-text";

export interface SummarySource {
  /** The cluster as the checks alone see it. It never waits for a resource. */
  checked(): Promise<ClusterOutline>;
  /** The cluster once the engine has dealt with its objects. After an error in one of them, it may never resolve. */
  previewed(): Promise<ClusterOutline>;
}

const STOPPED = "the preview did not get through it. See the errors";

/** Resolves when a provider or the engine fails a resource. The engine then ends the program before it is done. */
function engineFailure(): Promise<void> {
  return new Promise((resolve) => {
    if (!isInline()) process.on("unhandledRejection", (error) => RunError.isInstance(error) || resolve());
  });
}

/** Collects what a preview does to each cluster, and prints it once, for a reviewer. */
export class Summary {
  private readonly sources: SummarySource[] = [];
  private readonly plans: Promise<readonly string[]>[] = [];
  private removals: () => readonly Removal[] = () => [];
  private print = (text: string | undefined): void => void (text && logNote(text));
  private isPrinted = false;
  /** Resolves when the program has nothing left to do. An inline program shares its process, so it never does there. */
  private readonly exit: Promise<unknown> = isInline() ? new Promise(() => undefined) : once(process, "beforeExit");
  private declared = isInline() ? Promise.resolve() : this.exit;

  addCluster(source: SummarySource): void {
    this.sources.push(source);
  }

  addPlan(lines: Promise<readonly string[]>): void {
    this.plans.push(lines);
  }

  /** `find` is called when the summary is printed, since a program may still declare more until then. */
  addRemovals(find: () => readonly Removal[]): void {
    this.removals = find;
  }

  /** For a program that declares nothing after an `await`: the summary need not wait for its end, and can come first. */
  comeFirst(): void {
    this.declared = Promise.resolve();
    if (!isInline()) this.print = holdMessages();
  }

  async printOncePassed(checks: Promise<void>): Promise<void> {
    const passed = checks.then(
      () => true,
      () => false,
    );
    if (!(await Promise.race([passed, this.exit.then(() => false)]))) return this.end(undefined);
    await this.declared;
    // At the program's end, whatever could resolve has done so, and needs only a turn of the event loop to show it.
    const givenUp = Promise.race([this.exit, engineFailure()]).then(() => nextTurn(undefined));
    const orNothing = <T>(value: Promise<T>): Promise<T | undefined> =>
      Promise.race([value.catch(() => undefined), givenUp]);
    const [clusters, plans] = await Promise.all([
      Promise.all(
        this.sources.map(
          async (source) => (await orNothing(source.previewed())) ?? { ...(await source.checked()), refusal: STOPPED },
        ),
      ),
      Promise.all(this.plans.map(orNothing)),
    ]);
    this.end(
      this.textOf(
        clusters,
        [],
        plans.flatMap((lines) => lines ?? []),
      ),
    );
  }

  /** `sawClusters` is false if the management cluster could not be read, so that nothing is known of them. */
  async printRefused(errors: readonly Problem[], sawClusters: boolean): Promise<void> {
    const clusters = sawClusters && (await Promise.all(this.sources.map((source) => source.checked())));
    this.end(clusters ? this.textOf(clusters, errors, []) : undefined);
  }

  private textOf(clusters: ClusterOutline[], errors: readonly Problem[], plan: string[]): string | undefined {
    const removals = this.removals();
    return clusters.length + removals.length > 0 ? summaryText({ clusters, removals, errors, plan }) : undefined;
  }

  private end(text: string | undefined): void {
    if (!this.isPrinted) this.print(text);
    this.isPrinted = true;
  }
}
