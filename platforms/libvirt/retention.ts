import { Command } from "@pulumi/command/local/command";
import type * as pulumi from "@pulumi/pulumi";
import { afterChecks } from "../../components/run/component";
import type { Scope } from "../../components/run/scope";

/**
 * The options of components that a `destroy` leaves in place. They are `deletedWith` an empty command, so Pulumi skips
 * their delete only in a run that also deletes that command. A lab cannot take such options from the management
 * cluster, which is declared after it.
 */
export function keptOnDestroy(
  name: string,
  scope: Scope,
  { parent }: pulumi.ResourceOptions = {},
): pulumi.ComponentResourceOptions {
  const anchor = new Command(`${name}-retained`, {}, { parent, dependsOn: afterChecks(scope) });
  const keep: pulumi.ResourceTransformation = ({ props, opts }) =>
    opts.deletedWith ? undefined : { props, opts: { ...opts, deletedWith: anchor } };
  return { dependsOn: [anchor], transformations: [keep] };
}
