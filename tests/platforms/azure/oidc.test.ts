import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { asSigningKey, keysDocument } from "../../../platforms/azure/oidc";

describe("a signing key", () => {
  const pem = ({ privateKey }, type) => privateKey.export({ type, format: "pem" });
  const pair = generateKeyPairSync("rsa", { modulusLength: 2048 });

  it("is turned into PKCS#1, which alone the operator reads", () => {
    assert.equal(asSigningKey(pem(pair, "pkcs8")), pem(pair, "pkcs1"));
  });

  it("is published without its private half", () => {
    const [key] = JSON.parse(keysDocument(pem(pair, "pkcs1"))).keys;
    assert.deepEqual(Object.keys(key).sort(), ["alg", "e", "kid", "kty", "n", "use"]);
  });

  it("cannot be short, public or of another algorithm", () => {
    const others = [
      pem(generateKeyPairSync("rsa", { modulusLength: 1024 }), "pkcs1"),
      pem(generateKeyPairSync("ed25519"), "pkcs8"),
      pair.publicKey.export({ type: "spki", format: "pem" }),
    ];
    assert.deepEqual(others.map(asSigningKey), [undefined, undefined, undefined]);
  });
});
