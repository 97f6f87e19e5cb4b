import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { parseYaml } from "../../components/input/files";
import { UNREADABLE_SECRET } from "../../components/input/schema";
import { platformNamed } from "../../platforms";
import { parsePulumiYaml } from "../../stacks/config/pulumi-yaml";
import { misplacedSecrets } from "../../stacks/config/secrets";
import { readStackFile } from "../../stacks/config/stack-file";
import { cli } from "../support/cli";
import { inCluster, inPool, problemsIn, PULL_SECRET, SSH_KEY, stackFile } from "../support/stacks";

/** A stack file whose text is then edited by hand. */
function edited(changes, edit) {
  const file = stackFile(changes);
  writeFileSync(file, edit(readFileSync(file, "utf8")));
  return file;
}

const keysOf = (problems) => problems.map(({ key }) => key);

describe("a value with no quotes", () => {
  // As gopkg.in/yaml.v3 resolves each, and as Go prints a time.
  const READ_BY_PULUMI = {
    "0042": 34,
    "-0042": -34,
    "0089": 89,
    "0o17": 15,
    "0b101": 5,
    "0X1F": 31,
    "1_000": 1000,
    "1e3": 1000,
    "4.20": 4.2,
    "4.20.4": "4.20.4",
    "10:30": "10:30",
    yes: "yes",
    '"0042"': "0042",
    "!!str 0042": "0042",
    "2027-01-05": "2027-01-05 00:00:00 +0000 UTC",
    "2027-1-5 8:30:00": "2027-01-05 08:30:00 +0000 UTC",
    "2027-01-05T08:30:00.50Z": "2027-01-05 08:30:00.5 +0000 UTC",
    "2027-01-05T08:30:10+05:45": "2027-01-05 08:30:10 +0545 +0545",
    "2027-01-05T08:30:00": "2027-01-05T08:30:00",
    "2027-02-30": "2027-02-30",
  };

  it("is read as Pulumi reads it", () => {
    for (const [typed, value] of Object.entries(READ_BY_PULUMI))
      assert.equal(parsePulumiYaml(`key: ${typed}`, "it").content.key, value, typed);
  });

  it("gets a warning where Pulumi changes it", () => {
    const web = { labels: { cost: "OCTAL", plain: 42 }, annotations: { expires: "DATE" }, pausedUntil: "DATE" };
    const { config, warnings } = readStackFile(
      edited(inCluster(web), (text) => text.replace("OCTAL", "0042").replaceAll("DATE", "2027-01-05")),
    );
    const { labels, annotations, pausedUntil } = config.clusters.web;
    assert.deepEqual(
      [labels.cost, annotations.expires, pausedUntil],
      ["34", "2027-01-05 00:00:00 +0000 UTC", "2027-01-05T00:00:00Z"],
    );
    assert.deepEqual(keysOf(warnings), ["clusters.web.labels.cost", "clusters.web.annotations.expires"]);
    assert.match(warnings[0].message, /Put it in quotes/);
  });
});

describe("YAML", () => {
  it("is refused with an alias inside its own anchor", () => {
    const file = edited(inCluster({ overrides: "CYCLE" }), (text) => text.replace("CYCLE", "&o { a: [*o] }"));
    assert.match(problemsIn(file)[0], /alias at line \d+ that is inside its own anchor/);
    assert.deepEqual(parseYaml("a: &x { b: &x 1, c: *x }\nd: &y [1]\ne: *y", "it"), {
      a: { b: 1, c: 1 },
      d: [1],
      e: [1],
    });
  });

  it("is refused with a repeated key, at its line", () => {
    assert.throws(() => parseYaml("a:\n  b: 1\n  c: 2\n  b: 3\n", "it"), /duplicate key at line 4/);
  });

  it("takes time in proportion to a map's keys", function () {
    this.timeout(120_000);
    const cpuFor = (count) => {
      const entries = Array.from({ length: count }, (_, index) => `        key-${index}: a`).join("\n");
      const file = edited(inCluster({ labels: "MANY" }), (text) => text.replace(" MANY", `\n${entries}`));
      const before = process.cpuUsage();
      assert.equal(Object.keys(readStackFile(file).config.clusters.web.labels).length, count);
      return process.cpuUsage(before).user;
    };
    assert.ok(cpuFor(2000) * 20 > cpuFor(20_000));
  });
});

