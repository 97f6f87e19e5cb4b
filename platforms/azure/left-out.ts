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
 * Stops a run that no longer declares a resource with our mark, since Pulumi would delete it.
 * An adopted cluster is the exception: its config may supply such resources, as the `adopt` command writes it. They
 * never enter the state, so they are safe. Their marks cannot show that, so the state records which they are.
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

  /** A check calls this when it finds a resource that has our mark and is no longer declared. */
  report(role: string, problem: Problem, report: Report): void {
    if (this.owner.hasChangedHands) this.found.set(role, problem);
    else report.error(problem.key, problem.message);
  }

  private async compareWithArrival(): Promise<void> {
    const { name, parent, isInState } = this.owner;
    const isArriving = !(await isInState);
    const now = isArriving ? [...this.found.keys()].sort() : [];
    // After a failed adoption with supplied resources, a retry may declare and import them. The list is then emptied.
    const store = isArriving && now.length === 0 ? now : undefined;
    const { value } = secretMemory(`${name}-supplied-on-arrival`, { store, unlessStored: now }, { parent });
    const supplied = (await value) ?? now;
    const problems = [...this.found].filter(([role]) => !supplied.includes(role)).map(([, problem]) => problem);
    const distinct = [...new Map(problems.map((problem) => [problem.message, problem])).values()];
    if (distinct.length > 0) throw failure(listProblems("Nothing was deleted. The run found", distinct));
  }
}
