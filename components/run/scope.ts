import * as pulumi from "@pulumi/pulumi";
import { listProblems, messageOf, type Problem } from "../input/invalid";
import { failure } from "./failure";
import { hasStatus } from "./http";
import { logNote, logWarning } from "./messages";
import { operationRefusal } from "./operation";
import { afterDeclarations } from "./values";
import { ownerOfStack } from "./mark";

/** Where a check says what it found. Each message names the fix. */
export interface Report {
  /** Stops the run before anything is made. */
  error(key: string, message: string): void;
  warn(key: string, message: string): void;
  note(key: string, message: string): void;
}

/** What the components of one stack share: the owner's name, and the checks that they all wait for. */
export interface Scope {
  /** The owner in the mark of everything that this stack makes. It is a valid label value. */
  readonly owner: string;
  /**
   * Adds a check; call it while declaring, before any `await`. `subject` completes "could not check ...".
   * Gives what `run` found, or `undefined` if it failed, was not allowed or did not run.
   * `run` must not wait for a resource, since resources wait for the checks.
   */
  check<T>(key: string, subject: string, run: (report: Report) => Promise<T>): Promise<T | undefined>;
  /** Resolves when the checks have passed, and else fails the run with all of their errors. */
  checked(): Promise<void>;
}

/** `<project>.<stack>`, as a valid label value. */
export function defaultOwner(): string {
  return ownerOfStack(pulumi.getProject(), pulumi.getStack());
}

type RefusalListener = (errors: readonly Problem[]) => Promise<void>;

class Round implements Report {
  readonly running: Promise<unknown>[] = [];
  private readonly found: Record<keyof Report, Problem[]> = { error: [], warn: [], note: [] };

  error(key: string, message: string): void {
    this.found.error.push({ key, message });
  }

  warn(key: string, message: string): void {
    this.found.warn.push({ key, message });
  }

  note(key: string, message: string): void {
    this.found.note.push({ key, message });
  }

  async finish(heading: string, onRefusal?: RefusalListener): Promise<void> {
    const refusal = operationRefusal();
    if (refusal) throw failure(refusal);
    await Promise.all(this.running);
    const lines = (problems: Problem[]): string[] =>
      [...new Set(problems.map(({ key, message }) => `${key}: ${message}`))].sort();
    for (const line of lines(this.found.warn)) logWarning(line);
    if (this.found.error.length > 0) {
      await onRefusal?.(this.found.error);
      throw failure(listProblems(heading, this.found.error));
    }
    if (this.found.note.length > 0) logNote(lines(this.found.note).join("\n"));
  }
}

/** Runs the checks of everything that is declared together, side by side, and reports them as one list. */
export class Preflight implements Scope {
  private readonly lateChecks: Promise<void>[] = [];
  private last?: Promise<void>;
  private open?: { round: Round; passed: Promise<void> };

  /** `onRefusal` gets the errors of the checks just before they fail the run. */
  constructor(
    readonly owner = defaultOwner(),
    private readonly onRefusal?: RefusalListener,
  ) {}

  check<T>(key: string, subject: string, run: (report: Report) => Promise<T>): Promise<T | undefined> {
    const { round } = this.current();
    const result = afterDeclarations()
      .then(() => run(round))
      .catch((error: unknown) => {
        if (hasStatus(error, 403)) round.note(key, `skipped the check of ${subject}: this identity may not read it.`);
        else round.error(key, `could not check ${subject}: ${messageOf(error)}`);
        return undefined;
      });
    round.running.push(result);
    return result;
  }

  checked(): Promise<void> {
    const { passed } = this.current();
    return this.lateChecks.length === 0 ? passed : Promise.all([passed, ...this.lateChecks]).then(() => undefined);
  }

  /** Only resources declared after this call wait for `passed`, so it may itself wait for earlier resources. */
  addLateCheck(passed: Promise<void>): void {
    this.lateChecks.push(passed);
  }

  private current(): { round: Round; passed: Promise<void> } {
    if (this.open) return this.open;
    const round = new Round();
    const earlier = this.last;
    const passed = afterDeclarations().then(async () => {
      this.open = undefined;
      // An earlier round's failure, such as the wrong management cluster, must fail this round, which cannot see it.
      await earlier;
      await round.finish(
        earlier
          ? "The run stopped. The checks of what was declared after an `await` found"
          : "Nothing was changed. The checks found",
        this.onRefusal,
      );
    });
    this.last = passed;
    return (this.open = { round, passed });
  }
}

/** A scope that runs no checks, for `render`. */
export class OfflineScope implements Scope {
  constructor(readonly owner = defaultOwner()) {}

  check(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  checked(): Promise<void> {
    return Promise.resolve();
  }
}
