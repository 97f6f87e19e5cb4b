import assert from "node:assert/strict";
import { agentConfig, installConfig } from "../../../platforms/libvirt/lab/install-files";
import { planLab } from "../../../platforms/libvirt/lab/plan";
import { labSchema } from "../../../platforms/libvirt/lab/settings";
import { addressAt, freshUuid, lastFreeAddress, lastPlace, macOf, uuidMark } from "../../../platforms/libvirt/plan";

function installation(settings, cidr = "192.168.126.0/24") {
  const lab = labSchema.parse({ baseDomain: "example.com", release: "4.20.4", ...settings });
  return { name: "ocp", owner: "hypershift.lab", cidr, lab, plan: planLab("ocp", cidr, lab) };
}

describe("a lab's plan", () => {
  it("gives one node the API, the routes, and the CPUs that its release needs", () => {
    const one = installation({});
    assert.deepEqual([one.plan.api, one.plan.ingress], ["192.168.126.11", "192.168.126.11"]);
    assert.deepEqual(installConfig(one).platform, { none: {} });
    assert.equal(one.plan.nodes[0].cpus, 8);
    assert.equal(installation({ release: "4.22.0" }).plan.nodes[0].cpus, 4);
  });

  it("gives three masters virtual addresses, and each role its size", () => {
    const three = installation({ masters: { replicas: 3 }, workers: { replicas: 2, memoryMiB: 20480 } });
    assert.deepEqual(installConfig(three).platform.baremetal, {
      apiVIPs: ["192.168.126.5"],
      ingressVIPs: ["192.168.126.6"],
    });
    assert.deepEqual(
      three.plan.nodes
        .slice(2)
        .map(({ hostname, address, memoryMiB, cpus, diskGiB }) => [hostname, address, memoryMiB, cpus, diskGiB]),
      [
        ["master-2", "192.168.126.13", 16384, 4, 120],
        ["worker-0", "192.168.126.51", 20480, 2, 120],
        ["worker-1", "192.168.126.52", 20480, 2, 120],
      ],
    );
    const { rendezvousIP, hosts } = agentConfig(three);
    assert.equal(rendezvousIP, "192.168.126.11");
    assert.equal(new Set(hosts.map(({ interfaces }) => interfaces[0].macAddress)).size, 5);
  });

  it("counts across the bytes of a wide subnet", () => {
    assert.equal(addressAt("10.8.4.0/22", 300), "10.8.5.44");
    assert.equal(addressAt("10.8.4.0/22", lastPlace("10.8.4.0/22")), "10.8.7.254");
  });

  it("finds hosted workers the last free address, and none among the lab's own", () => {
    const cidr = "10.0.0.0/24";
    assert.equal(lastFreeAddress(cidr, ["10.0.0.254", "10.0.0.252"]), "10.0.0.253");
    const fromWorkers = Array.from({ length: 204 }, (_, index) => addressAt(cidr, 51 + index));
    assert.equal(lastFreeAddress(cidr, fromWorkers), undefined);
  });

  it("keeps the marks by which a stack knows its VMs", () => {
    assert.equal(macOf("hypershift.lab", "master-0"), "52:60:67:27:d9:83");
    assert.equal(uuidMark("hypershift.lab"), "6e53b6ca-2c20");
    assert.match(freshUuid("hypershift.lab"), /^6e53b6ca-2c20-\w{4}-\w{4}-\w{12}$/);
  });
});
