import assert from "node:assert/strict";
import { join } from "node:path";
import { execute } from "../../components/run/execute";
import { nodeCommand } from "../../sandbox/layout";
import { startOpenStack, stores } from "../../sandbox/openstack/server";
import { folderWith } from "./files";
import { withKeySecrets } from "./key-secrets";

const MANAGEMENT = [{ kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } }];

/** The items of the stand-in cloud, which a test may change. */
export const held = {
  addresses: stores["/network/v2.0/floatingips"].items,
  images: stores["/image/v2/images"].items,
  records: Object.entries(stores).find(([path]) => path.endsWith("/recordsets"))[1].items,
};

/**
 * Gives a suite an empty stand-in cloud for each test, and a function that runs `body` under Pulumi's mocks with
 * `management` and `cloud` declared. Only the resources in `inState` have an id in a preview, as under the engine.
 */
export function useOpenStackRuns() {
  const cloudsFile = join(folderWith(), "clouds.yaml");
  let server;
  before(async () => (server = await startOpenStack({ cloudsFile })));
  after(() => server.close());
  afterEach(() => Object.values(held).forEach((items) => items.splice(0)));

  return async (body, { objects = [], inState = [], preview = true } = {}) => {
    const program = `async (hs, pulumi) => {
      const newResource = ({ name, inputs, id }) => {
        console.log("declared " + JSON.stringify([name, { inputs, imports: id || undefined }]));
        const known = ${JSON.stringify(inState)}.includes(name);
        const memory = name.endsWith("-stack-id") && { environment: { VALUE: "stack-1" } };
        return { id: id || (known ? "in-state" : ""), state: { ...inputs, ...memory, ...(known && { stdout: "" }) } };
      };
      await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "project", "stack", ${preview});
      const management = new hs.ManagementCluster("management");
      const signIn = { cloud: "sandbox", cloudsFile: ${JSON.stringify(cloudsFile)} };
      const cloud = new hs.OpenStackCloud("openstack", { ...signIn, scope: management });
      ${body};
    }`;
    const stdin = JSON.stringify({ program, objects: withKeySecrets([...MANAGEMENT, ...objects]) });
    const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
      stdin,
      timeoutSeconds: 100,
    });
    const lines = stdout.trim().split("\n");
    const declared = lines.filter((line) => line.startsWith("declared ")).map((line) => JSON.parse(line.slice(9)));
    const result = JSON.parse(lines.at(-1) || assert.fail(stderr));
    return { ...result, errors: [...new Set(result.errors)].join("\n"), declared: Object.fromEntries(declared) };
  };
}
