import type * as pulumi from "@pulumi/pulumi";
import { listProblems, type Problem } from "../../components/input/invalid";
import { failure } from "../../components/run/failure";
import { secretMemory } from "../../components/run/memory";
import type { Report, Scope } from "../../components/run/scope";

interface Owner {
  readonly name: string;
  readonly parent: pulumi.Resource;
  /** Whether the cluster came to this stack by `adopt`, from another stack or from an earlier state of this one. */
  readonly hasChangedHands: boolean;
  readonly isInState: Promise<boolean | undefined>;
}

/**
 * Stops a run that no longer declares something with our mark, since Pulumi would delete it. A cluster that changes
 * hands can arrive with such parts supplied, as the `adopt` command writes it. Those never enter the state, and their
 * marks cannot show that, so the state remembers which they are.
 */
export class LeftOutParts {
  private readonly found = new Map<string, Problem>();
  /** Resolves after the checks, unless the run would delete a part. */
  readonly cleared: Promise<void>;

  constructor(
    scope: Scope,
    private readonly owner: Owner,
  ) {
    this.cleared = scope.checked().then(() => (owner.hasChangedHands ? this.compareWithArrival() : undefined));
  }

  /** For a check that has found the part in this role. */
  report(role: string, problem: Problem, report: Report): void {
    if (this.owner.hasChangedHands) this.found.set(role, problem);
    else report.error(problem.key, problem.message);
  }

  private async compareWithArrival(): Promise<void> {
    const { name, parent, isInState } = this.owner;
    const isArriving = !(await isInState);
    const now = isArriving ? [...this.found.keys()].sort() : [];
    // An adoption that failed as supplied may be tried again with the parts declared, and then imports them.
    const store = isArriving && now.length === 0 ? now : undefined;
    const { value } = secretMemory(`${name}-supplied-on-arrival`, { store, unlessStored: now }, { parent });
    const supplied = (await value) ?? now;
    const problems = [...this.found].filter(([role]) => !supplied.includes(role)).map(([, problem]) => problem);
    const distinct = [...new Map(problems.map((problem) => [problem.message, problem])).values()];
    if (distinct.length > 0) throw failure(listProblems("Nothing was deleted. The run found", distinct));
  }
}
