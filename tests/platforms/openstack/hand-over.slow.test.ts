import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { deepMerge } from "../../../components/input/json";
import { folderWith } from "../../support/files";
import { markedBy } from "../../support/marked";
import { held, useOpenStackRuns } from "../../support/openstack-run";

const ADDRESS = "203.0.113.10";
const SHA256 = createHash("sha256").update("image").digest("hex");
const uploadOf = (owner) => `rhcos-${owner}-${SHA256.slice(0, 12)}`;
const RELEASED = { released: "true" };

function liveCluster(owner, annotations, name = "web") {
  const spec = { dns: { baseDomain: "example.com" }, platform: { openstack: { ingressFloatingIP: ADDRESS } } };
  return deepMerge(markedBy(name, owner, "stack-1", annotations), { kind: "HostedCluster", spec });
}

function livePool(clusterName, imageName) {
  const metadata = { namespace: "clusters", name: `${clusterName}-p` };
  return { kind: "NodePool", metadata, spec: { clusterName, platform: { openstack: { imageName } } } };
}

function madeBy(owner) {
  const mark = (name) => `pulumi-hypershift ${owner} ${name}`;
  const project_id = "5a4db0c5a4db0c5a4db0c5a4db0c5a4d";
  held.addresses.push({ id: "ip", project_id, floating_ip_address: ADDRESS, description: mark("web-ingress") });
  held.records.push({ id: "record", name: "*.apps.web.example.com.", type: "A", description: mark("web-dns-apps") });
  held.images.push({ id: "image", name: uploadOf(owner), status: "active", tags: [mark("image")] });
}

const claim = (more) =>
  `const claim = new hs.ClusterClaim({ name: "web", management, ...${JSON.stringify(more ?? {})} });`;
const ingress = (more = "", name = '"web-ingress"', opts = "{}") =>
  `new hs.IngressFloatingIp(${name}, { cloud, claim, ${more} }, ${opts});`;
const records = (name = '"web-dns"', opts = "{}") => `new hs.DnsRecords(${name}, {
  scope: management, claim, provider: hs.designateDns({ cloud, zone: "example.com" }),
  records: { apps: { name: "*.apps.web.example.com", type: "A", values: ["${ADDRESS}"] } },
}, ${opts});`;
const image = (file = "absent") =>
  `const image = new hs.RhcosImage("rhcos", { cloud, file: "${file}", sha256: "${SHA256}" });`;
/** Does with a pool's platform what a NodePool does, and declares the image's name as a resource's. */
const POOL = `const platform = hs.openstackPool({ cloud, image, flavor: "m1.large" });
  const ref = { apiVersion: "hypershift.openshift.io/v1beta1", kind: "NodePool", namespace: "clusters", name: "web-p" };
  platform.check("pool", Promise.resolve(undefined), { ref, claim });
  new pulumi.CustomResource("test:index:Pool", "pool", platform.spec.openstack, { dependsOn: platform.uses });`;

