import assert from "node:assert/strict";
import { execute } from "../../../components/run/execute";
import { LOADER } from "../../../sandbox/layout";

// In a process of its own, since the SDK leaves the failure of a resource as rejections that nobody handles.
const PROGRAM = `
  const pulumi = require("@pulumi/pulumi");
  const { FirstPlace } = require(${JSON.stringify(require.resolve("../../../components/run/first-place"))});
  const [failure, made] = [new Error("The checks found a problem."), []];
  process.on("unhandledRejection", () => undefined);
  process.on("exit", () => console.log(JSON.stringify({ message: failure.message, made })));
  const newResource = ({ name, inputs }) => (made.push(name), { id: name, state: inputs });
  pulumi.runtime.setMocks({ newResource, call: () => ({}) }).then(() => {
    const scope = { checked: () => Promise.reject(failure) };
    new FirstPlace("unknown", scope, Promise.resolve(undefined), {});
    new FirstPlace("known", scope, Promise.resolve("value"), {});
  });`;

describe("a remembered value", () => {
  it("is not stored empty when the checks fail, and leaves their message as it is", async () => {
    const { stdout } = await execute([process.execPath, "--require", LOADER, "--eval", PROGRAM], {
      timeoutSeconds: 120,
    });
    assert.deepEqual(JSON.parse(stdout), { message: "The checks found a problem.", made: ["known"] });
  });
});
