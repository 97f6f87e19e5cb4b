import type { AnyObject } from "../kubernetes/objects";
import { isOwnedBy, type StackMarks } from "../management/marks";

/** On a Secret with a password: the id of the password that the state had when the Secret was last written. */
export const PASSWORD_ID_ANNOTATION = "pulumi-hypershift/password-id";

/**
 * Whether the password in a live Secret stays, in place of the state's. Unlike a key, a password is valid only while
 * its issuer has it, and Pulumi deletes the old one when it makes a new one. So the live one wins until this state
 * replaces its own: after a change by hand, and after lost state.
 */
export function livePasswordWins(secret: AnyObject, passwordId: string, marks: StackMarks): boolean {
  return !isOwnedBy(secret, marks) || secret.metadata.annotations?.[PASSWORD_ID_ANNOTATION] === passwordId;
}
