import assert from "node:assert/strict";
import { podNetworkConcerns } from "../../../components/node-pool/pod-network";
import { assertConcerns } from "../../support/concerns";

describe("the size of the pod network", () => {
  const FOUR_NODES = { networking: { networkType: "OVNKubernetes", clusterNetwork: ["10.200.0.0/21"] } };
  const waitResult = (pools, cluster = FOUR_NODES, upgradeType = "Replace") =>
    podNetworkConcerns(cluster, pools, upgradeType)
      .map(({ key, message, refusedIfNew }) => `${refusedIfNew ? "refused" : "warned"} ${key}: ${message}`)
      .join("\n");

  it("is refused below the nodes that all pools have from the start", () => {
    assert.match(waitResult([{ replicas: 3 }, {}]), /^refused networking.clusterNetwork: .* only 4 nodes.* have 5/);
    assert.equal(waitResult([{ replicas: 3 }, { replicas: 0 }]), "");
  });

  it("gets a warning below what autoscaling and rolls can reach", () => {
    assert.match(waitResult([{ autoScaling: { min: 1, max: 9 } }]), /^warned .* reach 10/);
    assert.match(waitResult([{ replicas: 4 }]), /^warned .* reach 5/);
    assert.match(waitResult([{ replicas: 3, maxSurge: "34%" }]), /^warned .* reach 5/);
    const overrides = { management: { replace: { rollingUpdate: { maxSurge: 3 } } } };
    assert.match(waitResult([{ replicas: 3, overrides }]), /^warned .* reach 6/);
    assert.equal(waitResult([{ replicas: 4 }], FOUR_NODES, "InPlace"), "");
  });

  it("follows the hostPrefix of overrides, and adds up the networks of one family", () => {
    const given = (...clusterNetwork) => ({ ...FOUR_NODES, overrides: { networking: { clusterNetwork } } });
    assert.equal(waitResult([{ replicas: 7 }], given({ cidr: "10.200.0.0/21", hostPrefix: 24 })), "");
    assert.equal(waitResult([{ replicas: 7 }], given({ cidr: "10.200.0.0/21" }, { cidr: "10.201.0.0/21" })), "");
    assert.match(
      waitResult([{ replicas: 7 }], given({ cidr: "10.128.0.0/14" }, { cidr: "fd01::/62" })),
      /^refused overrides.*fd01/,
    );
  });

  it("is refused below one node's range, unless another plugin shares it out", () => {
    const clusterNetwork = ["10.200.0.0/24"];
    assertConcerns({ networking: { clusterNetwork } }, /^refused networking.clusterNetwork: .* a single node/);
    assertConcerns({ networking: { clusterNetwork, networkType: "Calico" } });
  });
});
