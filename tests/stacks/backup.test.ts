import assert from "node:assert/strict";
import { render } from "../support/cli";
import { stackFile } from "../support/stacks";

const LABEL = "pulumi-hypershift/backed-up-with";

describe("a stack with backups", () => {
  const labelsOf = (objects) =>
    objects.map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.labels?.[LABEL]}`);

  it("labels only the cluster that has `restoreFrom`, with all of its objects, and gives it no Schedule", async () => {
    const nodePools = { general: { flavor: "m1.large", kernelArguments: ["quiet"] } };
    const shop = { baseDomain: "example.com", release: "4.20.4", restoreFrom: "shop-1", nodePools };
    const objects = await render(stackFile({ clusters: { shop } }));
    const own = objects.filter(({ metadata }) => metadata.name.startsWith("shop"));
    assert.deepEqual([...new Set(own.map(({ kind }) => kind))], ["ConfigMap", "Secret", "HostedCluster", "NodePool"]);
    assert.deepEqual(
      labelsOf(own).filter((line) => !line.endsWith(" clusters-shop")),
      [],
    );
    assert.deepEqual(
      labelsOf(objects).filter((line) => !/ shop| undefined$/.test(line)),
      [],
    );
    assert.ok(!objects.some(({ kind }) => kind === "Schedule"));
  });
});
