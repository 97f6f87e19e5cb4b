import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { isSameRelease } from "../../../components/input/release";
import { problemsOf } from "../../../components/input/schema";
import { guestCatalogs } from "../../../components/mirror/guest-catalogs";
import { lackingLogins } from "../../../components/mirror/logins";
import { mirroredRelease, mirrorOf } from "../../../components/mirror/mirror";
import { registriesConf } from "../../../components/mirror/registries-conf";
import { mirrorSchema } from "../../../components/mirror/settings";
import { withCa } from "../../../components/mirror/trust";
import { poolWithMirror } from "../../../components/node-pool/with-mirror";
import { selfSigned } from "../../support/certificate";
import { folderWith } from "../../support/files";
import {
  catalog,
  icsp,
  IDMS,
  idms,
  itms,
  OPERATOR_ENTRY,
  PAYLOAD,
  REGISTRY,
  RELEASE_ENTRIES,
  RELEASES,
  UBI_ENTRY,
} from "../../support/mirror";

const read = (more = {}) => mirrorOf(mirrorSchema.parse({ imageDigestMirrorSet: IDMS, ...more }));
const problems = (settings) =>
  problemsOf(mirrorSchema.safeParse(settings).error)
    .map(({ key, message }) => `${key}: ${message}`)
    .join("\n");
const withCatalogs = (...texts) => read({ catalogSource: texts.join("---\n") });

