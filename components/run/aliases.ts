import type * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../input/json";

const namesByComponent = new WeakMap<pulumi.Resource, readonly string[]>();

/** The checks can read only plain aliases, because an alias that is an output may itself be waiting for the checks. */
function aliasName(alias: unknown): string[] {
  const name = typeof alias === "string" ? alias.split("::").slice(3).join("::") : valueAt(alias, "name");
  return typeof name === "string" && name ? [name] : [];
}

/**
 * A resource's name, then its former names, the oldest last. As in Pulumi, a child whose name starts with its parent's
 * name inherits one former name for each former name of the parent.
 */
export function namesOf(name: string, { parent, aliases = [] }: pulumi.ResourceOptions = {}): string[] {
  const own = [name, ...aliases.flatMap(aliasName)];
  const [parentName, ...former] = (parent && namesByComponent.get(parent)) ?? [];
  const below = parentName === undefined ? [] : own.filter((candidate) => candidate.startsWith(parentName));
  const inherited = former.flatMap((old) => below.map((candidate) => old + candidate.slice(parentName?.length)));
  return [...new Set([...own, ...inherited])];
}

/** A resource's oldest name, for its mark in a cloud. Other names derive from the mark, so a rename must keep it. */
export function firstNameOf(name: string, opts?: pulumi.ResourceOptions): string {
  return namesOf(name, opts).at(-1) ?? name;
}

/** Records a component's names, so that `namesOf` can work out the former names of its children. */
export function recordNames(component: pulumi.Resource, name: string, opts?: pulumi.ResourceOptions): void {
  namesByComponent.set(component, namesOf(name, opts));
}
