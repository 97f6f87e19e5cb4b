import type { AnyObject } from "../kubernetes/objects";
import { isOwnedBy, type StackMarks } from "../management/marks";

/** On a Secret with a password: the id of the password that the state had when the Secret was last written. */
export const PASSWORD_ID_ANNOTATION = "pulumi-hypershift/password-id";

/**
 * Whether to keep the password in a live Secret instead of writing the state's. Unlike a generated key, a password is
 * valid only while its issuer has it, and Pulumi deletes the old one when it makes a new one. So the live password is
 * kept, after a change by hand or lost state, until this state replaces its own password.
 */
export function livePasswordWins(secret: AnyObject, passwordId: string, marks: StackMarks): boolean {
  return !isOwnedBy(secret, marks) || secret.metadata.annotations?.[PASSWORD_ID_ANNOTATION] === passwordId;
}
