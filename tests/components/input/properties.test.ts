import assert from "node:assert/strict";
import fc from "fast-check";
import { clusterNameProblem, deriveInfraId } from "../../../components/hypershift/names";
import { cidrsOverlap, normalizeCidr } from "../../../components/input/addresses";
import { dnsLabel } from "../../../components/input/fields";
import { deepMerge } from "../../../components/input/json";
import { isOlder, minorsBetween, parseRelease } from "../../../components/input/release";
import { canonicalSize, durationSeconds, formatDuration, quantityValue } from "../../../components/input/units";

const holds = (...property) => fc.assert(fc.property(...property));

describe("durations", () => {
  it("keep their length in Go's form", () => {
    holds(fc.nat(99), fc.nat(999), fc.nat(999), (hours, minutes, seconds) => {
      const printed = formatDuration(durationSeconds(`${hours}h${minutes}m${seconds}s`));
      assert.equal(durationSeconds(printed), hours * 3600 + minutes * 60 + seconds);
      assert.match(printed, /^([1-9]\d*h[1-5]?\dm|[1-5]?\dm)?[1-5]?\ds$/);
    });
  });

  it("are printed as Go prints them", () => {
    const printed = ["0", "90s", "10m", "1.5h", "60m"].map((text) => formatDuration(durationSeconds(text)));
    assert.deepEqual(printed, ["0s", "1m30s", "10m0s", "1h30m0s", "1h0m0s"]);
  });

  it("are refused with no unit, a sign or a rest", () => {
    for (const text of ["10", "-5m", "10 minutes", "1d", "500ms", ""])
      assert.throws(() => durationSeconds(text), /not a duration/, text);
  });
});

describe("sizes", () => {
  it("keep their value, in the largest unit that divides it", () => {
    holds(fc.integer({ min: 2, max: 8000 }), fc.constantFrom("Mi", "Gi", "Ti", "M", "G"), (amount, unit) => {
      const canonical = canonicalSize(`${amount}${unit}`);
      assert.equal(quantityValue(canonical), quantityValue(`${amount}${unit}`));
      assert.notEqual(parseInt(canonical) % (unit.endsWith("i") ? 1024 : 1000), 0);
      assert.equal(canonicalSize(canonical), canonical);
    });
  });

  it("are printed as Kubernetes prints them", () => {
    assert.deepEqual(["8192Mi", "1.5Gi", "8000M"].map(canonicalSize), ["8Gi", "1536Mi", "8G"]);
    for (const text of ["8", "8GB", "8gi", "0Gi"]) assert.throws(() => canonicalSize(text), /not a size/, text);
  });
});

describe("networks", () => {
  // Close together, so that many pairs overlap.
  const network = fc.tuple(fc.nat(2 ** 20), fc.integer({ min: 8, max: 20 })).map(([offset, bits]) => {
    const size = 2 ** (32 - bits);
    const first = Math.floor((10 * 2 ** 24 + offset) / size) * size;
    return {
      first,
      last: first + size - 1,
      text: `${[24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join(".")}/${bits}`,
    };
  });

  it("overlap exactly when their ranges do", () => {
    holds(network, network, (a, b) => cidrsOverlap(a.text, b.text) === (a.first <= b.last && b.first <= a.last));
  });

  it("are their own normal form, and never overlap the other family", () => {
    holds(network, ({ text }) => normalizeCidr(text) === text && !cidrsOverlap(text, "::/0"));
    assert.equal(normalizeCidr("FD01:0:0::/48"), "fd01::/48");
  });
});

describe("names", () => {
  const label = fc.stringMatching(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, { size: "max" });

  it("give an infra id that is a short label, and differs between stacks", () => {
    holds(label, label, (name, stack) => {
      const id = deriveInfraId("hypershift", stack, "clusters", name);
      assert.ok(dnsLabel.safeParse(id).success && id.length <= 27, id);
      assert.notEqual(id, deriveInfraId("hypershift", `${stack}2`, "clusters", name));
    });
  });

  it("give the infra id that earlier runs gave", () => {
    assert.equal(deriveInfraId("hypershift", "dev", "clusters", "web"), "web-2lsuo");
  });

  it("are refused exactly when the control plane's namespace would be invalid", () => {
    holds(
      label,
      label,
      (namespace, name) => !clusterNameProblem(namespace, name) === dnsLabel.safeParse(`${namespace}-${name}`).success,
    );
  });
});

describe("releases", () => {
  it("take their version from the tag, if it has one", () => {
    const digest = `@sha256:${"0".repeat(64)}`;
    const images = [
      "4.20.4",
      "r.example:5000/ocp:4.21.0-rc.1-x86_64",
      `r.example/ocp:4.20.4-multi${digest}`,
      `r.example/ocp${digest}`,
    ];
    assert.deepEqual(
      images.map((image) => parseRelease(image).version),
      ["4.20.4", "4.21.0-rc.1", "4.20.4", undefined],
    );
    assert.match(parseRelease("4.20.4").image, /:4\.20\.4-multi$/);
  });

  it("count 5.0 as the minor after 4.22, and patches as numbers", () => {
    assert.deepEqual(
      [minorsBetween("4.22.3", "5.0.0"), isOlder("4.20.9", "4.20.10"), isOlder("5.0.0", "4.22.9")],
      [1, true, false],
    );
  });
});

describe("overrides", () => {
  it("merge maps, replace lists and remove what is null", () => {
    assert.deepEqual(deepMerge({ a: { b: 1, c: [1, 2], d: 1 } }, { a: { c: [3], d: null }, e: { f: null } }), {
      a: { b: 1, c: [3] },
      e: {},
    });
  });
});
