import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { failure } from "../../../components/run/failure";

describe("a failure", () => {
  it("keeps its message when it reaches the SDK through a resource's input", async () => {
    const error = failure("The key is gone.");
    await assert.rejects(pulumi.runtime.serializeProperties("secret", { data: Promise.reject(error) }), error);
    assert.equal(error.message, "The key is gone.");
  });
});
