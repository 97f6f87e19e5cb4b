import { createHash, createPrivateKey, createPublicKey } from "node:crypto";

export const DISCOVERY_PATH = ".well-known/openid-configuration";
export const KEYS_PATH = "openid/v1/jwks";

export function discoveryDocument(issuer: string): string {
  return JSON.stringify({
    issuer,
    jwks_uri: `${issuer}/${KEYS_PATH}`,
    response_types_supported: ["id_token"],
    subject_types_supported: ["public"],
    id_token_signing_alg_values_supported: ["RS256"],
  });
}

/** The JWKS document for a private or public PEM key. Its `kid` is the one that the API server puts in tokens. */
export function keysDocument(pem: string): string {
  const key = createPublicKey(pem);
  const kid = createHash("sha256")
    .update(key.export({ type: "spki", format: "der" }))
    .digest("base64url");
  const { n, e } = key.export({ format: "jwk" });
  return JSON.stringify({ keys: [{ use: "sig", kty: "RSA", kid, alg: "RS256", n, e }] });
}

/** The signing key as PKCS#1, the only form that the operator reads, or nothing if it cannot sign tokens. */
export function asSigningKey(pem: string): string | undefined {
  try {
    const key = createPrivateKey(pem);
    const suits = key.asymmetricKeyType === "rsa" && (key.asymmetricKeyDetails?.modulusLength ?? 0) >= 2048;
    return suits ? String(key.export({ type: "pkcs1", format: "pem" })) : undefined;
  } catch {
    return undefined;
  }
}

export const NOT_A_SIGNING_KEY =
  "is not an RSA private key of at least 2048 bits. Give one in PEM form, with no passphrase.";
