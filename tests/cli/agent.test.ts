import assert from "node:assert/strict";
import { convertCommands } from "../../cli/convert/stack";
import { parseSelector } from "../../platforms/agent/cli";
import { problemsIn } from "../../cli/stack-text";

const convert = (flags) =>
  convertCommands(`hcp create cluster agent --name a --release-image 4.20.4 ${flags}`, "file", ["."]);

describe("convert, on the agent platform", () => {
  it("reads every form of a selector", () => {
    assert.deepEqual(parseSelector("z in (b, a), !y,x, example.com/w==1, v!=2"), {
      matchLabels: { "example.com/w": "1" },
      matchExpressions: [
        { key: "v", operator: "NotIn", values: ["2"] },
        { key: "x", operator: "Exists" },
        { key: "y", operator: "DoesNotExist" },
        { key: "z", operator: "In", values: ["a", "b"] },
      ],
    });
    assert.throws(() => parseSelector("size>3"), /is not a condition/);
  });

  it("asks for the address that the CLI would take from a node", () => {
    const { config, notes } = convert("--agent-namespace agents");
    assert.match(notes.join("\n"), /Fill in apiServerAddress/);
    assert.ok(problemsIn(config).some(({ key }) => key === "clusters.a.apiServerAddress"));
  });

  it("warns of an agent namespace that goes with the control plane", () => {
    const warns = (namespace) => /control plane's own/.test(convert(`--agent-namespace ${namespace}`).notes.join());
    assert.deepEqual(["clusters-a", "agents"].map(warns), [true, false]);
  });

  it("lets --default-dual win over the networks, as the CLI does, and says so", () => {
    const { config, notes } = convert("--agent-namespace a --default-dual --cluster-cidr 10.0.0.0/14");
    assert.deepEqual(config.clusters.a.networking.clusterNetwork, ["10.132.0.0/14", "fd01::/48"]);
    assert.match(notes.join("\n"), /--cluster-cidr and --service-cidr are left out/);
  });

  it("keeps each CLI's own upgrade type, which a pool can never change", () => {
    const pools = ["hcp", "hypershift"].map((cli) => `${cli} create nodepool agent --cluster-name a --name a-${cli}`);
    const { nodePools } = convert(`--agent-namespace a\n${pools.join("\n")}`).config.clusters.a;
    assert.deepEqual([nodePools.hcp.upgradeType, nodePools.hypershift.upgradeType], [undefined, "Replace"]);
  });
});
