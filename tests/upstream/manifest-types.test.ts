import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { parse } from "yaml";
import { PLATFORM_NAMES } from "../../platforms";
import { CHECKOUT } from "../../sandbox/layout";
import { reference } from "../support/reference";
import { releasedCrd } from "../support/released-operators";

const TYPES = {
  HostedCluster: {
    status: ["components/hypershift/hosted-cluster-api.ts HostedClusterStatus"],
    spec: ["components/hypershift/hosted-cluster-api.ts HostedClusterSpec", ...ofPlatforms("ClusterSpec")],
  },
  NodePool: {
    status: ["components/hypershift/node-pool-api.ts NodePoolStatus"],
    spec: ["components/hypershift/node-pool-api.ts NodePoolSpec", ...ofPlatforms("PoolSpec")],
  },
};

/** Each platform's spec.ts exports one type for each kind, whose name ends in `suffix`. */
function ofPlatforms(suffix) {
  const files = PLATFORM_NAMES.map((name) => `platforms/${name}/spec.ts`);
  return files.filter((file) => existsSync(join(CHECKOUT, file))).map((file) => `${file} ${suffix}`);
}

/** `path: kind` for each field of a CRD's schema. */
function fieldsOfSchema(schema, path) {
  const kind = schema["x-kubernetes-int-or-string"]
    ? ["number", "string"]
    : [schema.type?.replace("integer", "number")];
  return [
    ...kind.map((one) => `${path}: ${one}`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, child]) => fieldsOfSchema(child, `${path}.${name}`)),
    ...(schema.items ? fieldsOfSchema(schema.items, `${path}[]`) : []),
  ];
}

function fieldsOfType(checker, given, path) {
  const type = checker.getNonNullableType(given);
  if (type.flags & ts.TypeFlags.BooleanLike) return [`${path}: boolean`];
  if (type.isUnion()) return type.types.flatMap((member) => fieldsOfType(checker, member, path));
  if (type.flags & ts.TypeFlags.StringLike) return [`${path}: string`];
  if (type.flags & ts.TypeFlags.NumberLike) return [`${path}: number`];
  if (checker.isArrayLikeType(type))
    return [`${path}: array`, ...fieldsOfType(checker, type.getNumberIndexType(), `${path}[]`)];
  const members = type.getProperties().map((member) => [checker.getTypeOfSymbol(member), `${path}.${member.name}`]);
  return [`${path}: object`, ...members.flatMap(([member, at]) => fieldsOfType(checker, member, at))];
}

describe("the types of HostedCluster and NodePool", () => {
  let program;

  before(() => {
    const files = Object.values(TYPES).flatMap((parts) => Object.values(parts).flat());
    const roots = files.map((entry) => join(CHECKOUT, entry.split(" ")[0]));
    program = ts.createProgram(roots, { strict: true, noEmit: true, module: ts.ModuleKind.Node16, types: [] });
  });

  function declaredFields(entry, part) {
    const [file, suffix] = entry.split(" ");
    const checker = program.getTypeChecker();
    const exports = checker.getExportsOfModule(
      checker.getSymbolAtLocation(program.getSourceFile(join(CHECKOUT, file))),
    );
    return fieldsOfType(
      checker,
      checker.getDeclaredTypeOfSymbol(exports.find(({ name }) => name.endsWith(suffix))),
      part,
    );
  }

  for (const [kind, parts] of Object.entries(TYPES)) {
    it(`have only fields that upstream's CRD of ${kind} has, each with its type`, () => {
      const file = `${kind.toLowerCase()}s.hypershift.openshift.io.yaml`;
      const crds = [
        ...["default", "tech-preview"].map((set) =>
          parse(readFileSync(reference("hypershift/crds", set, file), "utf8")),
        ),
        ...[false, true].map((techPreview) => releasedCrd("v0.1.81", kind, techPreview)),
      ];
      const known = new Set(crds.flatMap((crd) => fieldsOfSchema(crd.spec.versions[0].schema.openAPIV3Schema, "")));
      const declared = Object.entries(parts).flatMap(([part, entries]) =>
        entries.flatMap((entry) => declaredFields(entry, `.${part}`)),
      );
      assert.ok(declared.length > 60);
      assert.deepEqual(
        [...new Set(declared)].filter((field) => !known.has(field)),
        [],
      );
    });
  }
});
