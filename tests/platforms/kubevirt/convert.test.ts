import assert from "node:assert/strict";
import { convertCommands } from "../../../cli/convert/stack";

function convert(flags, program = "hcp") {
  const { config, notes } = convertCommands(`${program} create cluster kubevirt --name web ${flags}`, "commands", [
    ".",
  ]);
  const { nodePools, ...cluster } = config.clusters.web;
  return { cluster, pool: nodePools.default, notes: notes.join("\n") };
}

describe("convert, on KubeVirt", () => {
  it("says what the CLI drops in silence", () => {
    const { pool, notes } = convert(
      "--network-multiqueue Disable --host-device-name a.example/gpu --qos-class Burstable",
    );
    assert.deepEqual(
      [pool.networkInterfaceMultiqueue, pool.hostDevices, pool.qosClass],
      [undefined, undefined, undefined],
    );
    assert.match(notes, /--network-multiqueue Disable is left out[^]*a\.example\/gpu is left out/);
  });

  it("publishes node ports only with that strategy, which outranks External DNS", () => {
    const flags =
      "--service-publishing-strategy NodePort --api-server-address 192.0.2.1 --external-dns-domain a.example";
    const { cluster } = convert(flags, "hypershift");
    assert.deepEqual(
      [cluster.apiServerAddress, cluster.externalDnsDomain, cluster.overrides],
      ["192.0.2.1", undefined, undefined],
    );
    assert.throws(() => convert("--api-server-address 192.0.2.1"), /needs --service-publishing-strategy NodePort/);
  });

  it("moves a patch to its key, and copies to the pool the annotation that the CLI copies", () => {
    const variants = "hypershift.openshift.io/allow-unsupported-kubevirt-rhcos-variants";
    const patch = `hypershift.openshift.io/kubevirt-vm-jsonpatch=[{"op":"remove","path":"/spec/a"}]`;
    const { cluster, pool } = convert(`--annotations '${patch}' --annotations ${variants}=true`);
    assert.deepEqual(cluster.vmPatch, [{ op: "remove", path: "/spec/a" }]);
    assert.deepEqual([cluster.annotations, pool.annotations], Array(2).fill({ [variants]: "true" }));
  });

  it("reads a mapping's options as the CLI does, and refuses what it refuses", () => {
    const { cluster } = convert(
      "--infra-storage-class-mapping 'a/b,other=1, Group =g' --infra-storage-class-mapping c/d",
    );
    assert.deepEqual(cluster.storageDriver.storageClassMapping, [
      { infraStorageClassName: "a", guestStorageClassName: "b", group: "g" },
      { infraStorageClassName: "c", guestStorageClassName: "d" },
    ]);
    for (const flags of [
      "--infra-storage-class-mapping a",
      "--additional-network vms/a",
      "--host-device-name a,count:0",
    ])
      assert.throws(() => convert(flags), /is not of the form/);
  });
});
