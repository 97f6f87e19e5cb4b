import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { parse, stringify } from "yaml";
import { secretText } from "../../components/kubernetes/objects";
import { nodeCommand } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { writeFiles } from "../support/files";
import { hasReference, reference } from "../support/reference";
import { cluster, clusterRef, OPERATOR_IMAGE, poolRef, pullSecret, sandboxConfig, secretRef } from "./support/configs";
import { RealCloud } from "./support/openstack/cloud";
import { guestOf } from "./support/guest";
import { useSite } from "./support/site";
import { secure, Stack } from "./support/stack";

const PASSWORD = "marker-in-the-cloud-password";
const REGISTRY_LOGIN = "marker-in-the-pull-secret";

const digest = (algorithm, bytes) => createHash(algorithm).update(bytes).digest("hex");
const emptyQcow2 = () => Buffer.concat([Buffer.from("514649fb00000003", "hex"), Buffer.alloc(504), randomBytes(4096)]);

/** The operator converts between Cluster API's versions, and none runs here. So its pools' kinds keep only one. */
function wholeRender() {
  if (!hasReference) {
    const [node, ...args] = nodeCommand("programs/hypershift.ts");
    const flags = [`--hypershift-image=${OPERATOR_IMAGE}`, "--tech-preview-no-upgrade"];
    return execFileSync(node, [...args, "install", "render", ...flags], { encoding: "utf8" });
  }
  const text = gunzipSync(readFileSync(reference("hypershift/install/e-tech-preview/whole-render.yaml.gz"))).toString();
  const withOneVersion = (document) => {
    if (!/^ {2}name: machine(deployment|set)s\.cluster\.x-k8s\.io$/m.test(document)) return document;
    const crd = parse(document);
    const versions = [{ ...crd.spec.versions.find(({ name }) => name === "v1beta1"), storage: true }];
    return stringify({ ...crd, spec: { ...crd.spec, conversion: undefined, versions } });
  };
  return text.split("\n---\n").map(withOneVersion).join("\n---\n");
}

