import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execute } from "../../components/run/execute";
import { CHECKOUT, nodeCommand } from "../../sandbox/layout";
import { SDK_MODULES } from "../../stacks/recorder/sdk";
import { shippedStacks } from "../support/manual";

/** Only a run under the SDK's own mocks reaches these. */
const NOT_FOR_RENDER = ["runtime.setMocks", "runtime.getMonitor"];

async function objectsBy(way, files) {
  const command = [...nodeCommand("../tests/support/objects-main.ts"), way, ...files];
  const { exitCode, stdout, stderr } = await execute(command, { timeoutSeconds: 120 });
  assert.equal(exitCode, 0, stderr);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

function inOrder(objects) {
  const place = ({ kind, metadata }) => JSON.stringify([kind, metadata.namespace, metadata.name]);
  const resource = ({ metadata }) => metadata.annotations?.["pulumi-hypershift/resource"];
  return objects.toSorted((a, b) => (place(a) + resource(a) < place(b) + resource(b) ? -1 : 1));
}

describe("the recorder that takes the SDK's place in `render`", () => {
  it("gives the same objects as the SDK, with the same secrets, for every shipped stack", async function () {
    this.timeout(120_000);
    const files = shippedStacks().map(({ file }) => file);
    const [expected, recorded] = await Promise.all([objectsBy("sdk", files), objectsBy("recorder", files)]);
    assert.ok(Object.values(expected).flat().length > 100);
    for (const file of files) assert.deepEqual(inOrder(recorded[file]), inOrder(expected[file]), file);
  });

  it("has each function of the SDK that the product calls, also where no example leads", () => {
    const sdk = SDK_MODULES["@pulumi/pulumi"];
    const sources = ["components", "platforms", "stacks"].flatMap((folder) =>
      readdirSync(join(CHECKOUT, folder), { recursive: true })
        .filter((file) => file.endsWith(".ts"))
        .map((file) => readFileSync(join(CHECKOUT, folder, file), "utf8")),
    );
    const called = new Set(sources.flatMap((source) => source.match(/(?<=\bpulumi\.)[\w.]+(?=\(|`\$)/g) ?? []));
    const lacking = [...called].filter((path) => !path.split(".").reduce((found, key) => found?.[key], sdk));
    assert.deepEqual(lacking.sort(), NOT_FOR_RENDER.toSorted(), "add them to stacks/recorder/sdk.ts");
  });
});
