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
  const parts = [first?.dependsOn, second?.dependsOn].flat().filter((part) => part !== undefined);
  if (!parts.some((part) => part instanceof Promise)) return pulumi.mergeOptions(first, second) as Options;
  const others = pulumi.mergeOptions({ ...first, dependsOn: undefined }, { ...second, dependsOn: undefined });
  // They become one promise, because the SDK awaits a list in order, and would leave a later failure unhandled.
  const all = Promise.all(parts).then((resolved) => resolved.flat());
  return { ...others, dependsOn: [all] as unknown as DependsOn } as Options;
}
