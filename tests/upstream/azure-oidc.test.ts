import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { discoveryDocument, keysDocument } from "../../platforms/azure/oidc";
import { reference } from "../support/reference";

describe("the issuer's documents", () => {
  const vector = (name) => readFileSync(reference("azure/oidc-vector", name), "utf8");

  it("are those of upstream's generator", () => {
    assert.deepEqual(JSON.parse(keysDocument(vector("public-key.pem"))), JSON.parse(vector("jwks.json")));
    assert.deepEqual(
      JSON.parse(discoveryDocument(vector("issuer-url.txt").trim())),
      JSON.parse(vector("openid-configuration.json")),
    );
  });
});
