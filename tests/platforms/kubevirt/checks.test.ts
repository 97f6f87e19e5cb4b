import assert from "node:assert/strict";
import { findChanges } from "../../../components/changes/compare";
import { KUBEVIRT_CLUSTER_KEYS } from "../../../platforms/kubevirt/spec-keys";
import { misfitOf } from "../../../platforms/kubevirt/node-fit";
import { accessModesOf, defaultClass } from "../../../platforms/kubevirt/volume-checks";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";
import { PULL_SECRET } from "../../support/stacks";

const node = (allocatable = {}, labels = {}, spec = {}) => ({
  kind: "Node",
  metadata: { name: "a", labels: { "kubevirt.io/schedulable": "true", "kubernetes.io/arch": "amd64", ...labels } },
  spec,
  status: { allocatable: { cpu: "3500m", memory: "33554432Ki", ...allocatable } },
});

describe("whether a VM fits a node", () => {
  const misfit = (vm, nodes = [node()], configuration = {}, mayTolerate = false) => {
    const found = misfitOf(
      { cores: 2, memory: "8Gi", arch: "amd64", ...vm },
      nodes,
      { spec: { configuration } },
      mayTolerate,
    );
    return found && `${found.key}${found.isUncertain ? "?" : ""}`;
  };

  it("counts a tenth of each core, unless the VM is Guaranteed or the site says otherwise", () => {
    const oneToOne = { developerConfiguration: { cpuAllocationRatio: 1 } };
    assert.deepEqual(
      [misfit({ cores: 8 }), misfit({ cores: 8, qosClass: "Guaranteed" }), misfit({ cores: 8 }, [node()], oneToOne)],
      [undefined, "cores", "cores"],
    );
  });

  it("is sure only of the memory without KubeVirt's overhead, and follows its overcommit", () => {
    assert.deepEqual(
      ["31Gi", "32Gi", "33Gi"].map((memory) => misfit({ memory })),
      [undefined, "memory?", "memory"],
    );
    assert.equal(
      misfit({ memory: "48Gi" }, [node()], { developerConfiguration: { memoryOvercommit: 200 } }),
      undefined,
    );
  });

  it("needs one node that meets all demands together", () => {
    const vm = {
      memory: "64Gi",
      vmNodeSelector: { role: "vms" },
      hostDevices: [{ deviceName: "a.example/gpu", count: 2 }],
    };
    const [large, gpus, role] = [{ memory: "128Gi" }, { "a.example/gpu": "2" }, { role: "vms" }];
    assert.equal(misfit(vm, [node(large, role), node(gpus, role), node({ ...large, ...gpus })]), "memory");
    assert.equal(misfit(vm, [node(large, role)]), "hostDevices.0");
    assert.equal(misfit(vm, [node({ ...large, ...gpus }, role)]), undefined);
  });

  it("leaves out cordoned nodes, and tainted ones unless a patch may tolerate them", () => {
    const tainted = [node({}, {}, { taints: [{ key: "a", effect: "NoSchedule" }] })];
    assert.deepEqual(
      [misfit({}, [node({}, {}, { unschedulable: true })]), misfit({}, tainted), misfit({}, tainted, {}, true)],
      ["", "vmPatch", undefined],
    );
  });
});

describe("a root volume that names nothing", () => {
  it("gets the default class for VMs before that of the cluster, and the newest of several", () => {
    const one = (name, mark, year) => ({
      metadata: { name, creationTimestamp: `${year}-01-01T00:00:00Z`, annotations: { [mark]: "true" } },
    });
    const [usual, virt] = [
      "storageclass.kubernetes.io/is-default-class",
      "storageclass.kubevirt.io/is-default-virt-class",
    ];
    assert.equal(defaultClass([one("a", usual, 2026), one("b", virt, 2024), one("c", virt, 2025)]), "c");
    assert.equal(defaultClass([one("a", "other", 2026)]), undefined);
  });

  it("gets the access modes of the first profile entry with its volume mode", () => {
    const profile = { status: { claimPropertySets: [{ accessModes: ["ReadWriteMany"], volumeMode: "Block" }] } };
    assert.deepEqual(
      [{}, { volumeMode: "Filesystem" }].map((volume) => accessModesOf(volume, profile)),
      [["ReadWriteMany"], undefined],
    );
  });
});

