import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { CLUSTER_KEYS } from "../../components/hosted-cluster/spec-keys";
import { POOL_KEYS } from "../../components/node-pool/spec-keys";
import { PLATFORM_NAMES, platformNamed } from "../../platforms";
import { reference } from "../support/reference";

/** The fields that a rule compares with their old value. A rule on a map names those that it means as `oldSelf.x`. */
function guardedFields(schema, path = []) {
  const own = (schema["x-kubernetes-validations"] ?? []).flatMap(({ rule }) => {
    const named = schema.properties
      ? [...rule.matchAll(/oldSelf((?:\.\w+)+)/g)].map(([, below]) => path.join(".") + below)
      : [];
    return named.length > 0
      ? named.map((field) => field.replace(/^\./, ""))
      : rule.includes("oldSelf")
        ? [path.join(".")]
        : [];
  });
  const below = Object.entries(schema.properties ?? {}).flatMap(([name, child]) =>
    guardedFields(child, [...path, name]),
  );
  return [...own, ...below, ...(schema.items ? guardedFields(schema.items, path) : [])];
}

function isOnOurPlatforms(field) {
  const [, platform] =
    /^(?:platform|secretEncryption\.kms|autoNode\.provisionerConfig)\.(?!type$)(\w+)/.exec(field) ?? [];
  return !platform || PLATFORM_NAMES.includes(platform);
}

describe("the immutability rules in upstream's CRDs", () => {
  const kinds = { hostedclusters: ["cluster", CLUSTER_KEYS.rules], nodepools: ["pool", POOL_KEYS.rules] };
  for (const [plural, [level, common]] of Object.entries(kinds)) {
    it(`are all refused by the preview, for ${plural}`, () => {
      const fields = ["default", "tech-preview"].flatMap((set) => {
        const crd = parse(
          readFileSync(reference("hypershift/crds", set, `${plural}.hypershift.openshift.io.yaml`), "utf8"),
        );
        return guardedFields(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec).filter(isOnOurPlatforms);
      });
      const rules = [...common, ...PLATFORM_NAMES.flatMap((name) => platformNamed(name).schema()[level].keys.rules)];
      const refused = rules.filter(({ effect }) => effect === "refused");
      // A rule that allows some changes speaks only for its own field, or one directly in it.
      const covers = ({ path, allows }, field) =>
        field === path || (field.startsWith(`${path}.`) && (!allows || !field.slice(path.length + 1).includes(".")));
      assert.ok(fields.includes("platform.type") && fields.length > 6);
      assert.deepEqual(
        [...new Set(fields)].filter((field) => !refused.some((rule) => covers(rule, field))),
        [],
      );
    });
  }
});
