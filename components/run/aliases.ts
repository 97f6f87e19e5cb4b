import type * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../input/json";

const namesByComponent = new WeakMap<pulumi.Resource, readonly string[]>();

/** An alias that is an output may be waiting for the checks, so they can read only plain ones. */
function aliasName(alias: unknown): string[] {
  const name = typeof alias === "string" ? alias.split("::").slice(3).join("::") : valueAt(alias, "name");
  return typeof name === "string" && name ? [name] : [];
}

/**
 * A resource's name, then its former names, the oldest last. As in Pulumi, a child whose name starts with its
 * parent's also had that name after each of the parent's former names.
 */
export function namesOf(name: string, { parent, aliases = [] }: pulumi.ResourceOptions = {}): string[] {
  const own = [name, ...aliases.flatMap(aliasName)];
  const [parentName, ...former] = (parent && namesByComponent.get(parent)) ?? [];
  const below = parentName === undefined ? [] : own.filter((candidate) => candidate.startsWith(parentName));
  const inherited = former.flatMap((old) => below.map((candidate) => old + candidate.slice(parentName?.length)));
  return [...new Set([...own, ...inherited])];
}

/** The name that marks a resource in a cloud. Other names derive from such a mark, so it stays through renames. */
export function firstNameOf(name: string, opts?: pulumi.ResourceOptions): string {
  return namesOf(name, opts).at(-1) ?? name;
}

/** Lets the children of a component learn its former names. */
export function recordNames(component: pulumi.Resource, name: string, opts?: pulumi.ResourceOptions): void {
  namesByComponent.set(component, namesOf(name, opts));
}
