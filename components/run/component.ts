import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { listProblems } from "../input/invalid";
import { problemsOf } from "../input/schema";
import { recordNames } from "./aliases";
import { type DependsOn, lineage, watchForDeadlock } from "./deadlocks";
import { DeclarationWindow } from "./declaration-window";
import { failure } from "./failure";
import type { Scope } from "./scope";
import { resolveInputs } from "./values";

/** Resources to depend on, given once they are usable. `dependsOn: [component]` alone does not include its waits. */
export type Ready = Promise<pulumi.Resource[]>;

export async function allReady(...parts: (Ready | pulumi.Resource | undefined)[]): Ready {
  return (await Promise.all(parts)).flatMap((part) => part ?? []);
}

/** Resources that are declared one by one, as a single dependency of something that was declared before them. */
export class Dependencies {
  private readonly parts: (Ready | pulumi.Resource)[] = [];
  readonly declarations = new DeclarationWindow("what must depend on it");
  readonly ready: Ready = this.declarations.closed.then(() => allReady(...this.parts));

  add(part: Ready | pulumi.Resource): void {
    this.declarations.refuseLate("A resource", "that has been given its dependencies already");
    this.parts.push(part);
  }
}

export interface ComponentArgs {
  /**
   * What messages call these arguments, such as `clusters.web`.
   * @default the resource's name
   */
  readonly configKey?: string;
}

/** For `dependsOn`: holds a resource back until the checks have passed. */
export function afterChecks(scope: Scope): Ready {
  return scope.checked().then(() => []);
}

/** A component that is registered, with all its children, only after the checks of its scope have passed. */
export abstract class CheckedComponent extends pulumi.ComponentResource {
  /** Says whether what uses this component is still in time. */
  readonly declarations: DeclarationWindow;

  protected constructor(className: string, name: string, scope: Scope, opts?: pulumi.ComponentResourceOptions) {
    const checked = afterChecks(scope);
    super(`hypershift:index:${className}`, name, {}, pulumi.mergeOptions(opts, { dependsOn: checked }));
    recordNames(this, name, opts);
    this.declarations = new DeclarationWindow(`the ${className} ${name}`);
    scopes.set(this, scope);
    // Its own `dependsOn` is to blame only once the checks and its parent no longer hold it back.
    watchForDeadlock(this, opts?.dependsOn && Promise.all([checked, resolveInputs(opts.parent?.urn)]).then(() => name));
  }
}

const scopes = new WeakMap<pulumi.Resource, Scope>();

/** A component with children that the checks need. It waits for nothing but its parent. */
export abstract class UncheckedComponent extends pulumi.ComponentResource {
  /** The caller's `dependsOn`, which holds back what is made through this component. */
  readonly dependsOn: DependsOn;

  protected constructor(className: string, name: string, { dependsOn, ...opts }: pulumi.ComponentResourceOptions = {}) {
    super(`hypershift:index:${className}`, name, {}, opts);
    recordNames(this, name, opts);
    this.dependsOn = dependsOn;
    watchForDeadlock(this, opts.parent && name);
  }
}

/** The parent for what the checks of `name` await: that component's own parent, or none if it waits for those checks. */
export function parentBeforeChecks(name: string, scope: Scope, parent?: pulumi.Resource): pulumi.Resource | undefined {
  const waits = (one: pulumi.Resource): boolean =>
    one instanceof CheckedComponent && scopes.get(one) === scope && one.declarations.isOpen;
  if (!parent || lineage(parent).some(waits)) return undefined;
  watchForDeadlock(parent, name);
  return parent;
}

/** A component's settings with their defaults, or a failure that lists all that is wrong with them. */
export function parseSettings<S extends z.ZodType>(schema: S, settings: unknown, key: string): z.output<S> {
  const { data, error } = schema.safeParse(settings);
  if (error) throw failure(listProblems(`The arguments of ${key} have`, problemsOf(error, key)));
  return data;
}
