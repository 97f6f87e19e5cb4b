import assert from "node:assert/strict";
import { execute } from "../../../components/run/execute";
import { LOADER } from "../../../sandbox/layout";

/** Gives what the SDK sends to the engine's log, while a user's program passes a secret through each kind of call. */
async function logOf(library) {
  const program = `
    const pulumi = require("@pulumi/pulumi");
    const settings = require("@pulumi/pulumi/runtime/settings");
    ${library ? `require(${JSON.stringify(require.resolve(library))});` : ""}
    const log = [];
    process.on("exit", () => console.log(JSON.stringify(log)));
    const mocks = { newResource: () => ({ id: "id", state: { key: "MARK" } }), call: () => ({ key: "MARK" }) };
    pulumi.runtime.setMocks(mocks).then(async () => {
      settings.getEngine = () => ({ log: (request, done) => (log.push(request.getMessage()), done()) });
      const made = new pulumi.CustomResource("a:b:C", "made", { key: pulumi.secret("MARK") });
      new pulumi.CustomResource("a:b:C", "read", { key: undefined }, { id: "id" });
      pulumi.runtime.invoke("a:b:lookup", { key: "MARK" });
      made.urn.apply((urn) => new pulumi.CustomResource("a:b:C", "got", {}, { urn }));
      pulumi.log.debug("the user's own, resp: stays");
    });`;
  const command = [process.execPath, "--require", LOADER, "--eval", program];
  const { stdout, stderr } = await execute(command, { timeoutSeconds: 110 });
  return JSON.parse(stdout || assert.fail(stderr));
}

describe("the SDK's debug messages", function () {
  this.timeout(240_000);

  it("hold no value once the library is loaded", async () => {
    const [without, filtered] = await Promise.all([logOf(undefined), logOf("../../../library")]);
    const leaks = (log) => log.filter((message) => message.includes("MARK"));
    assert.ok(leaks(without).length >= 4, "the SDK no longer logs values, so the filter can go");
    assert.deepEqual(leaks(filtered), []);
    assert.ok(filtered.includes("the user's own, resp: stays"));
    assert.ok(filtered.some((message) => message.startsWith("RegisterResource RPC finished")));
  });
});
