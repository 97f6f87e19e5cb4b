import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { parse } from "yaml";
import { compareConfigs } from "../../../components/node-pool/configs";
import { planPool } from "../../../components/node-pool/manifest";
import { poolSchema } from "../../../components/node-pool/settings";
import { readStackFile } from "../../../stacks/config/stack-file";
import { assertConcerns } from "../../support/concerns";
import { inPool, problemsIn, stackFile } from "../../support/stacks";

const limits = { architectures: ["amd64"], defaultUpgradeType: "Replace" };
const CLUSTER = { name: "web", namespace: "clusters", releaseImage: "registry.example/release:4.20.4" };
const planOf = (keys) => planPool("web-a", CLUSTER, poolSchema(limits).parse(keys), { spec: {}, limits });
const textOf = (keys) => planOf(keys).attachments[0].data.config;

const apiVersion = "machineconfiguration.openshift.io/v1";
const entry = (kind, name, spec = {}) => ({ manifest: { apiVersion, kind, metadata: { name }, spec } });
const ALL = { ntpServers: ["ntp.example.com", "192.0.2.1"], kernelArguments: ["nosmt"], kubelet: { maxPods: 500 } };
const inGeneral = (general) => ({ nodePools: { general } });

describe("a pool's ntpServers, kernelArguments and kubelet", () => {
  it("make ConfigMaps beside those of config, and none when they are empty", () => {
    assert.deepEqual(
      planOf({ ...ALL, config: { motd: entry("MachineConfig", "motd") } }).manifest.spec.config.map(({ name }) => name),
      ["kernel-arguments", "kubelet", "motd", "ntp-servers"].map((name) => `web-a-config-${name}`),
    );
    assert.deepEqual(planOf({ ntpServers: [], kernelArguments: [], kubelet: {} }), planOf({}));
  });

  it("make these very objects, since other ones would roll every pool that has the key", () => {
    const metadata = (name) => ({ name, labels: { "machineconfiguration.openshift.io/role": "worker" } });
    const ignition = { version: "3.2.0" };
    const chrony =
      "server ntp.example.com iburst\nserver 192.0.2.1 iburst\ndriftfile /var/lib/chrony/drift\nmakestep 1.0 3\nrtcsync\nlogdir /var/log/chrony\n";
    const contents = { source: `data:text/plain;charset=utf-8;base64,${btoa(chrony)}` };
    const files = [{ path: "/etc/chrony.conf", mode: 420, overwrite: true, contents }];
    const kind = "MachineConfig";
    assert.deepEqual(
      planOf(ALL).attachments.map(({ data }) => parse(data.config, { version: "1.1" })),
      [
        {
          apiVersion,
          kind,
          metadata: metadata("50-pool-kernel-arguments"),
          spec: { config: { ignition }, kernelArguments: ["nosmt"] },
        },
        entry("KubeletConfig", "pool-kubelet", { kubeletConfig: { maxPods: 500 } }).manifest,
        {
          apiVersion,
          kind,
          metadata: metadata("50-pool-ntp-servers"),
          spec: { config: { ignition, storage: { files } } },
        },
      ],
    );
  });

  it("keep text as text for the operator's YAML reader, whatever the order of keys", () => {
    const kernelArguments = ["off", 'dyndbg="file a.c +p"', "#x"];
    assert.deepEqual(parse(textOf({ kernelArguments }), { version: "1.1" }).spec.kernelArguments, kernelArguments);
    assert.equal(
      textOf({ kubelet: { systemReserved: { cpu: 0.5 }, maxPods: "500" } }),
      textOf({ kubelet: { maxPods: 500, systemReserved: { cpu: "0.5" } } }),
    );
  });

  for (const [pool, pattern] of [
    [{ ntpServers: ["a\nallow all"] }, /^ntpServers.0: .* is not a DNS name/],
    [{ kernelArguments: ["nosmt audit=1"] }, /^kernelArguments.0: .* is not one kernel argument/],
    [{ kubelet: { clusterDNS: ["192.0.2.1"] } }, /^kubelet: has clusterDNS, which OpenShift lets nobody set/],
    [{ kubelet: { maxpods: 1 } }, /^kubelet: has maxpods. Write maxPods/],
    [{ kubelet: { maxPods: "many" } }, /^kubelet: has a wrong maxPods/],
    [{ kubelet: { kubeletConfig: {} } }, /^kubelet: has kubeletConfig. Give only/],
    [{ kubelet: { a: { secure: "x" } } }, /^kubelet: holds a secure value/],
    [{ ...ALL, config: { kubelet: entry("MachineConfig", "a") } }, /^config.kubelet: would get the same ConfigMap/],
    [{ config: { a: { manifest: { spec: {} } } } }, /^config.a.manifest: is not a manifest/],
    [{ config: { a: entry("MachineConfig", { secure: "x" }) } }, /^config.a.manifest: holds a secure value/],
  ]) {
    it(`are refused with ${pattern.source}`, () => {
      const problems = problemsIn(stackFile(inPool(pool)));
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0].replace("clusters.web.nodePools.general.", ""), pattern);
    });
  }

  it("clash with config and overrides only where one would lose", () => {
    const beside = (a) => inGeneral({ ...ALL, config: { a } });
    assertConcerns(beside(entry("MachineConfig", "other")));
    assertConcerns(inGeneral({ config: { kubelet: entry("KubeletConfig", "a") } }));
    assertConcerns(
      beside(entry("KubeletConfig", "a")),
      /^refused .*config.a: holds a KubeletConfig besides that of kubelet/,
    );
    assertConcerns(
      beside(entry("MachineConfig", "50-pool-ntp-servers")),
      /^refused .*config.a: .* ntpServers makes one/,
    );
    const config = { storage: { files: [{ path: "/etc/chrony.conf" }] } };
    assertConcerns(beside(entry("MachineConfig", "a", { config })), /^refused .*config.a: writes \/etc\/chrony.conf/);
    const listing = (name) => inGeneral({ kubelet: ALL.kubelet, overrides: { config: [{ name }] } });
    assertConcerns(listing("web-general-config-kubelet"));
    assertConcerns(listing("mine"), /^warned nodePools.general.kubelet: has no effect/);
  });

  it("warn of the swap settings that newer releases refuse", () => {
    assertConcerns(inGeneral({ kubelet: { failSwapOn: false } }), /^warned .*kubelet.failSwapOn: is refused by newer/);
    const kubelet = { memorySwap: { swapBehavior: "LimitedSwap" } };
    assertConcerns(inGeneral({ kubelet }), /^warned .*kubelet.memorySwap.swapBehavior: is refused by newer/);
  });

  it("are named by the forecast", async () => {
    const changeOf = async (from, to) => {
      const { manifest, attachments } = planOf(from);
      const live = { find: async ({ name }) => attachments.find((one) => one.name === name) };
      const { causes, listKeys } = await compareConfigs(live, planOf(to), manifest);
      return [...causes.map(({ key }) => key), ...listKeys];
    };
    assert.deepEqual(await changeOf(ALL, ALL), []);
    assert.deepEqual(await changeOf(ALL, { ...ALL, kubelet: { maxPods: 400 } }), ["kubelet"]);
    assert.deepEqual(await changeOf({ kubelet: ALL.kubelet }, { ntpServers: ["a"] }), ["ntpServers", "kubelet"]);
    assert.deepEqual(await changeOf({}, { config: { a: entry("MachineConfig", "a") } }), ["config"]);
    const overrides = { config: [{ name: "mine" }] };
    assert.deepEqual(await changeOf({ ...ALL, overrides }, { ...ALL, overrides, ntpServers: ["a"] }), []);
  });
});

describe("a pool's manifest", () => {
  it("may be a map, in which a mode is octal", () => {
    const file = stackFile(inPool({ config: { a: entry("MachineConfig", "a", { mode: "MODE" }) } }));
    writeFileSync(file, readFileSync(file, "utf8").replace("MODE", "0644"));
    const { config, warnings } = readStackFile(file);
    const { manifest } = config.clusters.web.nodePools.general.config.a;
    assert.deepEqual([parse(manifest), warnings], [entry("MachineConfig", "a", { mode: 420 }).manifest, []]);
  });

  it("is refused if it is a Secret", () => {
    const config = { a: { manifest: "apiVersion: v1\nkind: Secret\n" } };
    assertConcerns(inGeneral({ config }), /^refused nodePools.general.config.a: holds the kind "Secret"/);
  });
});
