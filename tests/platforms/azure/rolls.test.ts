import assert from "node:assert/strict";
import { findChanges } from "../../../components/changes/compare";
import { AZURE_CLUSTER_KEYS } from "../../../platforms/azure/spec-keys";

describe("an Azure cluster's identity for a container registry", () => {
  it("replaces machines, since the operator puts it into each pool's machine template", () => {
    const containerRegistry = { credentials: { managedIdentity: { resourceID: "/subscriptions/a" } } };
    const live = { metadata: { name: "web" }, spec: { platform: { azure: {} } } };
    const changes = findChanges(AZURE_CLUSTER_KEYS.rules, live, { platform: { azure: { containerRegistry } } });
    assert.deepEqual(
      changes.map(({ rule }) => [rule.key, rule.effect]),
      [["overrides.platform.azure.containerRegistry", "machines"]],
    );
  });
});
