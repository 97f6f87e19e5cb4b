import assert from "node:assert/strict";
import { claimProblem } from "../../../components/hosted-cluster/claim-problems";
import { deriveInfraId, splitOwner } from "../../../components/hypershift/names";
import { namespaceConcerns } from "../../../components/hypershift/namespaces";
import { checkStackMarks, hasLetGo } from "../../../components/management/fleet-checks";
import { ownershipProblem, renamedResource } from "../../../components/management/ownership-problems";
import { removalWarnings } from "../../../components/management/removals";
import { firstNameOf, namesOf, recordNames } from "../../../components/run/aliases";
import { markedBy } from "../../support/marked";

const US = { owner: "hs.prod", stackId: "id-1", recoverFrom: [] };
const ours = (name, annotations) => markedBy(name, "hs.prod", "id-1", annotations);
const text = (problem) => problem && `${problem.key}: ${problem.message}`;

describe("who may write an object", () => {
  const problem = (object, writer = {}) => text(ownershipProblem("Secret", object, { ...US, ...writer }, "web"));

  it("its own state, also before it has an id", () => {
    assert.equal(problem(ours("a")), undefined);
    assert.equal(problem(markedBy("a", "hs.prod")), undefined);
  });

  it("another state of its owner only after that very id is confirmed", () => {
    const object = markedBy("a", "hs.prod", "id-2");
    assert.match(problem(object), /^owner: .*its own `hypershift:owner`.*`hypershift:recoverFrom: id-2`/);
    assert.match(problem(object, { recoverFrom: ["id-3"] }), /`hypershift:recoverFrom: id-3,id-2`/);
    assert.equal(problem(object, { recoverFrom: ["id-2"] }), undefined);
    assert.match(
      problem(markedBy("a", "hs.other", "id-2"), { recoverFrom: ["id-2"] }),
      /belongs to the stack hs\.other/,
    );
  });

  it("a renamed stack once it sets its old owner", () => {
    assert.match(problem(markedBy("a", "hs.old", "id-1")), /^owner: is now hs\.prod.*`hypershift:owner: hs\.old`/);
    assert.match(problem(markedBy("a", "hs.old")), /belongs to the stack hs\.old.*`hypershift:owner: hs\.old`/);
    assert.doesNotMatch(problem(markedBy("a", "hs.old", "id-2")), /hypershift:owner/);
  });

  it("a stack that adopts from its owner, and from no other", () => {
    const object = markedBy("a", "hs.old", "id-2");
    assert.equal(problem(object, { adopt: { from: "hs.old" } }), undefined);
    for (const adopt of [true, { from: "hs.else" }]) assert.match(problem(object, { adopt }), /belongs to the stack/);
    assert.match(problem(markedBy("a")), /no stack made it/);
  });

  it("a renamed resource only through an alias, its own or its parent's", () => {
    const object = ours("a", { resource: "web-pull-secret" });
    const parent = {};
    recordNames(parent, "shop", {
      aliases: [{ name: "store" }, "urn:pulumi:s::p::hypershift:index:HostedCluster::web"],
    });
    assert.equal(renamedResource("Secret", object, US, namesOf("shop-pull-secret", { parent })), undefined);
    assert.match(renamedResource("Secret", object, US, namesOf("shop-pull-secret")), /taken over and then deleted/);
    assert.equal(firstNameOf("shop-pull-secret", { parent }), "web-pull-secret");
    assert.deepEqual(namesOf("other", { parent }), ["other"]);
  });
});

describe("who may hold a cluster", () => {
  const problem = (live, writer = {}) => text(claimProblem(live, { ...US, ...writer }, "web"));
  const held = markedBy("web", "hs.old", "id-2");
  const released = markedBy("web", "hs.old", "id-2", { released: "true" });
  const adopt = { from: "hs.old" };

  it("not a stack that comes second, even before the HostedCluster exists", () => {
    assert.match(problem({ claim: held }), /belongs to the stack hs\.old, which has claimed its name/);
    assert.match(problem({ cluster: released, claim: markedBy("web", "hs.third", "id-3") }, { adopt }), /hs\.third/);
    assert.equal(problem({ claim: released }), undefined);
  });

  it("an adopter only once the cluster is released", () => {
    assert.match(problem({ cluster: held, claim: held }, { adopt }), /^web\.adopt: the stack hs\.old has not released/);
    assert.equal(problem({ cluster: released, claim: released }, { adopt }), undefined);
    assert.equal(problem({ cluster: ours("web"), claim: ours("web") }, { adopt }), undefined);
  });

  it("nobody who does not ask for a released one, not even the stack that let go", () => {
    assert.match(problem({ cluster: released }, { adopt: true }), /`adopt: \{ from: hs\.old \}`/);
    assert.match(problem({ cluster: ours("web", { released: "true" }) }), /`adopt: \{ from: hs\.prod \}`/);
  });

  it("not a namesake that adopts from its own owner", () => {
    const cluster = markedBy("web", "hs.prod", "id-2");
    assert.match(problem({ cluster }, { adopt: { from: "hs.prod" } }), /recoverFrom: id-2/);
  });
});

