import * as pulumi from "@pulumi/pulumi";
import { keptKey } from "../../components/keys/kept-key";
import { SIGNING_KEY } from "../../components/keys/kinds";
import { findKey, type KeyPlace } from "../../components/keys/live-key";
import { toBase64 } from "../../components/kubernetes/objects";
import { UNKNOWN } from "../../components/run/unknown";
import { resolveWithoutOutputs } from "../../components/run/values";
import type { AzureNetwork } from "./azure-network";
import { asSigningKey, NOT_A_SIGNING_KEY } from "./oidc";

export const SIGNING_KEY_ENTRY = "key";

function keyPlaceOf({ management, settings: { namespace, clusterName } }: AzureNetwork): KeyPlace {
  const secretName = `${clusterName}-${SIGNING_KEY.suffix}`;
  return { kind: SIGNING_KEY, namespace, clusterName, secretName, ifOwnedBy: management.owner };
}

function decoded(base64: string): string {
  return Buffer.from(base64, "base64").toString();
}

/** The key with which the cluster signs tokens now, if it exists and this identity may read it. */
function keyInUse(network: AzureNetwork): Promise<string | undefined> {
  return network.management.inspect(network.key, "its signing key", async (live) => {
    const found = await findKey(live, keyPlaceOf(network));
    if (found.state === "unused" || !(await network.existing)) return undefined;
    const encoded = found.state === "lost" ? found.copy : found.entries[SIGNING_KEY_ENTRY];
    return encoded && decoded(encoded);
  });
}

/** Generates a signing key. One that is in use always wins over it, since a new one would void every token at once. */
export function generatedKey(
  name: string,
  network: AzureNetwork,
  opts: pulumi.CustomResourceOptions & { parent: pulumi.Resource },
): pulumi.Output<string> {
  const { PrivateKey } = require("@pulumi/tls/privateKey") as typeof import("@pulumi/tls/privateKey");
  const { management, key } = network;
  const generator = new PrivateKey(name, { algorithm: "RSA", rsaBits: 4096 }, opts);
  const generated = generator.privateKeyPem.apply((pem) => ({ [SIGNING_KEY_ENTRY]: toBase64(pem ?? "") }));
  const restored = network.claim?.backups?.restored;
  const kept = keptKey(name, { ...keyPlaceOf(network), management, key, generator, generated, restored }, opts.parent);
  return kept.apply((entries) => (entries ? decoded(entries[SIGNING_KEY_ENTRY] ?? "") : UNKNOWN));
}

export function suppliedKey(pem: pulumi.Input<string>, network: AzureNetwork): pulumi.Output<string> {
  const key = `${network.key}.identity.signingKey`;
  const inUse = keyInUse(network);
  void network.management.check(key, "the key", async (report) => {
    const [wanted, present] = await Promise.all([resolveWithoutOutputs(pem), inUse]);
    if (wanted === UNKNOWN) return;
    if (!asSigningKey(wanted)) report.error(key, NOT_A_SIGNING_KEY);
    else if (present && asSigningKey(present) !== asSigningKey(wanted))
      report.error(key, "cannot change: a new key would void every token of the cluster at once. Restore the old key.");
  });
  return pulumi.secret(pem).apply((text) => asSigningKey(text) ?? text);
}
