import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { deepMerge } from "../../components/input/json";
import { signInRequest } from "../../platforms/openstack/api";
import { CHECKOUT, nodeCommand } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { CONFIG_MARK, TEMPLATE_MARK } from "../../sandbox/simulator/node-pools";
import { writeFiles } from "../support/files";
import { goldenObjects } from "../support/golden";
import { cluster, sandboxConfig } from "../e2e/support/configs";
import { cloudRequest, floatingIps } from "../e2e/support/floating-ips";
import { useSite } from "../e2e/support/site";
import { secure } from "../e2e/support/stack";

const PROXY_PASSWORD = "proxy-password-marker";

/** The CLI's objects for a cluster `example`, and for `mirrored`, which has been edited far beyond what keys can say. */
function existingObjects() {
  const edits = {
    "HostedCluster mirrored": {
      metadata: { labels: { team: "blue" }, annotations: { "example.com/owner": "blue" } },
      spec: {
        dns: { baseDomain: "" },
        secretEncryption: null,
        channel: "stable-4.20",
        networking: { clusterNetwork: [{ cidr: "10.132.0.0/14", hostPrefix: 24 }] },
        configuration: {
          proxy: { httpProxy: `http://user:${PROXY_PASSWORD}@proxy.example:3128` },
          image: { registrySources: { blockedRegistries: ["blocked.example"] } },
        },
      },
    },
    "NodePool mirrored": {
      metadata: { name: "workers" },
      spec: {
        replicas: null,
        autoScaling: { min: 1, max: 3 },
        nodeDrainTimeout: "1m30.5s",
        nodeVolumeDetachTimeout: null,
        management: { replace: { strategy: "OnDelete" } },
        config: [{ name: "chrony" }],
      },
    },
  };
  const chrony = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "chrony", namespace: "clusters" },
    data: {
      config: "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata: { name: chrony }\n",
    },
  };
  return [...goldenObjects("openstack-seed-000"), ...goldenObjects("openstack-mirrors-trust-bundle"), chrony]
    .filter(({ metadata }) => metadata.name !== "mirrored-etcd-encryption-key")
    .map((object) => deepMerge(object, { status: null, ...edits[`${object.kind} ${object.metadata.name}`] }));
}

