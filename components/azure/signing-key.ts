import * as pulumi from "@pulumi/pulumi";
import { SECRET, secretText } from "../kubernetes/objects";
import { PENDING } from "../run/pending";
import { foreseen } from "../run/values";
import type { AzureNetwork } from "./azure-network";
import { asSigningKey, NOT_A_SIGNING_KEY } from "./oidc";

export const SIGNING_KEY_ENTRY = "key";

/** The key with which the cluster signs tokens now, if it exists and this identity may read it. */
function keyInUse({ management, key, settings, existing }: AzureNetwork): Promise<string | undefined> {
  return management.inspect(key, "its signing key", async (live) => {
    const { name } = ((await existing)?.spec?.serviceAccountSigningKey ?? {}) as { name?: string };
    const secret = name ? await live.find({ ...SECRET, namespace: settings.namespace, name }) : undefined;
    return secretText(secret, SIGNING_KEY_ENTRY);
  });
}

/** A key that is in use always wins over a generated one: a new key would void every token at once. */
export function generatedKey(
  name: string,
  network: AzureNetwork,
  opts: pulumi.CustomResourceOptions,
): pulumi.Output<string> {
  const { PrivateKey } = require("@pulumi/tls/privateKey") as typeof import("@pulumi/tls/privateKey");
  const { privateKeyPem } = new PrivateKey(name, { algorithm: "RSA", rsaBits: 4096 }, opts);
  return pulumi.secret(keyInUse(network)).apply((found) => (found ? pulumi.output(found) : privateKeyPem));
}

export function suppliedKey(pem: pulumi.Input<string>, network: AzureNetwork): pulumi.Output<string> {
  const key = `${network.key}.identity.signingKey`;
  const inUse = keyInUse(network);
  void network.management.check(key, "the key", async (report) => {
    const [wanted, present] = await Promise.all([foreseen(pem), inUse]);
    if (wanted === PENDING) return;
    if (!asSigningKey(wanted)) report.error(key, NOT_A_SIGNING_KEY);
    else if (present && asSigningKey(present) !== asSigningKey(wanted))
      report.error(key, "cannot change: a new key would void every token of the cluster at once. Restore the old key.");
  });
  return pulumi.secret(pem).apply((text) => asSigningKey(text) ?? text);
}
