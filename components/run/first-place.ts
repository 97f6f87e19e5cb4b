import { Command } from "@pulumi/command/local/command";
import type * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../input/json";
import type { Scope } from "./scope";
import { holdsUnknown, UNKNOWN } from "./unknown";
import { resolveInputs, unknownInPreview } from "./values";

export const FORGET_HINT = "If this stack has made nothing yet, `pulumi destroy` makes it forget.";

/** The name of the only part of a place that is a single value. Released versions have stored it under this name. */
const ONLY_PART = "VALUE";

type Part = Promise<string | undefined>;

export interface Move {
  readonly part: string;
  readonly from: string;
  readonly to: string;
}

/**
 * Remembers where a stack was first deployed: a management cluster, a cloud's project, or a KVM host. If the stack were
 * pointed elsewhere, Pulumi would see no change and would abandon everything in the first place. A program cannot read
 * its state, so a no-op `Command` with `ignoreChanges` returns what the first run stored. That resource does not wait
 * for the checks, because they read it.
 */
export class FirstPlace {
  readonly memory: Command;
  private readonly now: Readonly<Record<string, Part>>;

  /** `now` is the place that this run reaches. It is undefined if the checks fail, or if a preview cannot know it. */
  constructor(
    name: string,
    scope: Scope,
    now: Part | Readonly<Record<string, Part>>,
    opts: Pick<pulumi.ResourceOptions, "parent" | "aliases">,
  ) {
    this.now = now instanceof Promise ? { [ONLY_PART]: now } : now;
    const checked = scope.checked();
    // Failed checks stop this resource through `dependsOn`, since the SDK would prefix an error that came from an
    // input.
    const dependsOn = Promise.all(Object.values(this.now))
      .then((parts) => (parts.includes(undefined) ? checked : undefined))
      .then(() => []);
    const environment = mapValues(this.now, (part) => unknownInPreview(part) as pulumi.Output<string>);
    this.memory = new Command(name, { environment }, { ...opts, dependsOn, ignoreChanges: ["environment"] });
  }

  /** The value that the first run stored, for a place that has only one part. */
  get value(): pulumi.Output<string> {
    return this.memory.environment.apply((environment) => environment?.[ONLY_PART] ?? "");
  }

  /** A part of the place that has changed since the first run. Gives nothing if either place is unknown. */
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
