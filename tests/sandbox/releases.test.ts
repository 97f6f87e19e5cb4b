import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../components/input/digest";
import { download } from "../../sandbox/tools/releases";
import { folderWith } from "../support/files";
import { useServer } from "../support/server";

describe("downloading a tool from its makers", () => {
  const script = "#!/bin/sh\necho tool\n";
  const bodies = { "/tool": script, "/tool.sha256": sha256(script), "/wrong.sha256": sha256("other") };
  const server = useServer(({ url }, response) => response.end(bodies[url]));
  const get = (file, checksums, program, folder = join(folderWith(), "tool")) =>
    download({ url: server.url + file, checksumsUrl: server.url + checksums, program }, folder);

  it("gives a single program, ready to run", async () => {
    assert.equal(execFileSync(await get("/tool", "/tool.sha256", "tool"), { encoding: "utf8" }), "tool\n");
  });

  it("unpacks an archive whose checksum is one of a list", async () => {
    bodies["/tool.tar.gz"] = execFileSync("tar", ["-cz", "bin"], { cwd: folderWith({ "bin/tool": script }) });
    bodies["/SUMS"] = `${sha256("x")}  other.tar.gz\n${sha256(bodies["/tool.tar.gz"])}  tool.tar.gz\n`;
    assert.equal(readFileSync(await get("/tool.tar.gz", "/SUMS", "bin/tool"), "utf8"), script);
  });

  it("keeps nothing that has another checksum", async () => {
    const folder = join(folderWith(), "tool");
    await assert.rejects(get("/tool", "/wrong.sha256", "tool", folder), /does not have the checksum/);
    assert.ok(!existsSync(folder));
  });
});
