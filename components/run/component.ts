import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { listProblems } from "../input/invalid";
import { problemsOf } from "../input/schema";
import { recordNames } from "./aliases";
import { failure } from "./failure";
import type { Scope } from "./scope";
import { afterDeclarations } from "./values";

/** Resources to depend on, given once they are usable. `dependsOn: [component]` alone does not include its waits. */
export type Ready = Promise<pulumi.Resource[]>;

export async function allReady(...parts: (Ready | pulumi.Resource | undefined)[]): Ready {
  return (await Promise.all(parts)).flatMap((part) => part ?? []);
}

/** Resources that are declared one by one, as a single dependency of something that was declared before them. */
export class Dependencies {
  private readonly parts: (Ready | pulumi.Resource)[] = [];
  readonly ready: Ready = afterDeclarations().then(() => allReady(...this.parts));

  add(part: Ready | pulumi.Resource): void {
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
  protected constructor(className: string, name: string, scope: Scope, opts?: pulumi.ComponentResourceOptions) {
    super(`hypershift:index:${className}`, name, {}, pulumi.mergeOptions(opts, { dependsOn: afterChecks(scope) }));
    recordNames(this, name, opts);
  }
}

/** A component's settings with their defaults, or a failure that lists all that is wrong with them. */
export function parseSettings<S extends z.ZodType>(schema: S, settings: unknown, key: string): z.output<S> {
  const { data, error } = schema.safeParse(settings);
  if (error) throw failure(listProblems(`The arguments of ${key} have`, problemsOf(error, key)));
  return data;
}
