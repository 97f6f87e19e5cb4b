import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { mirrorOf } from "../../components/mirror/mirror";
import { execute } from "../../components/run/execute";
import { mirror as labMirror } from "../../platforms/libvirt/lab/cluster-steps";
import { mirrorObjects } from "../../platforms/libvirt/lab/mirror";
import { nodeCommand } from "../../sandbox/layout";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { selfSigned } from "../support/certificate";
import { folderWith } from "../support/files";
import { exampleFile, graphOf } from "../support/graph";
import { scratchHost } from "../support/kvm-host";
import {
  catalog,
  IDMS,
  itms,
  MIRROR_LOGIN,
  OPERATOR_ENTRY,
  REGISTRY,
  RELEASE_ENTRIES,
  RELEASES,
  UBI_ENTRY,
} from "../support/mirror";
import { inCluster, PULL_SECRET, stackFile } from "../support/stacks";

const CA = selfSigned().cert;
const MIRROR = { imageDigestMirrorSet: IDMS, caCert: CA, catalogSource: catalog() };
const CATALOG = "cs-redhat-operator-index-v4-20";
const ON_MIRROR = `${REGISTRY}/openshift/release-images`;

describe("a stack with a mirror", function () {
  this.timeout(120_000);

  it("reaches the lab, the engine, the assisted service, the discovery images and the clusters", async () => {
    const [example, folder] = [exampleFile("libvirt-hosted"), folderWith({ "ca.crt": CA })];
    cpSync(dirname(example), folder, { recursive: true });
    const stack = parse(readFileSync(example, "utf8"));
    stack.config["hypershift:mirror"] = { ...MIRROR, caCert: undefined, caCertFile: "ca.crt" };
    writeFileSync(join(folder, basename(example)), stringify(stack));
    const graph = await graphOf(join(folder, basename(example)), "--inputs");
    const ofKind = (kind) => graph.find(({ inputs }) => inputs.kind === kind);
    const named = (name) => graph.find(({ id }) => id.endsWith(`::${name}`));

    const { spec } = ofKind("HostedCluster").inputs;
    assert.match(spec.release.image, new RegExp(`^${ON_MIRROR}:4.*-multi$`));
    assert.equal(ofKind("NodePool").inputs.spec.release.image, spec.release.image);
    assert.equal(spec.imageContentSources.length, 3);
    assert.equal(named(spec.additionalTrustBundle.name).inputs.data["ca-bundle.crt"], CA);
    assert.equal(spec.configuration.operatorhub.disableAllDefaultSources, true);
    assert.equal(ofKind("InfraEnv").inputs.spec.additionalTrustBundle, CA);

    assert.equal(ofKind("Subscription").inputs.spec.source, CATALOG);
    assert.ok(ofKind("Subscription").dependsOn.includes(ofKind("CatalogSource").id));
    const [service, config] = [ofKind("AgentServiceConfig"), named("agent-service-mirror")];
    assert.equal(service.inputs.spec.mirrorRegistryRef.name, config.inputs.metadata.name);
    assert.ok(service.dependsOn.includes(config.id));
    assert.deepEqual(
      [config.inputs.metadata.namespace, config.inputs.data["ca-bundle.crt"]],
      ["multicluster-engine", CA],
    );
    assert.ok(config.inputs.data["registries.conf"].includes(`location = "${ON_MIRROR}"`));

    assert.match(
      JSON.stringify(named("lab-image").inputs),
      /imageDigestSources.*release-images.*additionalTrustBundlePolicy/,
    );
    assert.ok(named("lab-storage").dependsOn.includes(named("lab-mirror").id));
  });

  it("applies it to an installed lab, and keeps the admin's own registry CAs", async () => {
    const objects = mirrorObjects(mirrorOf({ ...MIRROR, imageTagMirrorSet: itms([UBI_ENTRY]) }), "4.20.4");
    assert.deepEqual(
      objects.settings.map(({ kind }) => kind),
      ["ImageDigestMirrorSet", "ImageTagMirrorSet", "ConfigMap"],
    );
    assert.deepEqual(objects.settings[2].data, { "mirror.example..8443": CA });
    const patchesWith = async (spec) => {
      const answer = JSON.stringify({ spec });
      const host = scratchHost({
        "bin/oc": `case "$*" in *apply*) cat >/dev/null ;; *"-o json") echo '${answer}' ;; esac`,
      });
      await labMirror.apply({ host: host.access, objects });
      return [/ apply /, /patch images/, /patch operatorhubs/].map((call) => host.calls(call).length);
    };
    assert.deepEqual(await patchesWith({}), [2, 1, 1]);
    assert.deepEqual(await patchesWith({ additionalTrustedCA: { name: "theirs" } }), [2, 0, 1]);
  });

  it("warns, with no cluster at hand, of what keeps the mirror from a cluster", () => {
    const warned = (web, mirror = MIRROR) => {
      const { platform, config } = readStackFile(stackFile({ mirror, ...inCluster(web) }));
      return stackConcerns(platform, config)
        .filter(({ message }) => /mirror/.test(message))
        .map(({ key }) => key.replace("clusters.web.", ""));
    };
    const pullSecret = MIRROR_LOGIN;
    assert.deepEqual(warned({ pullSecret }), []);
    assert.deepEqual(warned({}), ["pullSecret"]);
    assert.deepEqual(warned({ pullSecret, release: "other.example/ocp:4.20.4" }), ["release"]);
    assert.deepEqual(warned({ pullSecret, overrides: { imageContentSources: [] } }), ["overrides.imageContentSources"]);
    assert.deepEqual(warned({ pullSecret }, { imageDigestMirrorSet: IDMS }), ["olmDisableDefaultSources"]);
  });
});