describe("a cluster that was written with an empty `platform.kubevirt`", () => {
  it("has no change once the operator has put its id there", () => {
    const manager = (name, kubevirt) => ({
      manager: name,
      fieldsV1: { "f:spec": { "f:platform": { "f:kubevirt": kubevirt } } },
    });
    const managedFields = [
      manager("pulumi-kubernetes-1", {}),
      manager("hypershift-operator-manager", { "f:generateID": {} }),
    ];
    const live = { metadata: { managedFields }, spec: { platform: { kubevirt: { generateID: "abcdefghij" } } } };
    assert.deepEqual(findChanges(KUBEVIRT_CLUSTER_KEYS.rules, live, { platform: { kubevirt: {} } }), []);
  });
});

describe("a user's own program on KubeVirt", function () {
  this.timeout(120_000);

  const kubevirt = (version, configuration) => ({
    kind: "KubeVirt",
    metadata: { name: "a" },
    spec: { configuration },
    status: { phase: "Deployed", observedKubeVirtVersion: version, defaultArchitecture: "amd64" },
  });
  const cdi = (observedVersion) => ({ kind: "CDI", metadata: { name: "a" }, status: { observedVersion } });
  const SITE = [
    { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
    {
      kind: "StorageClass",
      metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    },
    {
      kind: "IngressController",
      metadata: { name: "default", namespace: "openshift-ingress-operator" },
      spec: { routeAdmission: { wildcardPolicy: "WildcardsAllowed" } },
    },
    { kind: "Network", metadata: { name: "cluster" }, status: { clusterNetwork: [{ cidr: "10.132.0.0/14" }] } },
    node({ "a.example/gpu": "1" }),
  ];

  async function preview(objects, vm = {}) {
    const program = `(hs) => {
      const management = new hs.ManagementCluster("management");
      const cluster = new hs.HostedCluster("web", { management, baseDomain: undefined, release: "4.20.4", pullSecret: ${JSON.stringify(PULL_SECRET)},
        controllerAvailabilityPolicy: "SingleReplica", platform: hs.kubevirtCluster() });
      new hs.NodePool("web-a", { cluster, platform: hs.kubevirtPool(${JSON.stringify(vm)}) });
    }`;
    const stdin = JSON.stringify({ program, objects: [...SITE, ...objects] });
    const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
      stdin,
      timeoutSeconds: 100,
    });
    const { errors, warnings, resources } = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
    return { resources, errors: errors.join("\n"), warnings: warnings.join("\n") };
  }

  it("writes no empty domain, takes a digest for a version, and warns of a network that overlaps", async () => {
    const { errors, warnings, resources } = await preview([kubevirt("sha256:0123"), cdi("4.20.1")]);
    assert.equal(errors, "");
    assert.deepEqual(
      [resources.web.spec.dns, resources.web.spec.platform.kubevirt],
      [undefined, { baseDomainPassthrough: true }],
    );
    assert.match(warnings, /web\.networking\.clusterNetwork: 10\.132\.0\.0\/14 overlaps/);
  });

  it("makes nothing where KubeVirt and CDI are missing", async () => {
    const { errors, resources } = await preview([]);
    assert.match(errors, /KubeVirt is not installed/);
    assert.match(errors, /CDI, .* is not installed/);
    assert.deepEqual(resources, {});
  });

  it("names versions that are too old, and a device that is not permitted", async () => {
    const permittedHostDevices = { pciHostDevices: [{ resourceName: "a.example/other" }] };
    const { errors } = await preview([kubevirt("v0.59.2", { permittedHostDevices }), cdi("v1.56.0")], {
      hostDevices: [{ deviceName: "a.example/gpu" }],
    });
    assert.match(errors, /it runs KubeVirt 0\.59\.2\. Upgrade that to 1\.0\.0/);
    assert.match(errors, /it runs CDI 1\.56\.0/);
    assert.match(errors, /web-a\.hostDevices\.0: KubeVirt does not permit a\.example\/gpu.* a\.example\/other/);
  });
});
