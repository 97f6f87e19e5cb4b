import * as pulumi from "@pulumi/pulumi";
import { livePasswordWins, PASSWORD_ID_ANNOTATION } from "../../components/keys/kept-password";
import { type AnyObject, SECRET, secretText } from "../../components/kubernetes/objects";
import type { Management } from "../../components/management/management";
import { ownExternalDns } from "./operator-checks";

export const SECRET_NAME = "external-dns-credentials";

/** What External DNS signs in with. */
interface SignIn {
  readonly aadClientId: string;
  readonly aadClientSecret: string;
}

function signInOf(secret: AnyObject | undefined): Partial<SignIn> {
  try {
    return { ...(JSON.parse(secretText(secret, "credentials") ?? "") as Partial<SignIn>) };
  } catch {
    return {};
  }
}

/** The password for External DNS, and the annotations of its Secret. Call it while resources are being declared. */
export function keptPassword(
  management: Management,
  key: string,
  issued: { clientId: pulumi.Input<string>; id: pulumi.Input<string>; value: pulumi.Input<string> },
): { password: pulumi.Output<string>; annotations: Record<string, pulumi.Input<string>> } {
  const found = management.inspect(key, "its password", async (live) => {
    const namespace = (await ownExternalDns(live, management.owner))?.metadata.namespace;
    const secret = namespace ? await live.find({ ...SECRET, namespace, name: SECRET_NAME }) : undefined;
    return secret && { secret, marks: await management.writer };
  });
  // The state's password is an input even when the live one wins, so that the dependencies are the same in every run.
  const password = pulumi.secret(issued).apply(async ({ clientId, id, value }) => {
    const live = await found;
    const { aadClientId, aadClientSecret: inUse } = signInOf(live?.secret);
    if (!live || !inUse || inUse === value || aadClientId !== clientId) return value;
    if (!livePasswordWins(live.secret, id, live.marks)) return value;
    void pulumi.log.warn(
      `${key}: the Secret ${SECRET_NAME} has a password that this state did not make. It is kept, and the output ` +
        `passwordExpires is not its end. Raise ${key}.passwordVersion to replace it, then delete it in Entra.`,
    );
    return inUse;
  });
  return { password, annotations: { [PASSWORD_ID_ANNOTATION]: issued.id } };
}
