import assert from "node:assert/strict";
import { namedClusterSchema } from "../../../components/hosted-cluster/settings";
import { resolveInputs } from "../../../components/run/values";
import { PULL_SECRET, SSH_KEY } from "../../support/stacks";

describe("a secret setting", () => {
  it("may be a promise, as any Pulumi input may", async () => {
    const { pullSecret, sshKey } = namedClusterSchema().parse({
      ...{ name: "web", baseDomain: "example.com", release: "4.20.4" },
      pullSecret: Promise.resolve(PULL_SECRET),
      sshKey: Promise.resolve(SSH_KEY),
    });
    assert.deepEqual(await resolveInputs([pullSecret, sshKey]), [PULL_SECRET, SSH_KEY]);
  });
});
