import { randomBytes } from "node:crypto";
import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";

export interface StackId {
  /** For inputs. What takes it depends on `memory`, so a `destroy` that stops half-way keeps the id. */
  readonly id: pulumi.Output<string>;
  /** For the checks. */
  readonly known: Promise<string>;
  readonly memory: pulumi.Resource;
}

/** Tells this state from any other that has the same owner. A command that ignores changes keeps the first id. */
export function rememberStackId(name: string, parent: pulumi.Resource): StackId {
  // With a word in front, YAML never reads it as a number.
  const fresh = `stack-${randomBytes(6).toString("hex")}`;
  const memory = new Command(name, { environment: { VALUE: fresh } }, { parent, ignoreChanges: ["environment"] });
  const known = resolveInputs(memory.environment).then((kept) => (kept !== UNKNOWN && kept?.VALUE) || fresh);
  return { id: memory.urn.apply(() => known), known, memory };
}
