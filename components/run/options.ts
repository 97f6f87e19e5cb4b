import * as pulumi from "@pulumi/pulumi";
import type { DependsOn } from "./deadlocks";

/**
 * Merges resource options as `pulumi.mergeOptions` does, but faster where a `dependsOn` is a promise.
 *
 * The SDK's function, which each provider's class calls too, turns such a promise into an output. An output searches
 * all members of its value for unknowns, and from one resource they lead to every other, so a fleet takes time with the
 * square of its size. A list is left as it is, and the SDK awaits a promise inside one.
 */
export function mergeOptions<Options extends pulumi.ResourceOptions>(
  first: Options | undefined,
  second: Options | undefined,
): Options {
  const parts = joined([first?.dependsOn ?? [], second?.dependsOn ?? []]);
  const others = pulumi.mergeOptions(withoutDependsOn(first), withoutDependsOn(second));
  // They become one promise, because the SDK awaits a list in order, and would leave a later failure unhandled.
  const mustJoin = parts.length > 1 && parts.some((part) => part instanceof Promise);
  if (parts.length > 0) others.dependsOn = (mustJoin ? [Promise.all(parts).then(joined)] : parts) as DependsOn;
  return others as Options;
}

function joined(parts: unknown[]): unknown[] {
  return ([] as unknown[]).concat(...parts);
}

function withoutDependsOn(options: pulumi.ResourceOptions | undefined): pulumi.ResourceOptions | undefined {
  if (!options?.dependsOn) return options;
  const { dependsOn, ...others } = options;
  return others;
}
