import { randomBytes } from "node:crypto";
import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";

export interface StackId {
  /** The id for resource inputs. Its users depend on `memory`, so a `destroy` that stops half-way keeps the id. */
  readonly id: pulumi.Output<string>;
  /** The id as a plain value, for the checks. */
  readonly known: Promise<string>;
  readonly memory: pulumi.Resource;
}

/** A random id that tells this state from others with the same owner. `ignoreChanges` keeps the first run's id. */
export function rememberStackId(name: string, parent: pulumi.Resource): StackId {
  // The prefix keeps YAML from reading the id as a number.
  const fresh = `stack-${randomBytes(6).toString("hex")}`;
  const memory = new Command(name, { environment: { VALUE: fresh } }, { parent, ignoreChanges: ["environment"] });
  const known = resolveInputs(memory.environment).then((kept) => (kept !== UNKNOWN && kept?.VALUE) || fresh);
  return { id: memory.urn.apply(() => known), known, memory };
}
