import { createPrivateKey, X509Certificate } from "node:crypto";
import { readable } from "./fields";

/** Why a server could not load this certificate chain with this private key. An unreadable private key is skipped. */
export function keyPairProblem(chain: string, privateKey: unknown): string | undefined {
  const keyText = readable(privateKey);
  if (!keyText) return undefined;
  const key = createPrivateKey(keyText);
  const blocks = chain.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  const position = blocks.findIndex((block) => new X509Certificate(block).checkPrivateKey(key));
  if (position === 0) return undefined;
  return position < 0
    ? "the private key does not belong to the certificate. Give the key for which this certificate was issued."
    : `the private key belongs to certificate ${position + 1} of the chain. Put that certificate first.`;
}