describe("what a cluster uses in OpenStack", function () {
  this.timeout(120_000);
  const run = useOpenStackRuns();
  const everything = ingress() + records() + image() + POOL;

  it("stays when the cluster is retained, and only then", async () => {
    const kept = ({ options }) => [
      options["web-ingress"].deletedWith,
      options["web-dns-apps"].deletedWith,
      options.rhcos.retainOnDelete,
    ];
    const step = "management-clusters-web-claim";
    assert.deepEqual(kept(await run(claim({ onRemove: "retain" }) + everything)), [step, step, true]);
    assert.deepEqual(kept(await run(claim() + everything)), [undefined, undefined, undefined]);
  });

  it("is found by its maker's mark after an adoption, and the pool stays on its image", async () => {
    madeBy("old.prod");
    const objects = [liveCluster("old.prod", RELEASED), livePool("web", uploadOf("old.prod"))];
    const adopting = claim({ adopt: { from: "old.prod" } }) + everything;
    const { errors, declared } = await run(adopting, { objects });
    assert.equal(errors, "");
    assert.equal(declared["web-ingress"].imports, "ip");
    assert.match(declared["web-dns-apps"].imports, /\/record$/);
    assert.deepEqual([declared.pool.inputs.imageName, declared.rhcos.imports], [uploadOf("old.prod"), undefined]);

    held.images.pop();
    assert.equal((await run(adopting, { objects })).declared.pool.inputs.imageName, uploadOf("project.stack"));
  });

  it("keeps an address that was made for the cluster and is now supplied", async () => {
    madeBy("project.stack");
    const { errors, options } = await run(claim() + ingress(`address: "${ADDRESS}"`));
    assert.deepEqual([errors, options["web-ingress"].retainOnDelete], ["", true]);
  });

  it("keeps an image that a pool of another stack runs on", async () => {
    madeBy("project.stack");
    const shop = deepMerge(liveCluster("new.prod", {}, "shop"), markedBy("shop", "new.prod", "stack-2"));
    const objects = [shop, livePool("shop", uploadOf("project.stack"))];
    assert.equal((await run(claim() + image() + POOL, { objects })).options.rhcos.retainOnDelete, true);
  });

  it("never goes to a new cluster of the same name", async () => {
    madeBy("project.stack");
    const namesake = claim({ namespace: "stage" });
    const objects = [liveCluster("project.stack", RELEASED)];
    const { errors, declared } = await run(namesake + ingress(), { objects });
    assert.deepEqual([errors, declared["web-ingress"].imports], ["", undefined]);

    const leaving = [liveCluster("project.stack", { "on-remove": "retain" })];
    const refused = await run(namesake + ingress() + records(), { objects: leaving });
    assert.match(refused.errors, /would be the address of clusters\/web, which is retained/);
    assert.match(refused.errors, /the DNS name \*\.apps\.web\.example\.com is that of the HostedCluster clusters\/web/);
  });

  it("keeps its marks when its components are renamed", async () => {
    madeBy("project.stack");
    const alias = (name) => `{ aliases: [{ name: "${name}" }] }`;
    const { errors, declared } = await run(
      claim() + ingress("", '"front"', alias("web-ingress")) + records('"names"', alias("web-dns")),
    );
    assert.equal(errors, "");
    assert.deepEqual(
      [declared.front.imports, declared.front.inputs.description, declared["names-apps"].inputs.description],
      ["ip", held.addresses[0].description, held.records[0].description],
    );
  });

  it("keeps the remembered project when the cloud is renamed", async () => {
    const urn = (type, name) => `urn:pulumi:stack::project::${type}::${name}`;
    const { declared } = await run(`const show = ({ name, opts: { aliases } }) => {
        if (name === "new-project") new pulumi.CustomResource("test:index:Shown", "shown", { aliases });
      };
      const parent = new pulumi.ComponentResource("test:index:Parent", "parent", {}, { transformations: [show] });
      const aliases = [{ name: "old" }, "${urn("hypershift:index:OpenStackCloud", "older")}"];
      new hs.OpenStackCloud("new", { ...signIn, scope: management }, { parent, aliases })`);
    assert.deepEqual(declared.shown.inputs.aliases, [
      { name: "old-project" },
      urn("command:local:Command", "older-project"),
    ]);
  });

  it("fails the run when it was deleted by hand, and says how to go on", async () => {
    const objects = [liveCluster("project.stack")];
    for (const given of ["", `address: "${ADDRESS}"`]) {
      const { errors } = await run(claim() + ingress(given), { objects });
      assert.match(
        errors,
        /found 1 problem.*address 203\.0\.113\.10 is gone .* --floating-ip-address 203\.0\.113\.10/s,
      );
    }
    const { errors } = await run(claim() + everything, { inState: ["web-ingress", "web-dns-apps", "rhcos"] });
    assert.match(errors, /the address that this stack made was deleted outside Pulumi/);
    assert.match(errors, /the A record \S+ was deleted outside Pulumi\. Run `pulumi up --refresh`/);
    assert.match(errors, /the image \S+ was deleted outside Pulumi.* Run `pulumi up --refresh`/);
  });

  it("is covered by a guard when it is declared late", async () => {
    const { options } = await run(`${claim()} await management.checked(); ${records()}`);
    assert.ok(options["openstack-guard"]);
    assert.ok(options["openstack-guard-2"].dependsOn.includes("web-dns-apps"));
  });

  it("loses an unfinished upload only once the checks have passed", async () => {
    madeBy("project.stack");
    held.images[0].status = "queued";
    const upload = image(join(folderWith({ image: "image" }), "image"));
    const failing = 'management.check("other", "it", async (report) => report.error("other", "is wrong."));';
    assert.match((await run(upload + failing, { preview: false })).errors, /Nothing was changed/);
    assert.equal(held.images.length, 1);
    assert.equal((await run(upload, { preview: false })).errors, "");
    assert.equal(held.images.length, 0);
  });
});