describe("adopting clusters that the CLI made on OpenStack", () => {
  const site = useSite("adopt-openstack");
  const get = (kinds) => JSON.parse(site.kubectl(["get", kinds, "-n", "clusters", "-o", "json"])).items;
  const adopt = (target, env) => {
    const [node, ...args] = nodeCommand("../cli/main.ts");
    const options = { env: { ...site.env, ...env }, encoding: "utf8", timeout: 120_000 };
    return spawnSync(node, [...args, "adopt", target], options);
  };
  const printed = {};
  let stack, readOnly, original;

  /** All that must survive: identities, specs, what the nodes run, and the content of every Secret and ConfigMap. */
  const essentials = () =>
    get("hostedclusters,nodepools,secrets,configmaps").map(({ kind, metadata, spec, data }) => {
      const { name, uid, generation, annotations = {} } = metadata;
      return { kind, name, uid, generation, spec, data, nodes: [annotations[CONFIG_MARK], annotations[TEMPLATE_MARK]] };
    });

  async function allocateFloatingIp() {
    const { auth } = parse(readFileSync(site.layout.cloudsFile, "utf8")).clouds.sandbox;
    const post = (path, body, headers) =>
      fetch(new URL(path, auth.auth_url), { method: "POST", headers, body: JSON.stringify(body) });
    const token = (await post("/v3/auth/tokens", { auth: signInRequest(auth) })).headers.get("x-subject-token");
    assert.ok((await post("/network/v2.0/floatingips", { pool: "public" }, { "x-auth-token": token })).ok);
  }

  before(async () => {
    const operator = execFileSync("hypershift", ["install", "render", "--tech-preview-no-upgrade"], {
      env: site.env,
      maxBuffer: 1 << 26,
    });
    site.kubectl(["apply", "--server-side", "--field-manager=hypershift", "-f", "-"], operator);
    site.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
    const objects = existingObjects();
    const list = (keep) => JSON.stringify({ apiVersion: "v1", kind: "List", items: objects.filter(keep) });
    const isCluster = ({ kind }) => kind === "HostedCluster";
    // As the CLI writes them: the HostedCluster is created, and the rest is applied.
    const applied = list((object) => !isCluster(object));
    site.kubectl(["apply", "--server-side", "--field-manager=hypershift-cli", "-f", "-"], applied);
    site.kubectl(["create", "--field-manager=hypershift", "-f", "-"], list(isCluster));
    site.kubectl(["apply", "-f", join(CHECKOUT, "examples", "preview-role.yaml")]);
    await allocateFloatingIp();
    readOnly = site.signInAs("pulumi-preview", "pulumi-preview");
    await eventually("the clusters", 90, () =>
      get("hostedclusters").every(({ status }) => status?.version?.history?.[0]?.state === "Completed"),
    );
    original = essentials();
  });

  it("prints valid stack files with the live values and no secret, and needs only to read", () => {
    for (const name of ["example", "mirrored"]) {
      const { status, stdout, stderr } = adopt(`clusters/${name}`, readOnly);
      assert.equal(status, 0, stderr);
      const secrets = original.filter(({ kind }) => kind === "Secret").flatMap(({ data }) => Object.values(data));
      for (const secret of [PROXY_PASSWORD, "fake-password", ...secrets])
        assert.ok(!(stdout + stderr).includes(secret));
      const keys = Object.entries(parse(stdout).config).map(([key, value]) => [key.replace("hypershift:", ""), value]);
      printed[name] = Object.fromEntries(keys);
    }
    const { example } = printed.example.clusters;
    assert.equal(example.infraID, "example-b2c4d");
    assert.equal(example.ingressFloatingIP, "203.0.113.10");
    assert.deepEqual(example.suppliedObjects, ["pullSecret", "sshKey", "cloudCredentials"]);
    assert.equal(example.overrides, undefined);
    assert.deepEqual(example.nodePools.default, {
      ...{ name: "example", replicas: 2, upgradeType: "Replace", flavor: "m1.large", imageName: "rhcos" },
      ...{ nodeDrainTimeout: "0s", nodeVolumeDetachTimeout: "0s" },
    });

    const { mirrored } = printed.mirrored.clusters;
    assert.deepEqual([mirrored.labels, mirrored.annotations], [{ team: "blue" }, { "example.com/owner": "blue" }]);
    assert.equal(mirrored.channel, "stable-4.20");
    assert.deepEqual(mirrored.overrides, {
      dns: { baseDomain: "" },
      secretEncryption: null,
      networking: { clusterNetwork: [{ cidr: "10.132.0.0/14", hostPrefix: 24 }] },
      // The operator has written the empty name.
      configuration: {
        image: { additionalTrustedCA: { name: "" }, registrySources: { blockedRegistries: ["blocked.example"] } },
      },
    });
    const { config, nodeDrainTimeout } = mirrored.nodePools.workers.overrides;
    assert.deepEqual([config, nodeDrainTimeout], [[{ name: "chrony" }], "1m30.5s"]);
  });

  it("forecasts no roll, takes them over with nothing changed, and then previews nothing", async () => {
    const config = deepMerge(printed.example, {
      timeouts: { nodes: "40s", grace: "2s" },
    });
    config.clusters.mirrored = printed.mirrored.clusters.mirrored;
    config.clusters.mirrored.overrides.platform = { openstack: { externalNetwork: null } };
    stack = await site.stack("adopted", config);
    assert.doesNotMatch(await stack.preview({ env: readOnly }), /rolls|replaces \d|scales/);
    await stack.up();
    const isClaim = ({ name }) => name.endsWith("-pulumi-claim");
    assert.equal(essentials().filter(isClaim).length, 2);
    assert.deepEqual(
      essentials().filter((object) => !isClaim(object)),
      original,
    );
    assert.equal(site.objectsOf(stack, "hostedclusters,nodepools,secrets").length, 5);
    await stack.expectNoChanges({ env: readOnly, flags: ["--refresh"] });
    stack.assertNeverShown("FAKE-ETCD-KEY-FOR-TESTS-ONLY-000");
  });

  it("refuses a cluster that a stack has, or that does not exist", () => {
    const [owned, missing] = [adopt("clusters/example"), adopt("clusters/exmaple")];
    assert.deepEqual([owned.status, owned.stdout, missing.status, missing.stdout], [1, "", 1, ""]);
    assert.match(owned.stderr, /belongs to the stack hypershift\.adopted\. To release it, .* `onRemove: retain`/);
    assert.match(missing.stderr, /no HostedCluster clusters\/exmaple\. It has clusters\/example, clusters\/mirrored\./);
  });

  it("then removes fields that the CLI wrote, and takes over a supplied Secret with no roll", async () => {
    const { example } = stack.config.clusters;
    const pullSecret = '{"auths":{"registry.example":{"auth":"cm90YXRlZA=="}}}\n';
    example.suppliedObjects = ["sshKey", "cloudCredentials"];
    example.pullSecret = secure(pullSecret);
    delete example.nodePools.default.replicas;
    example.nodePools.default.autoScaling = { min: 2, max: 4 };
    await stack.up();
    const named = (objects, kind, name) => objects.find((object) => object.kind === kind && object.name === name);
    const [pool, secret] = [
      ["NodePool", "example"],
      ["Secret", "example-pull-secret"],
    ].map((id) => named(essentials(), ...id));
    assert.deepEqual([pool.spec.replicas, pool.spec.autoScaling], [undefined, { min: 2, max: 4 }]);
    assert.deepEqual(pool.nodes, named(original, "NodePool", "example").nodes);
    assert.equal(Buffer.from(secret.data[".dockerconfigjson"], "base64").toString(), pullSecret);
  });

  it("destroys the clusters, and leaves what was supplied", async () => {
    await stack.destroy();
    assert.deepEqual(
      essentials()
        .map(({ name }) => name)
        .filter((name) => name !== "kube-root-ca.crt")
        .sort(),
      [
        "chrony",
        "example-cloud-credentials",
        "example-ssh-key",
        "mirrored-cloud-credentials",
        "mirrored-pull-secret",
        "user-ca-bundle",
      ],
    );
  });

  describe("and clusters that another stack has released", () => {
    const IMAGE = "the bytes of an image";
    const entry = (more) => cluster({ p: { replicas: 1, flavor: "m1.large" } }, { labels: { team: "red" }, ...more });
    const handedOver = () => essentials().filter(({ name }) => /^(web|shop)/.test(name) && !name.endsWith("-claim"));
    let giver, taker, objects, held;

    async function stackWith(name, clusters) {
      const image = { file: "rhcos.qcow2", sha256: createHash("sha256").update(IMAGE).digest("hex") };
      const config = sandboxConfig(clusters, {
        management: { operator: { source: "existing" } },
        openstack: { cloud: "sandbox", externalNetwork: "public", image },
      });
      const made = await site.stack(name, config);
      writeFiles(made.folder, { [image.file]: IMAGE });
      return made;
    }

    /** What stacks have made in the cloud, as "<id> <mark or name>". */
    async function holdings() {
      const [zone] = (await cloudRequest(site, "/dns/v2/zones")).zones;
      const items = [
        ...(await floatingIps(site)).floatingips.filter(({ description }) => description),
        ...(await cloudRequest(site, `/dns/v2/zones/${zone.id}/recordsets`)).recordsets,
        ...(await cloudRequest(site, "/image/v2/images")).images.filter(({ tags }) => tags),
      ];
      return items.map(({ id, description, name }) => `${id} ${description ?? name}`).sort();
    }

    it("leaves retained clusters their addresses, records and image, which no new namesake gets", async () => {
      const retained = entry({ onRemove: "retain" });
      giver = await stackWith("giver", { web: retained, shop: structuredClone(retained), stay: entry() });
      await giver.up();
      [objects, held] = [handedOver(), await holdings()];
      assert.equal(held.length, 7);

      giver.config.clusters = { renamed: entry({ name: "stay" }) };
      await giver.up();
      assert.deepEqual([handedOver(), await holdings()], [objects, held]);
      const refusal = await giver.withEdit(
        ({ clusters }) => (clusters.web = entry({ namespace: "stage" })),
        () => giver.preview({ fails: true }),
      );
      assert.match(refusal, /the DNS name \*\.apps\.web\.example\.com is that of the HostedCluster clusters\/web/);
    });

    it("takes one by its old entry and one by what the command prints, and changes neither", async () => {
      const { status, stdout, stderr } = adopt("clusters/shop");
      assert.equal(status, 0, stderr);
      const { shop } = parse(stdout).config["hypershift:clusters"];
      const from = "hypershift.giver";
      assert.deepEqual([shop.adopt, shop.madeBy, shop.labels], [{ from }, from, { team: "red" }]);
      taker = await stackWith("taker", { web: entry({ adopt: { from } }), shop });

      const forecast = await (await taker.useEngine("newest")).preview();
      for (const name of ["web", "shop"])
        assert.match(forecast, new RegExp(`\\* ${name}: changes .*, and leaves its nodes as they are`));
      await (await taker.useEngine("oldest")).up();
      assert.deepEqual(handedOver(), objects);
      assert.deepEqual(
        (await holdings()).filter((item) => !item.includes("rhcos-hypershift.taker")),
        held,
      );
      await taker.expectNoChanges();
    });

    it("stops at an address that was deleted by hand, and goes on once it is given back", async () => {
      const lost = (await floatingIps(site)).floatingips.find(({ description }) => /stay-ingress/.test(description));
      await cloudRequest(site, `/network/v2.0/floatingips/${lost.id}`, { method: "DELETE" });
      const address = lost.floating_ip_address;
      assert.match(await giver.up({ fails: true }), new RegExp(`the cluster's address ${address} is gone`));
      // The stand-in gives out its first free address.
      const again = await floatingIps(site, { method: "POST", body: JSON.stringify({ pool: "public" }) });
      assert.equal(again.floating_ip_address, address);
      giver.config.clusters.renamed.ingressFloatingIP = address;
      await giver.up();
    });

    it("deletes with each stack only what it holds", async () => {
      const marks = async () =>
        (await holdings())
          .map((item) =>
            item
              .split(" ")
              .at(-1)
              .replace(/-\w{12}$/, ""),
          )
          .sort();
      await giver.destroy();
      assert.deepEqual(handedOver(), objects);
      assert.deepEqual(await marks(), [
        ...["rhcos-hypershift.giver", "rhcos-hypershift.taker"],
        ...["shop-dns-apps", "shop-ingress", "web-dns-apps", "web-ingress"],
      ]);
      await taker.destroy();
      // The printed entry names its address, which is therefore supplied. Its record is the stack's, which has `dns`.
      assert.deepEqual(await marks(), ["rhcos-hypershift.giver", "shop-ingress"]);
      assert.deepEqual(site.objectsOf(taker, "hostedclusters,nodepools,secrets"), []);
    });
  });
});
