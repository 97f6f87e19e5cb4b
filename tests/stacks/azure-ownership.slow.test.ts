import assert from "node:assert/strict";
import { deepMerge } from "../../components/input/json";
import {
  MADE_BY_ANNOTATION,
  ownerOf,
  RELEASED_ANNOTATION,
  STACK_ID_ANNOTATION,
} from "../../components/management/marks";
import { STACK_LABEL } from "../../components/run/mark";
import { azureCli } from "../../platforms/azure/cli";
import { AZURE_CLUSTER_KEYS } from "../../platforms/azure/spec-keys";
import { concernsIn, madeInAzure, networkId, runAgainst, SUBSCRIPTION } from "../support/azure";

const stackId = "stack-000000000001";
const OPERATOR = { kind: "Deployment", metadata: { name: "operator" }, status: { availableReplicas: 1 } };
const annotate = (object, annotations) => deepMerge(object, { metadata: { annotations } });
const inAzure = ({ resources }) => Object.entries(resources).filter(([, { type }]) => type.startsWith("azure-native:"));
const inputsOf = (run) =>
  Object.fromEntries(inAzure(run).map(([name, { inputs }]) => [name, { ...inputs, source: undefined }]));
const imported = (run) =>
  inAzure(run)
    .flatMap(([, resource]) => resource.import ?? [])
    .sort();

