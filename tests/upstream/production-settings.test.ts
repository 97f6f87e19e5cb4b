import assert from "node:assert/strict";
import { selfSigned } from "../support/certificate";
import { render } from "../support/cli";
import { refusedFields, RELEASED_OPERATORS } from "../support/released-operators";
import { inCluster, stackFile } from "../support/stacks";

describe("a cluster with every production setting", function () {
  this.timeout(120_000);

  it("is accepted by the CRDs of each released operator", async () => {
    const limits = { maxNodesTotal: 9, maxPodGracePeriod: 60, maxNodeProvisionTime: "20m", podPriorityThreshold: -5 };
    const web = {
      channel: "stable-4.20",
      audit: { profile: "AllRequestBodies", customRules: [{ group: "bots", profile: "None" }] },
      autoscaling: { ...limits, scaling: "ScaleUpAndScaleDown", scaleDown: { utilizationThresholdPercent: 40 } },
      externalOIDC: {
        issuerURL: "https://sso.example",
        ca: selfSigned().cert,
        usernamePrefix: "sso:",
        groupsClaim: "groups",
        groupsPrefix: "sso:",
        requiredClaims: { org: "a" },
        cli: { clientID: "a", extraScopes: ["email"] },
        console: { clientID: "b", clientSecret: "made-up" },
      },
      nodePoolDefaults: { ntpServers: ["a.example"], kernelArguments: ["nosmt"], kubelet: { maxPods: 500 } },
    };
    const objects = await render(stackFile(inCluster(web)), "--sensitive");
    assert.equal(objects.find(({ kind }) => kind === "NodePool").spec.config.length, 3);
    for (const { folder } of RELEASED_OPERATORS) assert.deepEqual(refusedFields(objects, folder), [], folder);
  });
});
