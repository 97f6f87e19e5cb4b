import assert from "node:assert/strict";
import { osImageOf, osImageSchema, planImages } from "../../../platforms/agent/os-images";
import { checkForeignService, checkOwnService } from "../../../platforms/agent/service-checks";

const images = (sources, needs) =>
  planImages(
    sources.map((source) => osImageSchema.parse(source)),
    needs,
  ).map((image) => osImageOf(image));

describe("the OS images", () => {
  it("are one per release and architecture in use, and those listed for others", () => {
    const sources = [
      { mirrorVersion: "v4.20.0", architectures: ["aarch64"] },
      { mirrorVersion: "4.18.1" },
      { openshiftVersion: "v4.20.4", architectures: ["ppc64le"], url: "https://own.example/p.iso", version: "9.6" },
    ];
    const needs = ["amd64", "amd64", "ppc64le"].map((arch) => ({ release: "4.20", arch }));
    assert.deepEqual(
      images(sources, needs).map(
        ({ openshiftVersion, cpuArchitecture, url }) =>
          `${openshiftVersion} ${cpuArchitecture} ${url.split("/").at(-1)}`,
      ),
      [
        "4.20 x86_64 rhcos-4.20.0-x86_64-live-iso.x86_64.iso",
        "4.20 arm64 rhcos-4.20.0-aarch64-live-iso.aarch64.iso",
        "4.20 ppc64le p.iso",
      ],
    );
  });
});

describe("the checks of the assisted service", () => {
  const collect = async (run) => {
    const errors = [];
    await run({ error: (key, message) => errors.push(`${key}: ${message}`), note() {}, warn() {} });
    return errors;
  };

  it("tell a second stack which image is missing, and where to add it", async () => {
    const service = {
      metadata: { labels: { "pulumi-hypershift/stack": "hypershift.base" } },
      spec: { osImages: [{ openshiftVersion: "4.20.0", cpuArchitecture: "aarch64" }] },
    };
    const needs = ["arm64", "ppc64le"].map((arch) => ({ release: "4.20", arch }));
    const errors = await collect((report) => checkForeignService(service, { key: "agent", needs }, report));
    assert.equal(errors.length, 1);
    assert.match(
      errors[0],
      /stack hypershift\.base, has no image for 4\.20 on ppc64le\. Add it to that stack's agent\.osImages/,
    );
  });

  it("want late binding only where the workers span zones", async () => {
    const check = (zones, volumeBindingMode) => {
      const nodes = zones.map((zone) => ({ metadata: { labels: { "topology.kubernetes.io/zone": zone } } }));
      const live = {
        list: async ({ kind }) => (kind === "Node" ? nodes : [{ metadata: { name: "fast" }, volumeBindingMode }]),
      };
      return collect((report) =>
        checkOwnService(live, undefined, { key: "agent", settings: { storageClassName: "fast" } }, report),
      );
    };
    assert.match(
      (await check(["a", "b"], "Immediate"))[0],
      /^agent\.storageClassName: .*2 zones.*WaitForFirstConsumer/,
    );
    assert.deepEqual([await check(["a", "b"], "WaitForFirstConsumer"), await check(["a", "a"], "Immediate")], [[], []]);
  });
});
