import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sha256 } from "../../../components/input/digest";
import { fetchImage } from "../../../platforms/openstack/image-file";
import { folderWith } from "../../support/files";
import { useServer } from "../../support/server";

describe("getting an image", () => {
  const image = Buffer.from("QFI image");
  const bodies = { "/plain": image, "/packed": gzipSync(image), "/cut": gzipSync(image).subarray(0, 15) };
  const mirror = useServer(({ url }, response) =>
    response.writeHead(bodies[url] ? 200 : 404, { "content-type": "binary/octet-stream" }).end(bodies[url]),
  );

  for (const [path, summed] of [
    ["/plain", "/plain"],
    ["/packed", "/packed"],
    ["/packed", "/plain"],
  ]) {
    it(`unpacks ${path} with the checksum of ${summed}`, async () => {
      const target = join(folderWith(), "image");
      await fetchImage({ url: mirror.url + path, sha256: sha256(bodies[summed]) }, target);
      assert.deepEqual(readFileSync(target), image);
    });
  }

  for (const [path, cause] of [
    ["/packed", /its checksum is/],
    ["/cut", /unexpected end/],
    ["/absent", /404/],
  ]) {
    it(`leaves nothing when ${path} is not what was declared`, async () => {
      const folder = folderWith();
      await assert.rejects(
        fetchImage({ url: mirror.url + path, sha256: sha256("other") }, join(folder, "image")),
        cause,
      );
      assert.deepEqual(readdirSync(folder), []);
    });
  }
});
