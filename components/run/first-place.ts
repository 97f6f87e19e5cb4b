import { Command } from "@pulumi/command/local/command";
import type * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../input/json";
import type { Scope } from "./scope";
import { holdsUnknown, UNKNOWN } from "./unknown";
import { resolveInputs, unknownInPreview } from "./values";

export const FORGET_HINT = "If this stack has made nothing yet, `pulumi destroy` makes it forget.";

/** The part that a place has unless it needs several. Released states have it under this name. */
const ONLY_PART = "VALUE";

type Part = Promise<string | undefined>;

export interface Move {
  readonly part: string;
  readonly from: string;
  readonly to: string;
}

/**
 * Where a stack was first deployed: a management cluster, a cloud's project, or a KVM host. Pulumi would see no change
 * if that moved, and would abandon all that is there. The program cannot read its state, but a command that does nothing
 * and ignores changes gives back what the first run stored. It does not wait for the checks, so that they can ask it.
 */
export class FirstPlace {
  readonly memory: Command;
  private readonly now: Readonly<Record<string, Part>>;

  /** `now` is the place that this run has reached. It is undefined if the checks fail, or if a preview cannot know it. */
  constructor(
    name: string,
    scope: Scope,
    now: Part | Readonly<Record<string, Part>>,
    opts: Pick<pulumi.ResourceOptions, "parent" | "aliases">,
  ) {
    this.now = now instanceof Promise ? { [ONLY_PART]: now } : now;
    const checked = scope.checked();
    // Failed checks stop this resource through `dependsOn`, since the SDK puts a prefix on an error from an input.
    const dependsOn = Promise.all(Object.values(this.now))
      .then((parts) => (parts.includes(undefined) ? checked : undefined))
      .then(() => []);
    const environment = mapValues(this.now, (part) => unknownInPreview(part) as pulumi.Output<string>);
    this.memory = new Command(name, { environment }, { ...opts, dependsOn, ignoreChanges: ["environment"] });
  }

  /** The first run's value of a place that has one part. */
  get value(): pulumi.Output<string> {
    return this.memory.environment.apply((environment) => environment?.[ONLY_PART] ?? "");
  }

  /** The part in which this run's place differs from the first, if both are known and one does. */
  async moved(isSame = (from: string, to: string): boolean => from === to): Promise<Move | undefined> {
    const now = await Promise.all(Object.entries(this.now).map(async ([part, value]) => [part, await value] as const));
    if (now.some(([, value]) => !value)) return undefined;
    const first = await resolveInputs(this.memory.environment);
    if (first === UNKNOWN || holdsUnknown(first)) return undefined;
    return now
      .map(([part, to = ""]) => ({ part, from: first?.[part] ?? "", to }))
      .find(({ from, to }) => from !== "" && !isSame(from, to));
  }
}
