import assert from "node:assert/strict";
import { neverSkipped } from "../../../components/management/ownership";
import { mceSchema } from "../../../components/mce/settings";
import { assessAddOn, assessMce } from "../../../components/mce/status";
import { surveyMce } from "../../../components/mce/survey";
import { assessSubscription } from "../../../components/olm/subscription";
import { hasStatus, HttpError } from "../../../components/run/http";
import { AGENT_OPERATOR_NEEDS } from "../../../platforms/agent/public/operator-needs";

const withConditions = (states, status = {}) => ({
  metadata: { name: "one" },
  status: { ...status, conditions: Object.entries(states).map(([type, state]) => ({ type, status: state })) },
});

describe("the engine's waits", () => {
  it("take no healthy catalog for an installed operator", () => {
    const subscription = withConditions({ CatalogSourcesUnhealthy: "False" }, { currentCSV: "v2" });
    const stateWith = (phase) =>
      assessSubscription(subscription, [{ metadata: { name: "v2" }, status: { phase } }]).state;
    assert.deepEqual(["Installing", "Failed", "Succeeded"].map(stateWith), ["waiting", "failing", "done"]);
    assert.match(assessSubscription(withConditions({ ResolutionFailed: "True" }), []).message, /Check its channel/);
  });

  it("take no catalog's fault for one of an operator that is installed", () => {
    const subscription = withConditions({ ResolutionFailed: "True" }, { installedCSV: "v2" });
    const stateWith = (phase) =>
      assessSubscription(subscription, [{ metadata: { name: "v2" }, status: { phase } }]).state;
    assert.deepEqual(["Installing", "Failed", "Succeeded"].map(stateWith), ["waiting", "failing", "done"]);
  });

  it("outlast the phase Error while the engine goes on trying, and give its reason when it does not", () => {
    const inError = (...conditions) => assessMce({ metadata: { name: "one" }, status: { phase: "Error", conditions } });
    const failure = {
      type: "ComponentFailure: default (Kind:ManagedClusterSet)",
      status: "True",
      message: "no webhook",
    };
    const trying = inError({ type: "Progressing", status: "True" }, failure);
    assert.match(`${trying.state} ${trying.message}`, /^waiting .*no webhook/);
    const stuck = inError({ type: "Progressing", status: "False", reason: "RequirementsNotMet", message: "too old" });
    assert.match(`${stuck.state} ${stuck.message}`, /^failing .*too old/);
  });

  it("take no available add-on for a running operator", () => {
    const stateWith = (Degraded) => assessAddOn(withConditions({ Available: "True", Degraded })).state;
    assert.deepEqual(["True", "False"].map(stateWith), ["waiting", "done"]);
  });
});

describe("the survey of a management cluster", () => {
  const operator = { spec: { template: { spec: { containers: [{ name: "operator" }] } } } };
  async function survey(objects, needs = { platform: "Agent", ...AGENT_OPERATOR_NEEDS }, flags = []) {
    const errors = [];
    const live = {
      list: async ({ kind }) => [objects[kind] ?? []].flat(),
      get: async ({ kind }) => objects[kind],
      serves: async () => true,
    };
    const wanted = { key: "operator", owner: "p.s", settings: mceSchema.parse({}), needs, flags };
    const parts = await surveyMce(live, wanted, {
      error: (key, message) => errors.push(`${key}: ${message}`),
      warn: (key, message) => errors.push(`warning ${key}: ${message}`),
      note() {},
    });
    return { used: Object.keys(parts).filter((part) => parts[part]), errors: errors.join("\n") };
  }

  it("uses the parts that others made, and not its own", async () => {
    const own = {
      metadata: { namespace: "multicluster-engine", labels: { "pulumi-hypershift/stack": "p.s" } },
      spec: { name: "multicluster-engine" },
    };
    const found = await survey({ Namespace: { metadata: {} }, OperatorGroup: { metadata: {} }, Subscription: own });
    assert.deepEqual(found, { used: ["namespace", "operatorGroup"], errors: "" });
  });

  it("never adds a second operator or a second Subscription", async () => {
    assert.match((await survey({ Deployment: operator })).errors, /operator\.source: .*`source: existing`/);
    const elsewhere = { metadata: { namespace: "mce" }, spec: { name: "multicluster-engine" } };
    assert.match((await survey({ Subscription: elsewhere })).errors, /targetNamespace: .*namespace mce/);
  });

  it("warns of an installed engine whose catalog has a fault", async () => {
    const Subscription = {
      ...withConditions({ ResolutionFailed: "True" }, { installedCSV: "v2" }),
      metadata: { namespace: "multicluster-engine" },
      spec: { name: "multicluster-engine" },
    };
    assert.match(
      (await survey({ Subscription })).errors,
      /^warning operator\.mce: the engine stays at v2.*ResolutionF/,
    );
  });

  it("overwrites no flags that somebody set by hand", async () => {
    const objects = { ConfigMap: { metadata: {} } };
    assert.match((await survey(objects, {}, ["--some-flag"])).errors, /extraArgs: would overwrite the ConfigMap/);
    assert.equal((await survey(objects)).errors, "");
  });

  it("stops a run that may not look, which would else take another's engine over", async () => {
    const refusal = Promise.reject(new HttpError(403, "forbidden"));
    await assert.rejects(neverSkipped(refusal), (error) => !hasStatus(error, 403) && /Sign in/.test(error.message));
  });

  it("says what another's engine lacks", async () => {
    const engine = {
      metadata: { name: "theirs" },
      spec: { overrides: { components: [{ name: "assisted-service", enabled: false }] } },
    };
    const objects = { MultiClusterEngine: engine, Deployment: operator };
    assert.match((await survey(objects)).errors, /has its component assisted-service off/);
    assert.match(
      (await survey(objects, { techPreview: true })).errors,
      /tech-preview.*local-cluster\/hypershift-operator-install-flags/,
    );
  });
});
