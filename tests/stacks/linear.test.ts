import assert from "node:assert/strict";
import { Alias } from "yaml";
import { networkConcerns } from "../../components/hosted-cluster/network-concerns";
import { isWritten } from "../../components/input/defaults";
import { parseYaml } from "../../components/input/files";
import { documentsOf } from "../../components/input/yaml-documents";
import { Snapshot } from "../../components/kubernetes/snapshot";
import { mergeOptions } from "../../components/run/options";
import { parsePulumiYaml } from "../../stacks/config/pulumi-yaml";
import { inCluster, problemsIn, stackFile } from "../support/stacks";

// These count work and never time it, so a busy machine cannot fail them.

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The sum of what `weigh` makes of each call of a method during an action. */
function workIn(owner, method, weigh, action) {
  const original = owner[method];
  let work = 0;
  owner[method] = function (...args) {
    work += weigh(this, ...args);
    return original.apply(this, args);
  };
  try {
    action();
  } finally {
    owner[method] = original;
  }
  return work;
}

describe("work that must grow no faster than the stack", () => {
  it("finds where a key is written without listing its neighbours", () => {
    const labels = new Proxy({ "example.com/team": "a" }, { ownKeys: () => assert.fail("it listed the keys") });
    assert.equal(isWritten({ labels }, "labels.example.com/team"), true);
    assert.equal(isWritten({ labels }, "labels.example.com/other"), false);
    assert.equal(isWritten({ labels }, "labels.toString"), false);
  });

  it("resolves a YAML alias without a search of the document", () => {
    const text = times(100, (n) => `a${n}: &a${n} [${n}]\nb${n}: &b${n} [*a${n}]\nc${n}: *b${n}\n`).join("");
    const searched = (_alias, _document, context) => context?.aliasResolveCache?.length ?? 400;
    const read = () => assert.deepEqual(parseYaml(text, "it").c99, [[99]]);
    assert.ok(workIn(Alias.prototype, "resolve", searched, read) <= 200);
  });

  it("takes the latest anchor of a name, and refuses an alias that has none", () => {
    const text = "a: &x {n: 1}\nb: *x\nc: &x {n: 2}\nd: {<<: *x}";
    assert.deepEqual(parseYaml(text, "it"), { a: { n: 1 }, b: { n: 1 }, c: { n: 2 }, d: { n: 2 } });
    assert.throws(() => parseYaml("a: *x\nb: &x 1", "it"), /alias that is undefined/);
  });

  it("names the place of a misread item without a search of its list", () => {
    const read = () => assert.deepEqual(parsePulumiYaml("- 007\n".repeat(500), "it").misread.at(-1).path, ["499"]);
    assert.equal(
      workIn(Array.prototype, "indexOf", (list) => Number(list.length >= 500), read),
      0,
    );
  });

  it("reads each of many documents alone, and still counts an error's line from the start", () => {
    const text = "a: 1\n---\n".repeat(200);
    const read = () => assert.equal(documentsOf(text).length, 200);
    assert.ok(workIn(String.prototype, "search", (searched) => searched.length, read) <= text.length);
    assert.throws(() => documentsOf(`${text}a: 1\na: 2\n`), /duplicate key at line 402/);
  });

  it("does not compare every pair in a long list of networks", () => {
    const networks = times(300, (n) => `2001:db8:${n.toString(16)}::/48`).concat(times(300, () => "10.0.0.0/8"));
    const cidrs = networks.toReversed().map((cidr) => ({ cidr }));
    const settings = { networking: {}, overrides: { networking: { machineNetwork: cidrs } } };
    assert.ok(networkConcerns(settings).length < 20 * networks.length);
    const problems = problemsIn(stackFile(inCluster({ networking: { machineNetwork: networks } })));
    assert.match(problems.join("\n"), /has 600 networks. Give one or two/);
  });

  it("looks at each live pool once, however many clusters ask for theirs", async () => {
    let looks = 0;
    const pools = times(60, (n) => ({
      metadata: { namespace: "clusters", name: `p${n}` },
      get spec() {
        looks++;
        return { clusterName: `c${n % 20}` };
      },
    }));
    const live = new Snapshot({ list: async () => pools });
    const found = await Promise.all(times(20, (n) => live.poolsOf("clusters", `c${n}`)));
    assert.deepEqual(
      found[7].map(({ metadata }) => metadata.name),
      ["p7", "p27", "p47"],
    );
    assert.equal(looks, pools.length);
  });

  it("joins dependencies without making an output, which would search all resources", async () => {
    const [first, second, third] = times(3, (n) => ({ n }));
    const merged = mergeOptions({ dependsOn: Promise.resolve([first]), ignoreChanges: ["a"] }, { dependsOn: second });
    const { dependsOn, ignoreChanges } = mergeOptions(merged, { dependsOn: [third], ignoreChanges: ["b"] });
    assert.ok(Array.isArray(dependsOn));
    assert.deepEqual((await Promise.all(dependsOn)).flat(), [first, second, third]);
    assert.deepEqual(ignoreChanges, ["a", "b"]);
  });
});