describe("OpenStack, with the real provider, real services and the operator's whole render", () => {
  const site = useSite("openstack", { realOpenstack: true });
  const cloud = new RealCloud();
  const [firstImage, secondImage] = [emptyQcow2(), emptyQcow2()];
  const mirror = { serving: gzipSync(firstImage), requests: 0 };
  let stack, files, mirrorServer;

  const account = (name) => ({
    username: name,
    password: PASSWORD,
    project_name: name,
    user_domain_name: "Default",
    project_domain_name: "Default",
  });
  const withFiles = (target) => {
    writeFiles(target.folder, files);
    // The other project is what the caller's shell points at.
    target.env = {
      OS_CLIENT_CONFIG_FILE: join(target.folder, "clouds.yaml"),
      OS_CLOUD: "prod",
      OS_REGION_NAME: "Elsewhere",
      OS_PROJECT_NAME: "prod",
    };
    return target;
  };

  before(async () => {
    await cloud.start(PASSWORD);
    mirrorServer = createServer((_, response) => {
      mirror.requests++;
      response.setHeader("content-type", "binary/octet-stream").end(mirror.serving);
    });
    await once(mirrorServer.listen(0, "127.0.0.1"), "listening");
    files = {
      "clouds.yaml": stringify({ clouds: { dev: cloud.entry(account("dev")), prod: cloud.entry(account("prod")) } }),
      "ca.crt": cloud.gateway.caCert,
      "operator.yaml": wholeRender(),
    };
    const image = {
      url: `http://127.0.0.1:${mirrorServer.address().port}/rhcos`,
      sha256: digest("sha256", mirror.serving),
    };
    const pools = {
      general: { replicas: 2, flavor: "m1.large" },
      big: { autoScaling: { min: 1, max: 5 }, flavor: "m1.xlarge" },
    };
    const config = sandboxConfig(
      { web: cluster(pools) },
      {
        pullSecret: secure(pullSecret(REGISTRY_LOGIN)),
        management: { operator: { source: "manifests", file: "operator.yaml", image: OPERATOR_IMAGE } },
        openstack: { cloud: "dev", externalNetwork: "public", image },
      },
    );
    stack = withFiles(await site.stack("dev", config));
  });

  after(async () => {
    mirrorServer?.close();
    await cloud.stop();
  });

  it("lists every resource in the first preview, with no CRDs yet and without opening the image", async () => {
    const output = await stack.preview();
    const planned = [
      "Deployment operator-deployment-operator",
      "Image rhcos-",
      "FloatingIp web-ingress",
      "RecordSet web-dns-apps",
    ];
    for (const resource of [
      ...planned,
      "v1beta1:HostedCluster web",
      "v1beta1:NodePool web-general",
      "v1beta1:NodePool web-big",
    ]) {
      assert.match(output, new RegExp(`\\+ .*${resource}.* create`));
    }
    assert.match(output, /warning: openstack: the cloud lists no Octavia/);
    assert.equal(mirror.requests, 0);
  });

  it("reports together all that the cloud lacks, a wrong checksum too, and makes nothing", async () => {
    const twins = await Promise.all([1, 2].map(() => cloud.dev("glance", "POST", "/v2/images", { name: "twin" })));
    const output = await stack.withEdit(
      ({ openstack, clusters, dns }) => {
        openstack.externalNetwork = "publik";
        openstack.image.sha256 = digest("sha256", "other bytes");
        Object.assign(clusters.web.nodePools.big, { flavor: "m9.huge", imageName: "twin" });
        clusters.web.baseDomain = dns.zone = "example.net";
      },
      () => stack.up({ fails: true }),
    );
    assert.match(output, /The checks found 5 problems/);
    assert.match(output, /openstack\.externalNetwork: the cloud has no external network "publik".*public \(/);
    assert.match(output, /openstack\.image: cannot be uploaded: its checksum is/);
    assert.match(output, /nodePools\.big\.flavor: the cloud has no flavors named "m9.huge"/);
    assert.match(output, /nodePools\.big\.imageName: Glance has 2 images named "twin"/);
    assert.match(output, /dns\.zone: the project has no Designate zones named example\.net/);
    await Promise.all(twins.map(({ id }) => cloud.dev("glance", "DELETE", `/v2/images/${id}`)));
    assert.deepEqual(await cloud.holdings(), { images: [], addresses: [], records: [] });
    assert.deepEqual(site.objectsOf(stack, "namespaces,secrets,deployments"), []);
  });

  it("finishes an up that was killed with the address allocated and the image half made", async () => {
    const held = [cloud.gateway.hold(/^POST .*floatingips/, "after"), cloud.gateway.hold(/^PUT .*\/file/, "before")];
    const run = stack.start(["up", "--yes", "--skip-preview"]);
    await Promise.race([Promise.all(held), run.done.then(({ output }) => assert.fail(output))]);
    await run.kill();
    const [orphan] = (await cloud.holdings()).addresses;

    await stack.up();
    const { images, addresses } = await cloud.holdings();
    assert.deepEqual(
      addresses.map(({ id }) => id),
      [orphan.id],
    );
    assert.deepEqual(
      images.map(({ status, os_hash_value }) => [status, os_hash_value]),
      [["active", digest("sha512", firstImage)]],
    );
  });

  it("publishes the floating address in DNS, and gives the cluster's outputs", async () => {
    const { web } = (await stack.outputs()).clusters;
    const { addresses, images } = await cloud.holdings();
    const address = addresses[0].floating_ip_address;
    assert.deepEqual(cloud.bind.dig("console.apps.web.example.com"), [address]);
    assert.deepEqual([web.status, web.version, web.ingressAddress], ["ready", "4.20.4", address]);
    assert.deepEqual([web.nodePools.general.nodes, web.nodePools.big.nodes], [2, 1]);
    assert.deepEqual([web.kubeconfig, web.apiUrl], [guestOf(site, "web").kubeconfig(), "https://192.0.2.50:6443"]);
    assert.match(web.kubeadminPassword, /^simulated-credential-/);
    const { openstack } = (await site.api.get(clusterRef("web"))).spec.platform;
    assert.deepEqual([openstack.ingressFloatingIP, openstack.externalNetwork.id], [address, cloud.networkId]);
    for (const pool of ["web-general", "web-big"]) {
      assert.equal((await site.api.get(poolRef(pool))).spec.platform.openstack.imageName, images[0].name);
    }
  });

  it("uses only the chosen cloud, and gives the cluster that one with the content of its CA file", async () => {
    assert.deepEqual(await cloud.holdings("prod"), { images: [], addresses: [], records: [] });
    const secret = await site.api.get(secretRef("web-cloud-credentials"));
    const { cacert, ...entry } = cloud.entry(account("dev"));
    assert.deepEqual(parse(secretText(secret, "clouds.yaml")), { clouds: { openstack: entry } });
    assert.equal(secretText(secret, "cacert"), cloud.gateway.caCert);
  });

  it("keeps the state under 1 MB with all the CRDs installed", () => {
    assert.ok(site.kubectl(["get", "crds", "--output", "name"]).split("\n").length > 95);
    assert.ok(stack.stateText().length < 1_000_000, `the state has ${stack.stateText().length} bytes`);
  });

  it("changes nothing on a second run, from another checkout and home, refreshed and read-only", async () => {
    const downloads = mirror.requests;
    const elsewhere = withFiles(new Stack(site, "dev", stack.config, { project: "other-checkout" }));
    await elsewhere.expectNoChanges({
      flags: ["--refresh"],
      env: { ...site.signInReadOnly(), HOME: elsewhere.folder },
    });
    assert.equal(mirror.requests, downloads);
  });

  it("refuses credentials of another project, the deployer's and a cluster's, in a destroy too", async () => {
    const wrong = await stack.withEdit(
      ({ openstack }) => (openstack.clusterCredentials = { cloud: "prod" }),
      () => stack.preview({ fails: true }),
    );
    assert.match(
      wrong,
      /openstack\.clusterCredentials: the cloud "prod" leads to the project \w+ in RegionOne, and this stack is in/,
    );

    writeFiles(stack.folder, { "colleague.yaml": stringify({ clouds: { dev: cloud.entry(account("prod")) } }) });
    const options = { env: { OS_CLIENT_CONFIG_FILE: join(stack.folder, "colleague.yaml") }, fails: true };
    assert.match(await stack.preview(options), /openstack\.cloud: the cloud "dev" leads to the project/);
    const guard = stack.resources().find(({ urn }) => urn.endsWith("::openstack-guard")).urn;
    assert.match(
      await stack.destroy({ ...options, flags: ["--target", guard] }),
      /Refusing to delete: the cloud "dev" leads to/,
    );
  });

  it("refuses to overwrite the record of another stack's cluster of the same name, and a network's ambiguous name", async () => {
    const config = sandboxConfig(
      { web: cluster({}, { namespace: "stage" }) },
      { openstack: { cloud: "dev" }, management: { operator: { source: "existing" } } },
    );
    // Three of them, so that with the external one they fill two of Neutron's pages.
    const create = () => cloud.dev("neutron", "POST", "/v2.0/networks", { network: { name: "public" } });
    const namesakes = [await create(), await create(), await create()];
    const output = await withFiles(await site.stack("stage", config)).preview({ fails: true });
    for (const { network } of namesakes) await cloud.dev("neutron", "DELETE", `/v2.0/networks/${network.id}`);
    assert.match(output, /found 2 problems/);
    assert.match(output, /clusters\.web\.ingressFloatingIP: the project sees 4 networks named "public"/);
    assert.match(
      output,
      /- clusters\.web: the A record \*\.apps\.web\.example\.com exists, and this stack did not make it/,
    );
  });

  it("scales, adds and removes pools, and deletes an old image only after its pools have rolled", async () => {
    const [old] = (await cloud.holdings()).images;
    const { nodePools } = stack.config.clusters.web;
    nodePools.general.replicas = 3;
    nodePools.spare = { replicas: 0, flavor: "m1.medium" };
    delete nodePools.big;
    writeFiles(stack.folder, { "next.qcow2": secondImage });
    stack.config.openstack.image = { file: "next.qcow2", sha256: digest("sha256", secondImage) };

    await site.simulate({ "web-general.hold-roll": "yes" });
    const up = stack.up();
    await Promise.race([
      up,
      eventually(
        "the roll",
        120,
        async () => (await site.api.get(poolRef("web-general"))).spec.platform.openstack.imageName !== old.name,
      ),
    ]);
    assert.equal((await cloud.holdings()).images.length, 2);
    await site.simulate({});
    assert.match(await up, /nodePools\.general: scales from 2 to 3 \(replicas\); replaces 2 nodes \(image\)/);

    const { images } = await cloud.holdings();
    assert.deepEqual(
      images.map(({ os_hash_value }) => os_hash_value),
      [digest("sha512", secondImage)],
    );
    const pools = await site.api.list(poolRef(undefined));
    assert.deepEqual(
      pools.map(({ metadata, status }) => [metadata.name, status.replicas]),
      [
        ["web-general", 3],
        ["web-spare", 0],
      ],
    );
  });

  it("takes an application credential from the stack, and rotates the cluster's Secret in place", async () => {
    const path = `/v3/users/${cloud.dev.userId}/application_credentials`;
    const request = { application_credential: { name: "pulumi", secret: `${PASSWORD}-2` } };
    const { id, secret } = (await cloud.dev("keystone", "POST", path, request)).application_credential;
    const { region_name, ...unplaced } = cloud.entry({ application_credential_id: id });
    const entry = { ...unplaced, regions: [region_name] };
    writeFiles(stack.folder, {
      "own/clouds.yaml": stringify({ clouds: { dev: { ...entry, auth_type: "v3applicationcredential" } } }),
      "own/secure.yaml": stringify({ clouds: { dev: { auth: { application_credential_secret: secret } } } }),
    });
    stack.config.openstack.cloudsFile = "own/clouds.yaml";
    assert.match(await stack.preview({ fails: true }), /openstack\.cloud: .*Run `unset OS_CLOUD`/);

    delete stack.env.OS_CLOUD;
    const live = () => Promise.all([site.api.get(secretRef("web-cloud-credentials")), site.api.get(clusterRef("web"))]);
    // The Secret of a cluster whose controllers were never told a region.
    const stringData = { "clouds.yaml": stringify({ clouds: { openstack: { auth: account("dev") } } }) };
    await site.api.mergePatch(secretRef("web-cloud-credentials"), { stringData });
    const before = await live();
    const output = await stack.up();
    const after = await live();
    assert.doesNotMatch(output, /replac|delet/);
    assert.match(secretText(after[0], "clouds.yaml"), /application_credential_secret/);
    assert.doesNotMatch(secretText(after[0], "clouds.yaml"), /region_name/);
    assert.match(output, /add `region_name: RegionOne` to that entry/);
    assert.equal(after[0].metadata.uid, before[0].metadata.uid);
    assert.equal(after[1].metadata.generation, before[1].metadata.generation);
  });

  it("shows no secret in any output or in the state", () => {
    stack.assertNeverShown(PASSWORD, REGISTRY_LOGIN, "simulated-credential");
  });

  it("destroys all that it made, in the cloud and in the cluster, and leaves the CRDs", async () => {
    await stack.destroy();
    assert.deepEqual(await cloud.holdings(), { images: [], addresses: [], records: [] });
    assert.deepEqual(cloud.bind.dig("console.apps.web.example.com"), []);
    const others = "priorityclasses,clusterrolebindings,roles,rolebindings,services,servicemonitors,prometheusrules";
    assert.deepEqual([...site.objectsOf(stack), ...site.objectsOf(stack, others)], []);
    assert.equal(site.kubectl(["get", "secrets", "--namespace", "clusters", "--output", "name"]), "");
    assert.match(site.kubectl(["get", "crds"]), /hostedclusters\.hypershift/);
  });
});