describe("a key that the program never sees", function () {
  this.timeout(120_000);
  const misspelt = () => edited({}, (text) => text.replace("hypershift:clusters", "hypershfit:clusters"));

  it("fails `check` with a misspelt prefix, and is a warning for a deployed stack", async () => {
    const [refused, warned] = [await cli(["check", misspelt()]), await cli(["check", "--deployed", misspelt()])];
    assert.deepEqual([refused.exitCode, warned.exitCode], [1, 0]);
    for (const { stderr } of [refused, warned])
      assert.match(stderr, /hypershfit:clusters: is ignored\. Did you mean hypershift:clusters\?/);
  });

  it("is found outside `config:`", () => {
    const { strayKeys } = readStackFile(
      edited({}, (text) => text.replace("  hypershift:clusters", "hypershift:clusters")),
    );
    assert.deepEqual(keysOf(strayKeys), ["hypershift:clusters"]);
    assert.match(strayKeys[0].message, /outside `config:`/);
  });

  it("is not another package's key, or an anchor's holder", () => {
    const file = edited({}, (text) => `timeouts: &a {}\n${text}  aws:dns: a\n  hypershift2:clusters: {}\n`);
    assert.deepEqual(readStackFile(file).strayKeys, []);
  });
});

describe("a stack file with an `environment:`", () => {
  const withEnvironment = (changes) => edited(changes, (text) => `environment: [team/prod]\n${text}`);

  it("may leave its pull secret to that", () => {
    const { warnings } = readStackFile(withEnvironment({ pullSecretFile: null }));
    assert.deepEqual(keysOf(warnings), ["pullSecret"]);
    assert.match(warnings[0].message, /taken to come from its `environment:`/);
  });

  it("is told that other keys cannot be seen", () => {
    assert.match(
      problemsIn(withEnvironment(inCluster({ release: null }))).join(),
      /release: is required[^]*`environment:` may give more keys/,
    );
  });
});

describe("clusterDefaults", () => {
  it("keep a user's own keys, whatever they are called", () => {
    const own = {
      labels: { imageName: "b", teamFile: "d" },
      ...inPool({ nodeLabels: { replicas: "f" } }).clusters.web,
    };
    const clusterDefaults = {
      labels: { image: "a", team: "c", constructor: "x" },
      nodePools: { general: { nodeLabels: { autoScaling: "e" } } },
    };
    const { web } = readStackFile(stackFile({ clusterDefaults, ...inCluster(own) })).config.clusters;
    assert.deepEqual(web.labels, { ...clusterDefaults.labels, ...own.labels });
    assert.deepEqual(web.nodePools.general.nodeLabels, { autoScaling: "e", replicas: "f" });
  });
});

describe("a secret", () => {
  it("gets a warning wherever it is typed in clear, unless it gives nothing away", () => {
    const proxy = { httpProxy: "http://me:hidden-word@proxy.example", httpsProxy: "http://proxy.example" };
    const file = stackFile({
      pullSecretFile: null,
      pullSecret: PULL_SECRET,
      sshKey: SSH_KEY,
      clusterDefaults: { proxy },
      clusters: { web: { pullSecret: PULL_SECRET, proxy: { httpsProxy: { secure: "v1:x" } } } },
    });
    const { warnings } = readStackFile(file);
    assert.deepEqual(keysOf(warnings).sort(), [
      "clusterDefaults.proxy.httpProxy",
      "clusters.web.pullSecret",
      "pullSecret",
    ]);
    assert.doesNotMatch(JSON.stringify(warnings), /hidden-word|auths/);
  });

  describe("of which only the engine tells", () => {
    const judge = (given, inFile = {}) => {
      const found = misplacedSecrets(platformNamed("openstack"), { given, inFile, secretKeys: Object.keys(given) });
      return { certain: keysOf(found.certain), possible: keysOf(found.possible) };
    };
    const web = { baseDomain: "example.com", release: "4.20.4" };

    it("is refused under a key that holds nothing that is kept secret", () => {
      const given = inCluster({ ...web, annotations: { token: "hidden-word" } });
      for (const inFile of [{}, inCluster(web), given])
        assert.deepEqual(judge(given, inFile), { certain: ["clusters"], possible: [] });
      assert.deepEqual(judge({ platform: "openstack" }).certain, ["platform"]);
    });

    it("gets a warning where it may as well be at a secret key", () => {
      assert.deepEqual(judge(inCluster({ ...web, pullSecret: PULL_SECRET })), { certain: [], possible: ["clusters"] });
    });

    it("passes where only secret keys can hold it", () => {
      const given = { pullSecret: PULL_SECRET, ...inCluster({ ...web, fips: true, pullSecret: PULL_SECRET }) };
      for (const inFile of [{ pullSecret: UNREADABLE_SECRET }, {}])
        assert.deepEqual(judge(given, inCluster({ ...web, fips: true, ...inFile })), { certain: [], possible: [] });
    });
  });
});