describe("oc-mirror's files", () => {
  it("give the same mirrors in any order, from either version, and with Windows line ends", () => {
    const { byDigest } = read();
    assert.deepEqual(
      byDigest.map(({ source }) => source),
      [RELEASES, PAYLOAD, OPERATOR_ENTRY.source],
    );
    const shuffled = [[...RELEASE_ENTRIES].reverse(), [OPERATOR_ENTRY], [OPERATOR_ENTRY]];
    for (const text of [idms(...shuffled), icsp(...shuffled), IDMS.replaceAll("\n", "\r\n")])
      assert.deepEqual(read({ imageDigestMirrorSet: text }).byDigest, byDigest);
  });

  it("keep tag mirrors apart, in their own file or in the same one", () => {
    for (const more of [{ imageTagMirrorSet: itms([UBI_ENTRY]) }, { imageDigestMirrorSet: IDMS + itms([UBI_ENTRY]) }])
      assert.deepEqual([read(more).byTag, read(more).byDigest], [[UBI_ENTRY], read().byDigest]);
  });

  it("give the same catalog whenever it was written", () => {
    const later = catalog(undefined, undefined, "Tuesday, 06-Jan-26 09:00:00 UTC");
    assert.deepEqual(withCatalogs(later).catalogs, withCatalogs(catalog()).catalogs);
    assert.deepEqual(Object.keys(withCatalogs(later).catalogs[0].manifest), ["apiVersion", "kind", "metadata", "spec"]);
  });

  it("may be one file for each catalog, and parse again", () => {
    const folder = folderWith({ a: catalog(), b: catalog("certified-operator-index"), idms: IDMS });
    const [a, b, file] = ["a", "b", "idms"].map((name) => join(folder, name));
    const settings = mirrorSchema.parse({ imageDigestMirrorSetFile: file, catalogSourceFile: [a, b] });
    assert.equal(mirrorOf(mirrorSchema.parse(settings)).catalogs.length, 2);
    assert.equal(read({ catalogSourceFile: a }).catalogs.length, 1);
    assert.match(
      problems({ imageDigestMirrorSet: IDMS, catalogSourceFile: [a, file] }),
      /^catalogSourceFile\.1: holds the kind/,
    );
  });

  const wrong = [
    [{ imageDigestMirrorSet: null }, /^imageDigestMirrorSetFile: is required/],
    [{ imageDigestMirrorSet: "# nothing" }, /is empty\. Give oc-mirror's idms/],
    [{ imageDigestMirrorSet: "kind: ImageSetConfiguration" }, /holds the kind .?ImageSetConfiguration/],
    [{ imageDigestMirrorSet: itms([UBI_ENTRY]) }, /lists no mirror for digests/],
    [{ imageDigestMirrorSet: idms([{ source: "quay.io", mirrors: ["https://m.example"] }]) }, /is not a repository/],
    [{ imageTagMirrorSet: IDMS }, /^imageTagMirrorSet: lists no mirror for tags/],
    [{ catalogSource: `${catalog()}---\n${catalog()}` }, /two CatalogSources named/],
    [{ catalogSource: catalog().replace(/name: cs.*/, "name: redhat-operators") }, /would overwrite or delete/],
    [{ catalogSource: catalog().replace("image:", "address:") }, /no valid `spec.image`/],
  ];
  for (const [settings, pattern] of wrong)
    it(`are refused with ${pattern.source}`, () =>
      assert.match(problems({ imageDigestMirrorSet: IDMS, ...settings }), pattern));
});

describe("a mirror", () => {
  const onMirror = `${REGISTRY}/openshift/release-images`;

  it("gives a release's tag its address, and leaves digests and other repositories alone", () => {
    assert.equal(mirroredRelease(read(), "4.20.4"), `${onMirror}:4.20.4-multi`);
    assert.equal(mirroredRelease(read(), `${RELEASES}:4.20.4-x86_64`), `${onMirror}:4.20.4-x86_64`);
    for (const image of [`${RELEASES}@sha256:${"a".repeat(64)}`, `${RELEASES}-nightly:4.20.4`, `${onMirror}:4.20.4`])
      assert.equal(mirroredRelease(read(), image), image);
  });

  it("goes by the longest source", () => {
    const wide = { source: "quay.io", mirrors: ["m.example/quay"] };
    const at = (...groups) => mirroredRelease(read({ imageDigestMirrorSet: idms(...groups) }), "4.20.4");
    assert.equal(at([wide]), "m.example/quay/openshift-release-dev/ocp-release:4.20.4-multi");
    assert.equal(at([wide], RELEASE_ENTRIES), `${onMirror}:4.20.4-multi`);
  });

  it("holds the same release only under the same versioned tag", () => {
    const pairs = [
      ["4.20.4-multi", "4.20.4-multi"],
      ["4.20.4-multi", "4.20.5-multi"],
      ["4.20.4-multi", "4.20.4-x86_64"],
      ["latest", "latest"],
    ];
    assert.deepEqual(
      pairs.map(([a, b]) => isSameRelease(`${RELEASES}:${a}`, `${onMirror}:${b}`)),
      [true, false, false, false],
    );
  });

  it("adds its CA to a bundle only once", () => {
    const [own, ca] = [selfSigned().cert, selfSigned().cert];
    assert.deepEqual(
      [withCa(own, ca), withCa(`# ours\n${ca}`, ca), withCa(undefined, undefined)],
      [own + ca, `# ours\n${ca}`, undefined],
    );
  });

  it("needs a login for its host and port, or for each path", () => {
    const lacking = (...names) =>
      lackingLogins(read(), JSON.stringify({ auths: Object.fromEntries(names.map((name) => [name, {}])) }));
    for (const names of [[REGISTRY], [`https://${REGISTRY}/v1/`], [`${REGISTRY}/openshift`, `${REGISTRY}/lvms4`]])
      assert.deepEqual(lacking(...names), []);
    for (const name of ["mirror.example", `${REGISTRY}/openshift`]) assert.deepEqual(lacking(name), [REGISTRY]);
  });

  it("keeps a wider digest mirror in the table of a narrower tag mirror", () => {
    const byDigest = [{ source: "registry.redhat.io", mirrors: ["m.example/all"] }];
    assert.equal(
      registriesConf({ byDigest, byTag: [UBI_ENTRY] }, [UBI_ENTRY.source]),
      '[[registry]]\nlocation = "registry.redhat.io/ubi9"\n\n' +
        '[[registry.mirror]]\nlocation = "m.example/all/ubi9"\npull-from-mirror = "digest-only"\n\n' +
        `[[registry.mirror]]\nlocation = "${REGISTRY}/ubi9"\npull-from-mirror = "tag-only"\n`,
    );
  });

  it("gives pools a machine config only for tags besides the releases'", () => {
    const own = [{ source: UBI_ENTRY.source, mirrors: ["own.example/ubi9"] }];
    const configOf = (entries) => poolWithMirror({}, read({ imageTagMirrorSet: itms(entries) }), own).config;
    assert.deepEqual(configOf([RELEASE_ENTRIES[1]]), {});
    const [{ contents }] = parse(configOf([UBI_ENTRY])["tag-mirrors"].manifest).spec.config.storage.files;
    assert.match(atob(contents.source.split(",")[1]), /own\.example\/ubi9"\n.*digest-only[^]*8443\/ubi9"\n.*tag-only/);
  });
});

describe("a hosted cluster's catalogs", () => {
  const namesIn = ({ manifests }) => manifests.map(({ metadata }) => metadata.name);
  const four = ["redhat-operator", "certified-operator", "community-operator", "redhat-marketplace"].map((name) =>
    catalog(`${name}-index`),
  );

  it("stay as they are with no mirrored catalog", () => {
    for (const mirror of [undefined, read()]) {
      const { sourceFor, ...rest } = guestCatalogs(mirror, { release: "4.20.4" });
      assert.deepEqual(rest, { annotations: {}, olmDisableDefaultSources: undefined, manifests: [] });
      assert.equal(sourceFor("redhat-operators"), "redhat-operators");
    }
  });

  it("are the mirror's copies for its release, in place of the default ones", () => {
    const mirror = withCatalogs(...["v4.19", "v4.20", "v4.22"].map((tag) => catalog(undefined, tag)));
    for (const [release, tag] of [
      ["4.18.1", "19"],
      ["4.20.4", "20"],
      ["4.21.0", "20"],
      ["4.22.0", "22"],
    ]) {
      const plan = guestCatalogs(mirror, { release });
      const name = `cs-redhat-operator-index-v4-${tag}`;
      assert.deepEqual(
        [namesIn(plan), plan.sourceFor("redhat-operators"), plan.olmDisableDefaultSources],
        [[name], name, true],
      );
      assert.equal(plan.sourceFor("certified-operators"), "certified-operators");
    }
    assert.equal(
      guestCatalogs(mirror, { release: "4.20.4", olmDisableDefaultSources: false }).olmDisableDefaultSources,
      false,
    );
  });

  it("take a renamed catalog for Red Hat's, but never another default one", () => {
    const sourceWith = (index) =>
      guestCatalogs(withCatalogs(catalog(index)), { release: "4.20.4" }).sourceFor("redhat-operators");
    assert.deepEqual(
      [sourceWith("ours"), sourceWith("certified-operator-index")],
      ["cs-ours-v4-20", "redhat-operators"],
    );
  });

  it("come from an earlier release's default ones only where the control plane searches for those", () => {
    const planOf = (release, olmCatalogPlacement) =>
      guestCatalogs(withCatalogs(...four), { release, olmCatalogPlacement });
    for (const plan of [planOf("4.21.0", "management"), planOf("4.20.4", "guest")])
      assert.deepEqual([Object.keys(plan.annotations).length, plan.manifests], [1, []]);
    const { annotations, olmDisableDefaultSources, sourceFor } = planOf("4.21.0", "guest");
    assert.deepEqual(
      [annotations, olmDisableDefaultSources, sourceFor("redhat-operators")],
      [{}, true, "cs-redhat-operator-index-v4-20"],
    );
  });

  it("come from the control plane when all four are mirrored for its release", () => {
    const mirror = withCatalogs(...four, catalog("ours"));
    const plan = guestCatalogs(mirror, { release: "4.20.4" });
    assert.deepEqual(Object.values(plan.annotations), [`registry.redhat.io/redhat=${REGISTRY}/redhat`]);
    assert.deepEqual(
      [namesIn(plan), plan.sourceFor("redhat-operators"), plan.olmDisableDefaultSources],
      [["cs-ours-v4-20"], "redhat-operators", undefined],
    );
    for (const cluster of [{ release: "4.19.1" }, { release: "4.20.4", olmDisableDefaultSources: true }])
      assert.equal(guestCatalogs(mirror, cluster).manifests.length, 5);
  });
});
