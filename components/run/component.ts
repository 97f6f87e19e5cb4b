import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { listProblems } from "../input/invalid";
import { problemsOf, validated, type Validator } from "../input/schema";
import { recordNames } from "./aliases";
import { type DependsOn, lineage, watchForDeadlock } from "./deadlocks";
import { DeclarationWindow } from "./declaration-window";
import { failure } from "./failure";
import { mergeOptions } from "./options";
import type { Scope } from "./scope";
import { resolveInputs } from "./values";

/**
 * A promise of resources to depend on, which resolves once they are usable. `dependsOn: [component]` alone does not
 * include the component's waits.
 */
export type Ready = Promise<pulumi.Resource[]>;

export async function allReady(...parts: (Ready | pulumi.Resource | undefined)[]): Ready {
  return (await Promise.all(parts)).flatMap((part) => part ?? []);
}

/** Collects resources as they are declared, so that a resource that was declared earlier can depend on them all. */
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
   * The key under which messages report these arguments, such as `clusters.web`.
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
  /** The period in which the program may still declare things that this component must know about. */
  readonly declarations: DeclarationWindow;

  protected constructor(className: string, name: string, scope: Scope, opts?: pulumi.ComponentResourceOptions) {
    const checked = afterChecks(scope);
    super(`hypershift:index:${className}`, name, {}, mergeOptions(opts, { dependsOn: checked }));
    recordNames(this, name, opts);
    this.declarations = new DeclarationWindow(`the ${className} ${name}`);
    scopes.set(this, scope);
    // Blame its `dependsOn` for a deadlock only after the checks have passed and its parent is registered.
    watchForDeadlock(this, opts?.dependsOn && Promise.all([checked, resolveInputs(opts.parent?.urn)]).then(() => name));
  }
}

const scopes = new WeakMap<pulumi.Resource, Scope>();

/** A component whose children the checks need, so it cannot wait for the checks. It waits only for its parent. */
export abstract class UncheckedComponent extends pulumi.ComponentResource {
  /** The caller's `dependsOn`. It holds back the resources that are made through this component, not the component. */
  readonly dependsOn: DependsOn;

  protected constructor(className: string, name: string, { dependsOn, ...opts }: pulumi.ComponentResourceOptions = {}) {
    super(`hypershift:index:${className}`, name, {}, opts);
    recordNames(this, name, opts);
    this.dependsOn = dependsOn;
    watchForDeadlock(this, opts.parent && name);
  }
}

/**
 * Chooses the parent of a resource that the checks of the component `name` await. That is the component's own parent,
 * unless that parent or an ancestor waits for the same checks, which would deadlock.
 */
export function parentBeforeChecks(name: string, scope: Scope, parent?: pulumi.Resource): pulumi.Resource | undefined {
  const waits = (one: pulumi.Resource): boolean =>
    one instanceof CheckedComponent && scopes.get(one) === scope && one.declarations.isOpen;
  if (!parent || lineage(parent).some(waits)) return undefined;
  watchForDeadlock(parent, name);
  return parent;
}

/** Parses a component's settings and fills in the defaults, or throws one error that lists every problem. */
export function parseSettings<S extends z.ZodType>(schema: S, settings: unknown, key: string): z.output<S> {
  const { data, error } = schema.safeParse(settings);
  if (error) throw failure(listProblems(`The arguments of ${key} have`, problemsOf(error, key)));
  return data;
}

/** Runs a validation over settings that are parsed already, such as a cluster's together with its platform's. */
export function validateSettings<S>(
  settings: S,
  validation: (settings: S, validator: Validator) => void,
  key: string,
): void {
  parseSettings(validated(validation), settings, key);
}
