import assert from "node:assert/strict";
import { specConcerns } from "../../../components/crds/concerns";
import { SpecSchema } from "../../../components/crds/schema";
import { UNKNOWN } from "../../../components/run/unknown";
import { OPENSTACK_NEWER_FIELDS } from "../../../platforms/openstack/spec";

const map = (properties, more = {}) => ({ type: "object", properties, ...more });
const text = { type: "string" };

const spec = map(
  {
    channel: { ...text, maxLength: 12, pattern: "^[a-z]+-[\\d.]+$" },
    release: map({ image: text }, { required: ["image"] }),
    policy: { ...text, enum: ["One", "Three"], default: "Three" },
    goOnly: { ...text, pattern: "^(?P<name>[[:alpha:]]+)$", format: "duration" },
    surge: { anyOf: [{ type: "integer" }, text], "x-kubernetes-int-or-string": true },
    nodeSelector: { type: "object", additionalProperties: text },
    tolerations: { type: "array", items: map({ key: text, effect: text }) },
    anything: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
    image: map({ generation: { ...text, default: "Gen2" } }, { minProperties: 1 }),
    networking: map({ networkType: text }),
    platform: map({ type: text }),
  },
  { required: ["release", "policy"] },
);
const crdWith = (openAPIV3Schema) => ({ spec: { versions: [{ name: "v1", schema: { openAPIV3Schema } }] } });
const schema = SpecSchema.of(crdWith(map({ spec })), "example.com/v1");

const rules = [
  { key: "networking.allocateNodeCIDRs", path: "networking.allocateNodeCIDRs", effect: "refused" },
  { key: "networking.mtu", path: "operatorConfiguration.ovn.mtu", effect: "refused" },
];

function concernsOf(fields, { overrides, live, managedFields } = {}) {
  const wanted = { release: { image: "a" }, ...fields };
  return specConcerns(
    schema,
    { kind: "HostedCluster", key: "web", spec: wanted, overrides, rules, newerFields: OPENSTACK_NEWER_FIELDS },
    live && { metadata: { managedFields }, spec: live },
  );
}
const linesOf = (...args) => concernsOf(...args).map(({ key, message }) => `${key}: ${message}`);
const overridden = (overrides) => linesOf(overrides, { overrides });

describe("a spec against its CRD", () => {
  it("passes with what the server takes: defaults, free maps, either type, and what only Go can judge", () => {
    const fields = { goOnly: "10m", surge: "10%", nodeSelector: { "a/b": "c" }, anything: { a: { b: 1 } } };
    assert.deepEqual(linesOf({ ...fields, image: {}, channel: undefined, platform: { type: null } }), []);
  });

  it("names a misspelt override and the nearest field, also inside a list", () => {
    assert.deepEqual(overridden({ chanel: "x", tolerations: [{ key: "a" }, { efect: "b" }] }).sort(), [
      "web.overrides.chanel: the operator's HostedCluster has no field spec.chanel. Did you mean channel?",
      "web.overrides.tolerations.1.efect: the operator's HostedCluster has no field spec.tolerations.1.efect. Did you mean effect?",
    ]);
    assert.match(overridden({ platform: { region: "x" } })[0], /The fields there are type\./);
  });

  it("names our own key, and says that the operator is too old where a newer one has the field", () => {
    const lines = linesOf({ networking: { allocateNodeCIDRs: "Enabled" }, operatorConfiguration: { ovn: { mtu: 1 } } });
    assert.deepEqual(lines.map((line) => line.split(":")[0]).sort(), [
      "web.networking.allocateNodeCIDRs",
      "web.networking.mtu",
    ]);
    for (const line of lines) assert.match(line, /The operator is too old for it, and v0\.1\.81 has it/);
    assert.match(linesOf({ platform: { openstack: {} } })[0], /^web: .*as a tech preview/);
  });

  it("reports each wrong value once, and never prints it", () => {
    const lines = overridden({ channel: "user:password", policy: "Two", surge: [], nodeSelector: { "a/b": 1 } });
    assert.deepEqual([...new Set(lines.map((line) => line.split(":")[0]))].sort(), [
      "web.overrides.channel",
      "web.overrides.nodeSelector.a/b",
      "web.overrides.policy",
      "web.overrides.surge",
    ]);
    assert.doesNotMatch(lines.join(), /has no field|password/);
    assert.match(lines.join(), /\["One","Three"\]/);
  });

  it("blames the override that removed a required field", () => {
    assert.deepEqual(linesOf({ release: {} }, { overrides: { release: { image: null } } }), [
      "web.overrides.release.image: the operator's HostedCluster does not accept this spec.release.image. It is required. Correct it.",
    ]);
  });

  it("passes values that are not known yet, but not their unknown fields", () => {
    assert.deepEqual(linesOf({ channel: UNKNOWN, tolerations: UNKNOWN, release: { image: undefined } }), []);
    assert.equal(linesOf({ identity: UNKNOWN }).length, 1);
  });

  it("only warns of what the live object has already", () => {
    const live = { channel: "Old", topology: "Public", identity: "abc" };
    const refusals = (fields) => concernsOf(fields, { live }).map(({ refusedIfNew }) => refusedIfNew);
    assert.deepEqual(refusals({ ...live, identity: UNKNOWN }), [false, false, false]);
    assert.deepEqual(refusals({ channel: "New", topology: "Private", other: 1 }), [true, true, true]);
  });

  it("passes a required field that another manager holds, since an apply leaves it there", () => {
    const heldBy = (manager) => {
      const managedFields = [{ manager, fieldsV1: { "f:spec": { "f:release": { "f:image": {} } } } }];
      return concernsOf({ release: {} }, { live: { release: { image: "a" } }, managedFields });
    };
    assert.deepEqual(heldBy("kubectl-edit"), []);
    assert.equal(heldBy("pulumi-kubernetes-1")[0].refusedIfNew, true);
  });

  it("refuses a map without its required field, unless the live object has that map so", () => {
    const isRefused = (live) => concernsOf({ release: {} }, { live })[0].refusedIfNew;
    assert.deepEqual([isRefused({}), isRefused({ release: {} })], [true, false]);
  });

  it("has no schema where the CRD describes no spec, or not this version", () => {
    assert.equal(SpecSchema.of(crdWith({ type: "object" }), "example.com/v1"), undefined);
    assert.equal(SpecSchema.of(crdWith(map({ spec })), "example.com/v2"), undefined);
  });
});
