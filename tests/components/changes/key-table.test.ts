import assert from "node:assert/strict";
import fc from "fast-check";
import { KeyTable, outsideSpec, rolls, Rows, via } from "../../../components/changes/key-table";
import { planPool } from "../../../components/node-pool/manifest";
import { poolSchema } from "../../../components/node-pool/settings";
import { POOL_KEYS } from "../../../components/node-pool/spec-keys";

describe("a key table", () => {
  const row = new Rows();
  const table = new KeyTable({
    size: row.same("disk.size", "refused", { usual: 8 }),
    zone: {
      name: row.converted("place", rolls({ inStack: true }), {
        write: (name, prefix) => prefix + name,
        read: (place) => place.slice(2),
      }),
    },
    label: row.same("label", "free"),
    gigabytes: via("size"),
    password: outsideSpec("unsafe"),
    overrides: row.overridden("disk.kind", "machines"),
  });

  it("gives the manifest, the change rules and the keys of a live spec from one row", () => {
    const spec = table.write({ size: 16, zone: { name: "a" }, password: "hidden" }, "z-");
    assert.deepEqual(spec, { disk: { size: 16 }, place: "z-a" });
    assert.deepEqual(table.read(spec), { own: { size: 16 }, stack: { zone: { name: "a" } } });
    assert.deepEqual(table.read({ disk: { size: 8 }, place: "z-b", label: "" }).own, {});
    assert.deepEqual(table.rules, [
      { key: "size", otherKeys: ["gigabytes"], path: "disk.size", effect: "refused" },
      { key: "zone.name", path: "place", effect: "rolls", inStack: true },
      { key: "overrides.disk.kind", path: "disk.kind", effect: "machines" },
    ]);
    assert.deepEqual(table.otherChanges, { password: "unsafe" });
  });

  it("reads from a pool's spec the keys that write the same spec again", () => {
    const limits = { architectures: ["amd64", "arm64"], defaultUpgradeType: "Replace" };
    const specOf = (keys) => {
      const cluster = { name: "web", namespace: "clusters", releaseImage: "registry.example/release:4.20.4" };
      return planPool("web-a", cluster, poolSchema(limits).parse(keys), { spec: {}, limits }).manifest.spec;
    };
    const keys = {
      replicas: fc.nat(9),
      arch: fc.constantFrom("amd64", "arm64"),
      autoRepair: fc.boolean(),
      upgradeType: fc.constantFrom("Replace", "InPlace"),
      maxUnavailable: fc.constantFrom(2, "25%"),
      nodeDrainTimeout: fc.constantFrom("none", "5m"),
      pausedUntil: fc.constantFrom(true, false, "2030-01-31T08:00:00Z"),
    };
    fc.assert(
      fc.property(fc.record(keys, { requiredKeys: [] }), (given) => {
        const spec = specOf({ ...given });
        assert.deepEqual(specOf(POOL_KEYS.read(spec).own), spec);
      }),
    );
  });
});
