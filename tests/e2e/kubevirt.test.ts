import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { MACHINE_DEPLOYMENT } from "../../sandbox/simulator/cluster-api";
import { hasReference, reference } from "../support/reference";
import { clusterRef } from "./support/configs";
import { assertHeldWhole } from "./support/held";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const APPS = "apps.management.example.com";

describe("examples/kubevirt", () => {
  const site = useSite("kubevirt");
  let stack, readOnly;

  const router = (...args) =>
    site.kubectl([args[0], "ingresscontroller", "default", "-n", "openshift-ingress-operator", ...args.slice(1)]);
  const templateOf = async (pool) =>
    (await site.api.get({ ...MACHINE_DEPLOYMENT, namespace: "clusters-web", name: `web-${pool}` })).spec.template.spec
      .infrastructureRef.name;
  const templates = () => Promise.all(["general", "batch"].map(templateOf));
  const refused = (edit) =>
    stack.withEdit(
      ({ clusters }) => edit(clusters.web, clusters),
      () => stack.preview({ fails: true, env: readOnly }),
    );

  before(async () => {
    if (hasReference) symlinkSync(reference("hypershift", "released"), site.layout.path("hypershift-crds"));
    stack = await site.example(
      "kubevirt",
      (config) => (config.timeouts = { nodes: "60s", version: "60s", grace: "3s" }),
    );
    readOnly = site.signInReadOnly();
  });

  it("names all that the management cluster lacks, and leaves its router alone", async () => {
    router(
      "patch",
      "--type=merge",
      "-p",
      '{"spec":{"routeAdmission":{"wildcardPolicy":null,"namespaceOwnership":"Strict"}}}',
    );
    const output = await refused(({ nodePools }, { web }) => {
      web.storageDriver = {
        volumeSnapshotClassMapping: [{ infraVolumeSnapshotClassName: "snap", guestVolumeSnapshotClassName: "snap" }],
      };
      Object.assign(nodePools.general, {
        memory: "256Gi",
        additionalNetworks: ["default/vlan"],
        rootVolume: { storageClass: "fast" },
      });
      Object.assign(nodePools.batch, { vmNodeSelector: { role: "vms" }, rootVolume: { volumeMode: "Filesystem" } });
    });
    assert.match(
      output,
      /storageDriver\.volumeSnapshotClassMapping\.0: the management cluster has no VolumeSnapshotClass "snap"/,
    );
    assert.match(output, /general\.memory: a VM requests 256Gi, and the nodes that fit have at most 192Gi/);
    assert.match(output, /general\.additionalNetworks\.0: .* no NetworkAttachmentDefinition "vlan"/);
    assert.match(output, /general\.rootVolume\.storageClass: .* no StorageClass "fast"\. Name one of standard/);
    assert.match(output, /batch\.vmNodeSelector: no amd64 node that can run VMs has the labels role=vms/);
    assert.match(output, /warning: .*batch\.rootVolume: is ReadWriteOnce .* cannot be live-migrated/);
    assert.doesNotMatch(output, /skipped the check/);
    assert.equal(router("get", "-o", "jsonpath={.spec.routeAdmission.wildcardPolicy}"), "");

    const [, patch] =
      /web\.baseDomain: .*`oc patch ingresscontroller default -n openshift-ingress-operator --type=merge -p '(.*)'`/.exec(
        output,
      );
    router("patch", "--type=merge", "-p", patch);
    assert.equal(router("get", "-o", "jsonpath={.spec.routeAdmission.namespaceOwnership}"), "Strict");
  });

  it("comes up under the management cluster's domain, and then has nothing to change", async () => {
    await site.simulate({ "web.small-mtu": "yes" });
    assert.match(await stack.up(), /warning: cluster web: ValidKubeVirtInfraNetworkMTU=False/);
    const { status, consoleUrl, nodePools } = (await stack.outputs()).clusters.web;
    assert.deepEqual([status, nodePools.general.nodes], ["ready", 3]);
    assert.equal(consoleUrl, `https://console-openshift-console.apps.web.${APPS}`);
    await stack.expectNoChanges({ flags: ["--refresh"], env: readOnly });
  });

  it("replaces the VMs that it forecasts, and no others", async () => {
    const { web } = stack.config.clusters;
    const first = await templates();
    web.nodePools.general.memory = "24Gi";
    Object.assign(web.nodePools.batch, { networkInterfaceMultiqueue: "Enable", rootVolume: { cacheStrategy: "None" } });
    web.nodePools.batch.vmPatch = JSON.stringify(web.nodePools.batch.vmPatch, undefined, 2);
    let output = await stack.up();
    assert.match(output, /general: replaces 3 nodes \(memory\)/);
    assert.doesNotMatch(output, /batch: /);
    const second = await templates();
    assert.deepEqual([second[0] === first[0], second[1] === first[1]], [false, true]);

    web.vmPatch = [{ op: "add", path: "/spec/template/spec/evictionStrategy", value: "None" }];
    delete web.nodePools.batch.vmPatch;
    output = await stack.up();
    assert.match(output, /general: replaces 3 nodes \(clusters\.web\.vmPatch\)/);
    assert.match(output, /batch: replaces 1 node \(clusters\.web\.vmPatch, vmPatch\)/);
    assert.ok((await templates()).every((name) => !second.includes(name)));
  });

  it("is upgraded without touching what the operator filled in", async () => {
    const filledIn = async () => {
      const { spec } = await site.api.get(clusterRef("web"));
      return [spec.dns.baseDomain, spec.platform.kubevirt.generateID];
    };
    const before = await filledIn();
    assert.equal(before[0], APPS);
    stack.config.clusters.web.release = "4.20.5";
    await stack.up({ flags: ["--refresh"] });
    const { version, nodePools } = (await stack.outputs()).clusters.web;
    assert.deepEqual([version, nodePools.general.version], ["4.20.5", "4.20.5"]);
    assert.deepEqual(await filledIn(), before);
  });

  it("refuses changes that the API would let through, and an architecture that this operator lacks", async () => {
    const output = await refused((web) => {
      web.baseDomain = APPS;
      web.storageDriver = { type: "None" };
      web.infraCluster = { namespace: "default", kubeconfig: secure(readFileSync(site.layout.kubeconfig, "utf8")) };
      web.nodePools.mainframe = { arch: "s390x" };
    });
    for (const key of ["baseDomain", "storageDriver", "infraCluster.namespace"])
      assert.ok(output.includes(`clusters.web.${key}: cannot change`), output);
    assert.doesNotMatch(output, /was not changed/);
    assert.match(output, /mainframe\.arch: no node that can run VMs is s390x/);
    if (hasReference) assert.match(output, /mainframe\.arch: the operator's NodePool does not accept this spec\.arch/);
  });

  it("says why a VM does not come", async () => {
    await site.simulate({ "web-extra.import": "manifest unknown" });
    const edit = (config) => {
      config.timeouts.nodes = "5s";
      config.clusters.web.nodePools.extra = { replicas: 1 };
    };
    const output = await stack.withEdit(edit, () => stack.up({ fails: true }));
    assert.match(
      output,
      /pool web-extra .* not done after 5s: .*DVImagePullFailed.* import is not running: manifest unknown/,
    );
    await site.simulate({});
  });

  it("gives clusters with a domain their load balancers, also in another cluster once that identity may", async () => {
    site.kubectl(["create", "namespace", "vms"]);
    site.kubectl(["create", "serviceaccount", "hosted", "-n", "vms"]);
    const kubeconfig = readFileSync(site.signInAs("hosted", "vms").KUBECONFIG, "utf8");
    const infraCluster = { namespace: "vms", kubeconfig: secure(kubeconfig) };
    stack.config.clusters.pay = {
      release: "4.20.4",
      baseDomain: "example.com",
      infraCluster,
      nodePools: { general: { replicas: 1 } },
    };
    assert.match(
      await refused(() => {}),
      /pay\.infraCluster\.kubeconfig: its identity may not create virtualmachines, datavolumes, secrets, services in the namespace vms/,
    );

    site.kubectl(["create", "role", "vms", "-n", "vms", "--verb=*", "--resource=*.*"]);
    site.kubectl(["create", "rolebinding", "vms", "-n", "vms", "--role=vms", "--serviceaccount=vms:hosted"]);
    stack.config.clusters.shop = {
      release: "4.20.4",
      baseDomain: "example.com",
      nodePools: { general: { replicas: 1 } },
    };
    const output = await stack.up();
    assert.match(output, /pay\.infraCluster: skipped the check of its nodes/);
    const balancers = (await site.api.list({ apiVersion: "v1", kind: "Service" })).filter(({ metadata }) =>
      metadata.name.endsWith("-apps"),
    );
    assert.deepEqual(
      balancers.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
      ["clusters-shop/shop-apps", "vms/pay-apps"],
    );
    assert.ok(
      output.includes(`*.apps.pay.example.com. 300 IN A ${balancers[1].status.loadBalancer.ingress[0].ip}`),
      output,
    );
    const { pay, shop } = (await stack.outputs()).clusters;
    assert.deepEqual([pay.status, shop.status], ["ready", "ready"]);
    await stack.expectNoChanges({ env: readOnly });
    stack.assertNeverShown(/token: (\S+)/.exec(kubeconfig)[1].slice(-40));

    const moved = secure(kubeconfig.replace(/server: \S+/, "server: https://127.0.0.1:1"));
    assert.match(
      await refused((_, { pay }) => (pay.infraCluster.kubeconfig = moved)),
      /kubeconfig: cannot change from the server/,
    );
  });

  it("keeps its clusters whole while a rollout holds them back", () => assertHeldWhole(site, stack, {}));

  it("is destroyed with nothing left", async () => {
    await stack.destroy();
    assert.deepEqual(
      site.objectsOf(stack, "namespaces,secrets,configmaps,services,subscriptions,multiclusterengines"),
      [],
    );
    assert.doesNotMatch(
      site.kubectl(["get", "namespaces,customresourcedefinitions", "-o", "name"]),
      /hypershift|clusters-/,
    );
  });
});