const MANAGEMENT = [
  { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
  {
    kind: "StorageClass",
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  },
];

const PREPARED = [
  {
    kind: "ImageDigestMirrorSet",
    metadata: { name: "all" },
    spec: { imageDigestMirrors: [OPERATOR_ENTRY, ...RELEASE_ENTRIES] },
  },
  { kind: "Image", metadata: { name: "cluster" }, spec: { additionalTrustedCA: { name: "cas" } } },
  { kind: "ConfigMap", metadata: { name: "cas", namespace: "openshift-config" }, data: { any: CA } },
];

/** Previews `body`, which has `management` and `cluster(args)`, against a management cluster with `objects`. */
async function preview(body, objects, mirror = MIRROR) {
  const settings = {
    baseDomain: "example.com",
    release: "4.20.4",
    pullSecret: MIRROR_LOGIN,
    controllerAvailabilityPolicy: "SingleReplica",
  };
  const program = `(hs, pulumi) => {
    const management = new hs.ManagementCluster("management", ${JSON.stringify({ mirror: mirror ?? undefined })});
    const cluster = (args) => {
      const agentNamespace = new hs.AgentNamespace("agents", { management, namespace: "agents", shared: true });
      const web = new hs.HostedCluster("web", { ...${JSON.stringify(settings)}, management, ...args,
        platform: hs.agentCluster({ agentNamespace, apiServerAddress: "192.0.2.1" }) });
      new hs.NodePool("web-a", { cluster: web, replicas: 2, platform: hs.agentPool({ agentNamespace }) });
    };
    ${body};
  }`;
  const stdin = JSON.stringify({ program, objects: [...MANAGEMENT, ...objects] });
  const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
    stdin,
    timeoutSeconds: 100,
  });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  return { ...result, stdout, errors: [...new Set(result.errors)].join("\n"), warnings: result.warnings.join("\n") };
}

describe("the preview of a program with a mirror", function () {
  this.timeout(240_000);

  it("merges it with a cluster's own keys, and prints what the management cluster lacks", async () => {
    const own = selfSigned().cert;
    const data = { ".dockerconfigjson": btoa(PULL_SECRET) };
    const { errors, warnings, resources } = await preview(
      `cluster({ pullSecret: pulumi.secret(${JSON.stringify(PULL_SECRET)}), additionalTrustBundle: pulumi.output(${JSON.stringify(own)}),
        imageContentSources: [{ source: "${OPERATOR_ENTRY.source}", mirrors: ["own.example/lvms"] }] })`,
      [{ kind: "Secret", metadata: { name: "pull-secret", namespace: "openshift-config" }, data }],
    );
    assert.equal(errors, "");
    assert.deepEqual(resources.web.spec.imageContentSources[0].mirrors, [
      "own.example/lvms",
      ...OPERATOR_ENTRY.mirrors,
    ]);
    assert.equal(resources["web-user-ca-bundle"].data["ca-bundle.crt"], own + CA);
    assert.match(warnings, /mirror\.imageDigestMirrorSet: .*`oc apply -f/);
    assert.match(
      warnings,
      /mirror\.caCert: .*oc create configmap .*--from-file=mirror\.example\.\.8443=.*oc patch image.*oc delete pods/,
    );
    assert.match(warnings, /own pull secret has no login for mirror\.example:8443/);
    assert.match(warnings, /web\.pullSecret: has no login for the mirror mirror\.example:8443/);
    assert.match(warnings, /web\.olmCatalogPlacement: .*Set it to guest/);
    assert.doesNotMatch(warnings, /dXNlcjpwYXNz/);
  });

  it("forecasts a roll and no upgrade for a running cluster, but refuses a real upgrade in the same run", async () => {
    const { resources } = await preview("cluster({})", PREPARED, null);
    const history = [{ state: "Completed", version: "4.20.4", image: `${RELEASES}:4.20.4-multi` }];
    const running = [
      ...PREPARED,
      ...Object.values(resources).filter(({ kind }) => kind === "Secret"),
      { ...resources.web, status: { version: { history } } },
      { ...resources["web-a"], status: { replicas: 2, version: "4.20.4" } },
    ];
    const { errors, warnings, stdout } = await preview("cluster({})", running);
    assert.equal(errors, "");
    assert.match(warnings, /web\.imageContentSources: this change rolls every pool/);
    assert.match(warnings, /web\.olmDisableDefaultSources: the default catalogs go away/);
    assert.doesNotMatch(warnings, /^mirror|upgrade|olmCatalogPlacement/m);
    assert.match(stdout, /web\.release: moves to .* no upgrade/);
    assert.match(stdout, /web-a: \w+ 2 nodes.*\(web\.(imageContentSources|additionalTrustBundle), web\.\w+\)/);
    assert.match(
      (await preview('cluster({ release: "4.20.5" })', running)).errors,
      /imageContentSources: .* in two runs/,
    );
  });

  it("uses the catalog and the assisted service that others made, and says what they lack", async () => {
    const theirs = { ...parse(catalog()), spec: { image: "old.example/index:v4.20" } };
    const { warnings, resources } = await preview(
      `const operator = new hs.MulticlusterEngine("mce", { management });
       new hs.AgentService("service", { management, operator })`,
      [...PREPARED, theirs, { kind: "AgentServiceConfig", metadata: { name: "agent" }, spec: {} }],
    );
    assert.match(warnings, /mirror\.catalogSource: .*serves old\.example/);
    assert.match(warnings, /AgentServiceConfig is not this stack's, and has no mirror/);
    assert.equal(resources["mce-subscription"].spec.source, CATALOG);
    assert.deepEqual(
      Object.keys(resources).filter((name) => /catalog|mirror/.test(name)),
      [],
    );
  });
});
