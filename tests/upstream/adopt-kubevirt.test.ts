import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { parse } from "yaml";
import { deepMerge } from "../../components/input/json";
import { nodeCommand } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { OPERATOR_IMAGE } from "../e2e/support/configs";
import { useSite } from "../e2e/support/site";
import { goldenObjects } from "../support/golden";

const PATCH = {
  "hypershift.openshift.io/kubevirt-vm-jsonpatch":
    '[\n  {"op": "add", "path": "/spec/template/spec/hostname", "value": "vm"}\n]\n',
};
const CASES = {
  web: "kubevirt-minimal",
  pay: "kubevirt-external-infra-storage",
  ml: "kubevirt-networks-devices",
  shop: "kubevirt-sized-own-domain",
};

describe("adopting clusters that the CLI made on KubeVirt", () => {
  const site = useSite("adopt-kubevirt");
  const live = (kinds) => JSON.parse(site.kubectl(["get", kinds, "--all-namespaces", "-o", "json"])).items;
  const specs = () =>
    live("hostedclusters,nodepools,machinedeployments").map(({ metadata, spec }) => [metadata.uid, spec]);

  it("says them with keys alone, and changes no spec and no VM", async () => {
    await (
      await site.stack("operator", {
        platform: "kubevirt",
        management: { operator: { source: "cli", image: OPERATOR_IMAGE } },
      })
    ).up();
    site.kubectl(["label", "node", "worker-0", "role=vms", "size=large"]);
    for (const object of Object.values(CASES).flatMap(goldenObjects)) {
      const annotations = object.metadata.name === "web" ? PATCH : undefined;
      site.kubectl(
        ["apply", "--server-side", "--field-manager=hypershift-cli", "-f", "-"],
        JSON.stringify(deepMerge(object, { status: null, metadata: { annotations } })),
      );
    }
    await eventually("their nodes", 60, async () => live("nodepools").every(({ status }) => status?.version));
    const before = specs();

    const [node, ...args] = nodeCommand("../cli/main.ts");
    const printed = Object.keys(CASES).map((name) =>
      execFileSync(node, [...args, "adopt", `clusters/${name}`], { env: site.env, encoding: "utf8", stdio: "pipe" }),
    );
    assert.doesNotMatch(printed.join(""), /overrides|services|made-up|apps\.management/);
    const merged = printed.map((text) => parse(text).config).reduce((all, one) => deepMerge(all, one));
    const config = Object.fromEntries(Object.entries(merged).map(([key, value]) => [key.split(":")[1], value]));
    assert.deepEqual(
      [config.clusters.web.vmPatch.length, config.clusters.web.nodePools.default.vmPatch.length],
      [1, 1],
    );

    const stack = await site.stack("adopted", config);
    assert.doesNotMatch(await stack.up(), /rolls|replaces \d|scales/);
    assert.deepEqual(specs(), before);
    await stack.expectNoChanges({ flags: ["--refresh"] });
  });
});
