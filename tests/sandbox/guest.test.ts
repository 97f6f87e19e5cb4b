import assert from "node:assert/strict";
import { allocate } from "../../sandbox/guest/address-pools";
import { isDeadAddress } from "../../sandbox/simulator/ingress-canary";

describe("the stand-in for MetalLB's controller", () => {
  const pools = [
    { metadata: { name: "manual" }, spec: { addresses: ["192.0.2.5-192.0.2.5"], autoAssign: false } },
    { metadata: { name: "bare" }, spec: { addresses: ["192.0.2.9"] } },
    { metadata: { name: "auto" }, spec: { addresses: ["198.51.100.0/30"], avoidBuggyIPs: true } },
  ];
  const users = new Map([["198.51.100.1", "default/other"]]);
  const cases = [
    [{}, /"198.51.100.2"/],
    [{ "metallb.io/address-pool": "manual" }, /"ip":"192.0.2.5"/],
    [{ "metallb.io/address-pool": "manual", "metallb.universe.tf/address-pool": "auto" }, /"ip":"192.0.2.5"/],
    [{ "metallb.universe.tf/loadBalancerIPs": "192.0.2.5" }, /"pool":"manual"/],
    [{ "metallb.io/address-pool": "none" }, /unknown pool/],
    [{ "metallb.io/loadBalancerIPs": "192.0.2.9" }, /not allowed in config/],
    [{ "metallb.io/loadBalancerIPs": "198.51.100.1" }, /in use by default\/other/],
    [{ "metallb.io/loadBalancerIPs": "192.0.2.5", "metallb.io/address-pool": "auto" }, /not compatible/],
  ];
  for (const [annotations, expected] of cases) {
    it(`answers ${JSON.stringify(annotations)} with ${expected}`, () =>
      assert.match(JSON.stringify(allocate({ metadata: { annotations } }, pools, users)), expected));
  }

  it("keeps an address only while a pool holds it", () => {
    const having = (ip) => allocate({ metadata: {}, status: { loadBalancer: { ingress: [{ ip }] } } }, pools, users).ip;
    assert.deepEqual([having("198.51.100.3"), having("203.0.113.1")], ["198.51.100.3", "198.51.100.2"]);
  });
});

describe("the address of `*.apps` in the simulator", () => {
  const agents = [{ status: { inventory: { interfaces: [{ ipV4Addresses: ["192.0.2.11/24"] }] } } }];

  it("is dead only if it is neither a host's nor a load balancer's", () => {
    const isDead = (...published) => isDeadAddress(agents, published, ["192.0.2.250"]);
    assert.deepEqual(
      [isDead("192.0.2.251"), isDead("192.0.2.250"), isDead("192.0.2.10", "192.0.2.11"), isDead()],
      [true, false, false, false],
    );
  });
});