describe("a stack among the live clusters", () => {
  const errors = (clusters) => {
    const found = [];
    checkStackMarks(clusters, US, { error: (_, message) => found.push(message) });
    return found.join("\n");
  };

  it("is stopped by a rename or a namesake, whatever it declares", () => {
    assert.match(errors([ours("a"), markedBy("b", "hs.old", "id-1")]), /hypershift:owner: hs\.old/);
    assert.match(errors([markedBy("b", "hs.prod", "id-2")]), /recoverFrom: id-2/);
  });

  it("goes on beside a namesake once it has clusters, and beside what a namesake has released", () => {
    assert.equal(errors([ours("a"), markedBy("b", "hs.prod", "id-2")]), "");
    assert.equal(errors([markedBy("b", "hs.prod", "id-2", { released: "true" })]), "");
  });

  it("knows whether a cluster that it made runs on elsewhere", () => {
    const retained = [ours("a", { "on-remove": "retain" }), markedBy("b", "hs.other", "id-2")];
    assert.deepEqual([hasLetGo(retained, US, () => true), hasLetGo(retained, US, () => false)], [false, true]);
    assert.equal(hasLetGo([ours("a", { released: "true" })], US), true);
    assert.equal(hasLetGo([markedBy("a", "hs.other", "id-2", { "made-by": "hs.prod" })], US), true);
  });

  it("is told what a run deletes, lets go of and leaves alone", () => {
    const clusters = [
      ours("gone"),
      ours("kept", { "on-remove": "retain" }),
      ours("free", { "on-remove": "retain", released: "true" }),
      ours("declared", { "on-remove": "retain" }),
      markedBy("stray", "hs.prod", "id-2"),
      markedBy("foreign", "hs.other", "id-3"),
    ];
    const pools = clusters.map(({ metadata }) => ({ metadata, spec: { clusterName: metadata.name } }));
    const isDeclared = ({ kind }, { metadata }) => kind === "HostedCluster" && metadata.name === "declared";
    assert.deepEqual(
      removalWarnings({ clusters, pools }, US, isDeclared).map(
        ({ key, message }) => `${key} ${/WILL BE DELETED|let go|leaves it alone/.exec(message)}`,
      ),
      [
        "HostedCluster clusters/gone WILL BE DELETED",
        "HostedCluster clusters/kept let go",
        "HostedCluster clusters/stray leaves it alone",
        "NodePool clusters/gone WILL BE DELETED",
        "NodePool clusters/declared WILL BE DELETED",
      ],
    );
  });
});

describe("a cluster's place", () => {
  const keys = (...clusters) => namespaceConcerns(clusters).map(({ key }) => key);
  const prod = { key: "prod", namespace: "clusters", name: "prod" };

  it("is never a namespace that goes with another cluster", () => {
    assert.deepEqual(keys(prod, { key: "shop", namespace: "clusters-prod", name: "shop" }), ["shop.namespace", "prod"]);
    const agents = {
      key: "shop",
      namespace: "clusters",
      name: "shop",
      otherNamespaces: { agentNamespace: "clusters-prod" },
    };
    assert.deepEqual(keys(prod, agents), ["shop.agentNamespace", "prod"]);
    assert.deepEqual(keys({ key: "x", namespace: "a-b", name: "c" }, { key: "y", namespace: "a", name: "b-c" }), [
      "x",
      "y",
    ]);
    assert.deepEqual(keys(prod, { key: "shop", namespace: "clusters", name: "shop" }), []);
  });

  it("gives a renamed stack or project the infra ids that it had", () => {
    for (const [project, stack, renamed] of [
      ["hs", "prod", ["new", "other"]],
      ["my.hs", "eu.prod", ["my.hs", "other"]],
      ["my.hs", "eu.prod", ["new", "eu.prod"]],
    ]) {
      const split = splitOwner(`${project}.${stack}`, ...renamed);
      assert.equal(deriveInfraId(...split, "clusters", "web"), deriveInfraId(project, stack, "clusters", "web"));
    }
    assert.notDeepEqual(splitOwner("team-a", "hs", "dev"), splitOwner("team-b", "hs", "dev"));
  });
});
