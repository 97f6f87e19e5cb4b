import { Command } from "@pulumi/command/local/command";
import type * as pulumi from "@pulumi/pulumi";
import { afterChecks } from "../../components/run/component";
import type { Scope } from "../../components/run/scope";

/**
 * The options of components that a `destroy` leaves in place. `deletedWith` skips a delete only in the run that also
 * deletes this command, which does nothing. The management cluster has no such options for a lab, since it comes later.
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
