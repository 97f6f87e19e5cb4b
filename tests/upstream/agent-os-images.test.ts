import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { architecture } from "../../platforms/agent/kinds";
import { mirrorUrl, osImageOf, osImageSchema, planImages } from "../../platforms/agent/os-images";
import { reference } from "../support/reference";

const images = (sources, needs) =>
  planImages(
    sources.map((source) => osImageSchema.parse(source)),
    needs,
  ).map((image) => osImageOf(image));

describe("the OS images, against upstream's", () => {
  it("have the mirror's URLs, before and after its files were renamed", () => {
    const known = JSON.parse(readFileSync(reference("agent", "default_os_images.json"), "utf8")).flatMap((image) => {
      const version = /\/rhcos-(4\.(?:1[4-9]|2\d)\.[^/]+?)-(x86_64|aarch64|ppc64le)-live/.exec(image.url)?.[1];
      return version ? [[version, architecture.parse(image.cpu_architecture), image.url]] : [];
    });
    assert.ok(known.length > 15);
    for (const [version, arch, url] of known) assert.equal(mirrorUrl(version, arch), url);
  });

  it("come out of a real stream", () => {
    const source = { openshiftVersion: "4.20", streamFile: reference("lab", "rhcos.json") };
    const [image] = images([source], [{ release: "4.20", arch: "arm64" }]);
    assert.equal(image.cpuArchitecture, "arm64");
    assert.ok(image.url.includes(image.version) && image.url.endsWith(".aarch64.iso"), image.url);
  });
});