describe("whose the parts of an Azure cluster are", function () {
  this.timeout(120_000);
  const web = { network: { publicIPID: networkId("publicIPAddresses/fixed") } };
  const supplied = [
    { kind: "Zone", id: networkId("dnszones/example.com", "dns") },
    { kind: "PublicIPAddress", id: web.network.publicIPID },
  ];
  let first, cluster, made, maker;
  const run = (changes, objects, more = {}) =>
    runAgainst(deepMerge({ clusters: { web } }, changes), {
      objects: [...objects, OPERATOR],
      azure: [...made, ...supplied],
      stackId,
      ...more,
    });
  const ids = () => made.map(({ id }) => id).sort();

  before(async () => {
    first = await runAgainst({ clusters: { web: { ...web, onRemove: "retain" } } }, { azure: supplied, stackId });
    [cluster, made] = [first.resources.web.inputs, madeInAzure(first)];
    maker = ownerOf(cluster);
  });

  it("keeps all of them with a retained cluster", () => {
    const keeper = ({ deletedWith }) =>
      deletedWith === "web-network-group" ? keeper(first.resources[deletedWith]) : deletedWith;
    assert.deepEqual(
      new Set(inAzure(first).map(([, resource]) => keeper(resource))),
      new Set(["management-clusters-web-claim"]),
    );
  });

  it("names them after the cluster and not its key, and imports none that the state has", async () => {
    const shop = { ...web, name: "web", baseDomain: "example.com", release: "4.21.0" };
    const existing = { objects: [cluster], azure: [...made, ...supplied], stackId };
    const renamed = await runAgainst({ clusters: { web: { name: "other" }, shop } }, existing);
    const own = Object.entries(inputsOf(renamed)).filter(([name]) => !name.startsWith("other-"));
    assert.deepEqual(Object.fromEntries(own), inputsOf(first));
    assert.deepEqual(imported(renamed), []);
  });

  it("applies the rules to the name too", () => {
    const long = "a".repeat(40);
    assert.throws(
      () => concernsIn({ clusters: { web: { name: long } } }),
      /clusters\.web: the name is too long for Azure/,
    );
    concernsIn({ clusters: { [long]: { name: "short", baseDomain: "example.com", release: "4.21.0" } } });
  });

  it("imports each unchanged into the stack that adopts the cluster", async () => {
    const changes = { owner: "retail", clusters: { web: { adopt: { from: maker } } } };
    const adopting = await run(changes, [annotate(cluster, { [RELEASED_ANNOTATION]: "true" })]);
    assert.deepEqual(adopting.error, []);
    assert.deepEqual(imported(adopting), ids());
    assert.deepEqual(inputsOf(adopting), inputsOf(first));
  });

  it("imports each after the state was lost, also under a cluster of release 0.1.0", async () => {
    assert.deepEqual(
      imported(await run({}, [annotate(cluster, { [STACK_ID_ANNOTATION]: "stack-000000000002" })])),
      ids(),
    );
    const released = annotate(cluster, { [STACK_ID_ANNOTATION]: null });
    assert.deepEqual(imported(await run({}, [released])), ids());
    const kept = await run({}, [released], { remembered: { "azure-subscription": SUBSCRIPTION } });
    assert.deepEqual([kept.error, imported(kept)], [[], []]);
  });

  it("lets an adopted cluster keep as supplied only what arrived so", async () => {
    const entry = AZURE_CLUSTER_KEYS.read(cluster.spec).own;
    azureCli.adopt.cluster({ live: cluster, stack: {}, cluster: entry, note() {} });
    const { infraID } = cluster.spec;
    const workloadIdentities = Object.fromEntries(
      Object.entries(entry.identity.workloadIdentities).flatMap(([field, id]) => (id ? [[field, SUBSCRIPTION]] : [])),
    );
    const adopted = { adopt: { from: maker }, infraID, suppliedObjects: ["signingKey"] };
    const parts = {
      network: { ...entry.network, publicIPID: null },
      identity: { ...entry.identity, workloadIdentities },
    };
    const changes = { owner: "retail", clusters: { web: { ...adopted, ...parts } } };
    const arrival = await run(changes, [annotate(cluster, { [RELEASED_ANNOTATION]: "true" })]);
    assert.deepEqual([arrival.error, inAzure(arrival)], [[], []]);

    const memories = ["web-network-supplied-on-arrival", "web-identity-supplied-on-arrival"];
    const remembered = Object.fromEntries(
      memories.map((name) => [name, arrival.resources[name].inputs.environment.value.VALUE]),
    );
    const metadata = { labels: { [STACK_LABEL]: "retail" }, annotations: { [MADE_BY_ANNOTATION]: maker } };
    // A supplied Secret keeps the marks that it came with.
    const key = { kind: "Secret", metadata: first.resources["web-signing-key"].inputs.metadata, data: { key: "a2V5" } };
    const held = deepMerge(cluster, { metadata });
    assert.deepEqual((await run(changes, [held, key], { remembered })).error, []);

    const refusals = [/network\.vnetID: this stack made .* would now delete it/, /assignRoles: this stack granted/];
    for (const [index, refusal] of refusals.entries()) {
      const declaredBefore = await run(changes, [held, key], {
        remembered: { ...remembered, [memories[index]]: "[]" },
      });
      assert.match(declaredBefore.error.join("\n"), refusal);
      assert.equal(declaredBefore.resources.web, undefined);
    }
  });

  it("asks for the live infra id where the stack would derive another", async () => {
    const { error } = await runAgainst(
      {},
      { objects: [deepMerge(cluster, { spec: { infraID: "web-old" } })], stackId },
    );
    assert.match(error.join("\n"), /clusters\.web\.infraID: .* Set `infraID: web-old`/);
  });

  it("stops over those that were deleted by hand, unless the run creates them again", async () => {
    const gone = ["id of web-identity-disk", "id of web-network-load-balancer"];
    const azure = [...made.filter(({ id }) => !gone.includes(id)), ...supplied];
    const stopped = await run({}, [cluster], { azure, stale: ["UserAssignedIdentity"] });
    assert.match(
      stopped.error.join(),
      /web\.identity: deleted outside Pulumi: \S+\/web-disk-\S+\. .*`pulumi up --refresh`/,
    );
    assert.equal(stopped.resources.web, undefined);
    const { error } = await run({}, [cluster], { azure, stale: ["LoadBalancer"] });
    assert.match(error.join(), /clusters\.web: deleted outside Pulumi: \S+\/loadBalancers\//);
    assert.deepEqual((await run({}, [cluster], { azure })).error, []);
  });
});
