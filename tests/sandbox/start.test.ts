import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Layout } from "../../sandbox/layout";
import { run } from "../../sandbox/processes";
import { failureOf, startSandbox, stopSandbox } from "../../sandbox/sandbox";

describe("a sandbox whose server ends", () => {
  let folder, layout;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "sandbox-"));
    layout = new Layout(join(folder, "sandbox"));
  });
  afterEach(async () => {
    await stopSandbox(layout);
    rmSync(folder, { recursive: true });
  });

  it("names the server, and shows its last lines", async () => {
    const etcd = join(folder, "etcd");
    writeFileSync(etcd, "#!/bin/sh\nseq 100\necho no space left on device >&2\nexit 3\n", { mode: 0o755 });
    const tools = { programs: { etcd }, languageHost: ["unused"], plugins: {} };
    await assert.rejects(startSandbox(layout, tools, { endsWith: process.pid }), ({ message }) => {
      assert.match(message, /^The sandbox did not start\. etcd ended \(exit code 3\)\. .*etcd\.log:\n {2}87\n/);
      assert.match(message, / {2}100\n {2}no space left on device$/);
      return true;
    });
    assert.match(failureOf(layout), /^etcd ended/);
  });

  it("does not leave a program waiting for it", async () => {
    await assert.rejects(run(["sleep", "600"], { isFutile: () => true }), /`sleep 600` failed/);
  });
});
