import assert from "node:assert/strict";
import { join } from "node:path";
import { deepMerge } from "../../components/input/json";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { folderWith, stackFileText } from "../support/files";
import { exampleFile } from "../support/graph";
import { PULL_SECRET, SSH_KEY } from "../support/stacks";

const ROOMY = { baseDomain: "example.com", release: "4.20.4", masters: { memoryMiB: 49152 } };

function concernsIn(file) {
  const { platform, config } = readStackFile(file);
  return stackConcerns(platform, config)
    .map(({ key, message, refusedIfNew }) => `${refusedIfNew ? "refused" : "warning"} ${key}: ${message}`)
    .join("\n");
}

function concernsOf(changes, { pullSecret = PULL_SECRET, sshKey = SSH_KEY } = {}) {
  const smallest = { platform: "libvirt", pullSecretFile: "secret.json", sshKey, libvirt: { lab: ROOMY } };
  const text = stackFileText(changes.reduce((config, change) => deepMerge(config, change), smallest));
  return concernsIn(join(folderWith({ "Pulumi.lab.yaml": text, "secret.json": pullSecret }), "Pulumi.lab.yaml"));
}

const lab = (keys) => ({ libvirt: { lab: keys } });
const subnet = (cidr) => ({ libvirt: { network: { cidr } } });
const cluster = (keys) => ({ clusters: { web: { baseDomain: "example.com", release: "4.20.4", ...keys } } });
const elsewhere = [lab(null), cluster({ apiServerAddress: "192.0.2.10" })];
const networks = (networking) => lab({ networking });

describe("the concerns of a libvirt stack", () => {
  const found = [
    [
      /^refused clusters.web.proxy.httpsProxy: /,
      cluster({ proxy: { httpsProxy: "https://proxy.example:3128" }, nodePools: { a: { replicas: 1 } } }),
    ],
    [/^warning clusters.web.dnsTargets.apps: .* all 3 hosts/, cluster({ nodePools: { general: { replicas: 3 } } })],
    [
      /^refused libvirt.lab.networking.clusterNetwork: .* 100.64.0.0\/16/,
      networks({ clusterNetwork: "100.64.0.0/14" }),
    ],
    [
      /^refused libvirt.lab.networking.serviceNetwork: .* 100.88.0.0\/16/,
      networks({ serviceNetwork: "100.88.0.0/20" }),
    ],
    [/^refused libvirt.network.cidr: .* join subnet/, subnet("100.64.3.0/24")],
    [/^refused libvirt.network.cidr: .* masquerade subnet/, subnet("169.254.1.0/24")],
    [/^warning libvirt.network.cidr: .* Podman/, subnet("10.88.4.0/24")],
    [/^warning libvirt.network.cidr: .* join subnet/, subnet("100.64.3.0/24"), lab({ install: false })],
    [/^refused libvirt.lab.networking.serviceNetwork: .* a \/12 to/, networks({ serviceNetwork: "10.32.0.0/11" })],
    [/^refused libvirt.lab.networking.serviceNetwork: .* to a \/25/, networks({ serviceNetwork: "172.30.0.0/26" })],
    [/^refused libvirt.lab.baseDomain: .*: 192-0-2-7.nip.io\.$/, lab({ baseDomain: "192.0.2.7.nip.io" })],
    [/^refused libvirt.lab.baseDomain: .* one character/, lab({ baseDomain: "example.x" })],
    [/^refused libvirt.lab.baseDomain: .* 191/, lab({ baseDomain: `${"a".repeat(60)}.`.repeat(3) + "com" })],
    [/^refused clusters.web: its nodes are in libvirt.network.cidr, .* 172.20.0.1/, subnet("172.20.0.0/24"), cluster()],
    [/^refused clusters.web: .*libvirt.network.cidr, .* transit switch/, subnet("100.88.0.0/24"), ...elsewhere],
    [
      /^refused clusters.web.overrides.networking.serviceNetwork: overlaps 172.30.0.0\/16 of the lab's services/,
      cluster({ overrides: { networking: { serviceNetwork: [{ cidr: "172.30.0.0/16" }] } } }),
    ],
    [
      /^warning libvirt.lab.masters.memoryMiB: leaves 16 GiB .* about 24 GiB/,
      lab({ masters: { memoryMiB: 32768 } }),
      cluster(),
    ],
    [
      /^warning libvirt.lab.workers.memoryMiB: leaves 0 GiB .* about 34 GiB/,
      lab({ masters: { replicas: 3 }, workers: { replicas: 3 } }),
      cluster({ controllerAvailabilityPolicy: "HighlyAvailable" }),
    ],
  ];
  for (const [pattern, ...changes] of found)
    it(`include ${pattern.source}`, () => assert.match(concernsOf(changes), pattern));

  it("leave alone the examples, and values at the edge of each rule", () => {
    for (const name of ["libvirt", "libvirt-hosted"]) assert.equal(concernsIn(exampleFile(name)), "");
    const ovnKubernetesConfig = { ipv4: { internalTransitSwitchSubnet: "100.99.0.0/16" } };
    const moved = cluster({
      overrides: { operatorConfiguration: { clusterNetworkOperator: { ovnKubernetesConfig } } },
    });
    for (const changes of [
      [lab({ baseDomain: "192-0-2-7.nip.io" }), networks({ serviceNetwork: "172.16.0.0/12" })],
      [networks({ clusterNetwork: "100.68.0.0/14", serviceNetwork: "172.30.0.0/25" }), subnet("172.20.0.0/24")],
      [subnet("100.88.0.0/24"), ...elsewhere, moved],
    ])
      assert.equal(concernsOf(changes), "");
  });

  it("say nothing of credentials that are encrypted", () => {
    const secure = { secure: "v1:AAAA" };
    assert.equal(concernsOf([{ pullSecretFile: null, pullSecret: secure, sshKey: secure }]), "");
  });

  it("refuse a key that the lab's assisted service does not know, among others", () => {
    const sshKey = `${SSH_KEY}\nsk-ssh-ed25519@openssh.com AAAAGnNrLXNzaC1lZDI1NTE5QG9wZW5zc2guY29t me`;
    assert.match(concernsOf([], { sshKey }), /^refused sshKey: the lab's installer takes only/);
  });

  it("refuse each login that the installer cannot read, and quote none", () => {
    const auths = {
      "good.example": { auth: btoa("user:pass") },
      "plain.example": { username: "user", password: "hidden-word" },
      "token.example": { auth: btoa("hidden-word") },
      "store.example": { credsStore: "pass" },
    };
    const text = concernsOf([], { pullSecret: JSON.stringify({ auths }) });
    assert.match(text, /^refused pullSecret: the lab's installer needs an `auth` for plain.example, token.example:/);
    assert.doesNotMatch(text, /hidden-word|aGlkZGVu/);
  });
});
