import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { platformNamed } from "../../platforms";
import { withClusterDefaults } from "../../stacks/config/cluster-defaults";
import { readStackFile } from "../../stacks/config/stack-file";
import { clusterSchemaOf } from "../../stacks/config/validate";
import { selfSigned } from "../support/certificate";
import { CLOUDS, inCluster, inPool, problemsIn, PULL_SECRET, SSH_KEY, stackFile } from "../support/stacks";

const PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nhidden-word\n-----END OPENSSH PRIVATE KEY-----\n";
const WEB = { baseDomain: "example.com", release: "4.20.4" };
const DESIGNATE = { dns: { provider: "designate", zone: "example.com" } };

describe("a stack file", () => {
  const refused = [
    [
      "a misspelt key",
      inPool({ replica: 3 }),
      /^clusters\.web\.nodePools\.general\.replica: is not a known key\. Did you mean replicas\?/,
    ],
    ["a misspelt top-level key", { sshkey: SSH_KEY }, /^sshkey: .* Did you mean sshKey\?/],
    ["no platform", { platform: null }, /^platform: is required/],
    ["an unknown platform", { platform: "aws" }, /^platform: "aws" is not one of/],
    ["a missing required key", inPool({ flavor: null }), /^clusters\.web\.nodePools\.general\.flavor: is required/],
    [
      "a version that YAML reads as a number",
      inCluster({ release: 4.2 }),
      /release: YAML reads this as the number 4\.2\. Write the whole version/,
    ],
    ["half a version", inCluster({ release: "4.20" }), /release: "4\.20" is neither a whole version/],
    [
      "overlapping networks",
      inCluster({ networking: { clusterNetwork: ["10.0.0.0/14"] } }),
      /machineNetwork: 10\.0\.0\.0\/16 overlaps 10\.0\.0\.0\/14 of clusterNetwork/,
    ],
    [
      "an address given as a network",
      inCluster({ networking: { machineNetwork: ["10.1.2.3/16"] } }),
      /The network is 10\.1\.0\.0\/16/,
    ],
    ["a network that is not in a list", inCluster({ networking: { machineNetwork: "10.1.0.0/16" } }), /is not a list/],
    [
      "mixed first families",
      inCluster({ networking: { serviceNetwork: ["fd02::/112"] } }),
      /serviceNetwork: starts with another IP family/,
    ],
    [
      "replicas with autoscaling",
      inPool({ replicas: 1, autoScaling: { min: 1, max: 2 } }),
      /replicas: is set together with autoScaling/,
    ],
    [
      "autoscaling from zero",
      inPool({ autoScaling: { min: 0, max: 2 } }),
      /autoScaling\.min: 0 does not work on this platform/,
    ],
    ["negative replicas", inPool({ replicas: -1 }), /replicas: -1 is not a whole number from 0/],
    ["a roll that cannot start", inPool({ maxSurge: 0 }), /maxSurge: is 0 like maxUnavailable/],
    ["another architecture", inPool({ arch: "aarch64" }), /arch: arm64 does not run on this platform/],
    ["a duration with no unit", inPool({ nodeDrainTimeout: 10 }), /nodeDrainTimeout: "10" is not a duration/],
    [
      "a pool ahead of its cluster",
      inPool({ release: "4.20.5" }),
      /release: 4\.20\.5 is ahead of its control plane's 4\.20\.4/,
    ],
    [
      "a pool four minors behind",
      inPool({ release: "4.16.0" }),
      /release: 4\.16\.0 is more than 3 minor releases behind/,
    ],
    [
      "a name too long for its namespace",
      inCluster({ namespace: "n".repeat(60) }),
      /^clusters\.web: the name is too long.* by 1\./,
    ],
    ["an upper-case name", { clusters: { Shop: WEB } }, /^clusters\.Shop: "Shop" is not a valid name/],
    [
      "two pools of one name",
      inCluster({ nodePools: { b: { flavor: "f", name: "web-general" } } }),
      /gives the NodePool name web-general, as/,
    ],
    [
      "one address for two clusters",
      { clusters: { web: { ingressFloatingIP: "192.0.2.1" }, b: { ...WEB, ingressFloatingIP: "192.0.2.1" } } },
      /gives the address 192\.0\.2\.1, as clusters\.web/,
    ],
    [
      "a domain outside its zone",
      { dns: { provider: "designate", zone: "example.org" } },
      /baseDomain: web\.example\.com is not inside the DNS zone/,
    ],
    [
      "a key of another DNS provider",
      { dns: { ...DESIGNATE.dns, server: "192.0.2.1" } },
      /^dns\.server: has no effect with `provider: designate`/,
    ],
    ["no pull secret", { pullSecretFile: null }, /^pullSecret: is required/],
    ["a pull secret given twice", { pullSecret: PULL_SECRET }, /^pullSecretFile: is set together with/],
    ["a missing file", { sshKeyFile: "id.pub" }, /^sshKeyFile: .*id\.pub does not exist/],
    [
      "a missing cloud",
      { openstack: { cloud: "prod" } },
      /^openstack\.cloud: .* has no cloud "prod"\. Name one of: openstack/,
    ],
    [
      "an unpinned operator",
      { management: { operator: { source: "cli", image: "registry.example/operator:latest" } } },
      /image: .* is not pinned/,
    ],
    [
      "an operator with no image",
      { management: { operator: { source: "cli" } } },
      /^management\.operator\.image: is required/,
    ],
    ["a command for a shell", { management: { operator: { command: "cat x | sh" } } }, /command: .* No shell runs it/],
    [
      "a secure value in a plain key",
      inCluster({ baseDomain: { secure: "v1:x" } }),
      /baseDomain: is a secure value, but this key is not kept secret/,
    ],
    ["an override of the release", inPool({ overrides: { release: {} } }), /overrides\.release: cannot be overridden/],
    [
      "a login in an image's URL",
      inPool({ image: { url: "https://me:x@mirror.example/a", sha256: "0".repeat(64) } }),
      /image\.url: holds a login/,
    ],
    ["clusters as a list", { clusters: [WEB] }, /^clusters: is not a map/],
  ];
  for (const [what, changes, expected] of refused) {
    it(`is refused with ${what}`, () => {
      const problems = problemsIn(stackFile(changes));
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0], expected);
    });
  }

  const secretMistakes = [
    ["a private key as the public one", { sshKey: PRIVATE_KEY }, {}, /^sshKey: is a private key/],
    [
      "a pull secret that is not JSON",
      {},
      { "pull-secret.json": "hidden-word" },
      /^pullSecretFile: is not a pull secret: it is not JSON/,
    ],
    ["a pull secret with no login", {}, { "pull-secret.json": '{"auths":"hidden-word"}' }, /holds no registry login/],
    [
      "a pull secret in place of its path",
      { pullSecretFile: '{"auths":"hidden-word"}' },
      {},
      /^pullSecretFile: the given text does not exist/,
    ],
    [
      "a TSIG key in place of its map",
      { dns: { provider: "rfc2136", zone: "example.com", server: "ns", tsig: "hidden-word" } },
      {},
      /^dns\.tsig: is not a map/,
    ],
    [
      "a broken clouds.yaml",
      {},
      { "clouds.yaml": "clouds:\n\tpassword: hidden-word\n" },
      /^openstack\.cloudsFile: .* tab as indent at line 2/,
    ],
    [
      "a no-break space, as pasted from a web page",
      {},
      { "clouds.yaml": "clouds:\n  password:\u00a0hidden-word\n" },
      /has a no-break space at line 2/,
    ],
    [
      "an openrc script as clouds.yaml",
      {},
      { "clouds.yaml": "export OS_PASSWORD=hidden-word" },
      /has no `clouds:` map/,
    ],
    ["a UTF-16 file", {}, { "pull-secret.json": Buffer.from(`\ufeff${PULL_SECRET}`, "utf16le") }, /is not UTF-8 text/],
    ["a file past the limit", {}, { "pull-secret.json": " ".repeat(2 ** 20 + 1) }, /larger than the limit of 1 MiB/],
  ];
  for (const [what, changes, files, expected] of secretMistakes) {
    it(`names the cause of ${what}, and shows none of it`, () => {
      const problems = problemsIn(stackFile(changes, files)).join("\n");
      assert.match(problems, expected);
      assert.doesNotMatch(problems, /hidden-word/);
    });
  }

  it("lists wrong values and broken rules between keys together", () => {
    const web = {
      fipps: true,
      release: 4.2,
      namespace: "n".repeat(60),
      networking: { mtu: "x", serviceNetwork: ["10.0.0.0/24"] },
    };
    const nodePools = { general: { flavor: null, replicas: 1, autoScaling: { min: 1, max: 2 } } };
    const keys = problemsIn(stackFile({ ...inCluster({ ...web, nodePools }), sshKeyFile: "none" })).map(
      (line) => line.split(":")[0],
    );
    const inWeb = [
      "",
      ".fipps",
      ".networking.machineNetwork",
      ".networking.mtu",
      ".nodePools.general.flavor",
      ".nodePools.general.replicas",
      ".release",
    ];
    assert.deepEqual(keys.sort(), [...inWeb.map((key) => `clusters.web${key}`), "sshKeyFile"]);
  });

  it("is refused at once if its aliases expand without end", () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
    );
    assert.match(
      problemsIn(stackFile({}, { "Pulumi.dev.yaml": ["a0: &a0 x", ...levels].join("\n") }))[0],
      /expands too far/,
    );
  });

  it("means the same as people type and save it", () => {
    const withoutPaths = (file) => JSON.stringify(readStackFile(file).config).replace(/"cloudsFile":"[^"]*"/, "");
    const keys = { sshKeyFile: "id.pub" };
    const clean = stackFile(
      { ...keys, ...inCluster({ fips: true, nodePools: { general: { replicas: 3, upgradeType: "InPlace" } } }) },
      { "id.pub": `${SSH_KEY}\n` },
    );
    const asWindows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const typed = {
      baseDomain: "Example.COM.",
      release: "v4.20.4",
      fips: "True",
      nodePools: { general: { replicas: "3", upgradeType: "inplace" } },
    };
    const messy = stackFile(
      { ...keys, platform: "OpenStack", ...inCluster(typed) },
      {
        "id.pub": asWindows(SSH_KEY),
        "pull-secret.json": asWindows(JSON.stringify(JSON.parse(PULL_SECRET), null, "\t")),
        "clouds.yaml": asWindows(CLOUDS),
      },
    );
    writeFileSync(messy, asWindows(readFileSync(messy, "utf8")));
    assert.equal(withoutPaths(messy), withoutPaths(clean));
  });

  it("reads a CA bundle the same however it was pasted and saved", () => {
    const bundle = selfSigned().cert.repeat(2);
    const forms = [bundle.replaceAll("\n", "\r"), bundle.replaceAll("\n", " \r\n\t"), `\ufeff${bundle.trim()}`];
    for (const form of forms) {
      const file = stackFile({ openstack: { caCertFile: "ca.pem" } }, { "ca.pem": form });
      assert.equal(readStackFile(file).config.openstack.caCert, bundle);
    }
  });

  it("takes a time in the form that Pulumi gives an unquoted one", () => {
    const { clusters } = readStackFile(stackFile(inCluster({ pausedUntil: "2030-01-31 08:00:00 +0000 UTC" }))).config;
    assert.equal(clusters.web.pausedUntil, "2030-01-31T08:00:00Z");
  });

  describe("with clusterDefaults", () => {
    const clusterDefaults = {
      ...WEB,
      sshKeyFile: "id.pub",
      overrides: { channel: "fast", fips: true },
      nodePools: { general: { flavor: "m1.medium", replicas: 3 }, spare: { flavor: "m1.medium" } },
    };
    const read = (clusters) =>
      readStackFile(stackFile({ clusterDefaults, clusters }, { "id.pub": SSH_KEY })).config.clusters;

    it("gives a cluster what it does not set itself", () => {
      const { web, bare } = read({ bare: {} });
      assert.deepEqual([web.nodePools.general.flavor, web.nodePools.general.replicas], ["m1.large", 3]);
      assert.deepEqual(
        [bare.release, bare.sshKey, Object.keys(bare.nodePools)],
        ["4.20.4", `${SSH_KEY}\n`, ["general", "spare"]],
      );
    });

    it("drops a default that the cluster's own key excludes", () => {
      const { web } = read({ web: { sshKey: false, nodePools: { general: { autoScaling: { min: 1, max: 2 } } } } });
      assert.deepEqual([web.sshKey, web.nodePools.general.replicas], [false, undefined]);
    });

    it("takes a default away with null, except inside overrides", () => {
      const clusters = { web: { nodePools: { spare: null }, overrides: { fips: null } } };
      const { web } = withClusterDefaults(
        { clusterDefaults, clusters },
        clusterSchemaOf(platformNamed("openstack")),
      ).clusters;
      assert.deepEqual([Object.keys(web.nodePools), web.overrides], [["general"], { channel: "fast", fips: null }]);
    });

    it("reports a wrong default once, where it is written", () => {
      const problems = problemsIn(stackFile({ clusterDefaults: { ...WEB, fipps: true }, clusters: { a: {}, b: {} } }));
      assert.deepEqual(problems, ["clusterDefaults.fipps: is not a known key. Did you mean fips?"]);
    });
  });

  it("is refused past the limit on clusters, with nothing else said", () => {
    const clusters = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`c${index}`, {}]));
    assert.deepEqual(problemsIn(stackFile({ clusters })), [
      "clusters: has 2001 entries, and the limit is 2000. Split them up.",
    ]);
  });

  it("may have no cluster, and then needs no pull secret", () => {
    assert.deepEqual(readStackFile(stackFile({ clusters: null, pullSecretFile: null })).config.clusters, {});
  });

  it("gets a warning for an input in a home folder", () => {
    const { warnings } = readStackFile(stackFile({ management: { kubeconfigFile: "~/.kube/prod" } }));
    assert.deepEqual(
      warnings.map(({ key }) => key),
      ["management.kubeconfigFile"],
    );
  });
});
