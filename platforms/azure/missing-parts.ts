import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../components/input/invalid";
import { failure } from "../../components/run/failure";
import { logWarning } from "../../components/run/messages";
import { appliesChanges, passiveOperation } from "../../components/run/operation";
import { UNKNOWN } from "../../components/run/unknown";
import { resolveInputs } from "../../components/run/values";

/** A resource that a running cluster or External DNS needs, and that Azure did not have when the run began. */
export interface MissingPart {
  readonly id: string;
  readonly resource: pulumi.Resource;
  /** Asks Azure again. */
  isMissing(): Promise<boolean>;
}

/**
 * Fails the run if these resources are still missing. That happens to one that was deleted outside Pulumi: the state
 * still has it, so without a refresh Pulumi does not create it again. A preview only warns.
 */
export async function confirmCreated(key: string, parts: readonly MissingPart[]): Promise<void> {
  if (passiveOperation()) return;
  const look = async ({ id, resource, isMissing }: MissingPart): Promise<string[]> => {
    // There is no id for what a preview would create, or for what --target leaves out.
    const stored = await resolveInputs((resource as pulumi.CustomResource).id);
    if (!stored || stored === UNKNOWN) return [];
    const missing = await (appliesChanges() ? isMissing() : Promise.resolve(true)).catch((error: unknown) => {
      throw failure(`${key}: could not read ${id}: ${messageOf(error)}. Run the same command again.`);
    });
    return missing ? [id] : [];
  };
  const missing = (await Promise.all(parts.map(look))).flat().sort();
  // The children of a missing resource were deleted with it, so the message names only the parent.
  const outermost = missing.filter((id) => !missing.some((other) => id.startsWith(`${other}/`)));
  if (outermost.length === 0) return;
  const message =
    `${key}: deleted outside Pulumi: ${outermost.join(", ")}. A plain \`pulumi up\` stops here. ` +
    "Run `pulumi up --refresh` to create that again.";
  if (appliesChanges()) throw failure(message);
  logWarning(message);
}
