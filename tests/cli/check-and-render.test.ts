import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { secretText } from "../../components/kubernetes/objects";
import { execute } from "../../components/run/execute";
import { nodeCommand } from "../../sandbox/layout";
import { cli, render } from "../support/cli";
import { folderWith } from "../support/files";
import { inCluster, PULL_SECRET, stackFile } from "../support/stacks";

describe("check", () => {
  it("takes a path from the caller's folder, and loads neither Pulumi nor the Kubernetes client", async () => {
    const file = stackFile();
    const spy = join(
      folderWith({ "spy.js": "process.on('exit', () => console.error(Object.keys(require.cache).join()))" }),
      "spy.js",
    );
    const [node, ...rest] = nodeCommand("../cli/main.ts");
    const command = [node, "--require", spy, ...rest, "check", basename(file)];
    const { exitCode, stdout, stderr } = await execute(command, { cwd: dirname(file), timeoutSeconds: 60 });
    assert.deepEqual([exitCode, stdout], [0, "Pulumi.dev.yaml is valid.\n"]);
    assert.match(stderr, /node_modules\/zod/);
    assert.doesNotMatch(stderr, /node_modules\/(@pulumi|@kubernetes|undici)/);
  });

  it("exits 1 with the list of problems and nothing else", async () => {
    const { exitCode, stdout, stderr } = await cli(["check", stackFile(inCluster({ fipps: true }))]);
    assert.deepEqual([exitCode, stdout], [1, ""]);
    assert.equal(
      stderr,
      "Pulumi.dev.yaml has 1 problem:\n  - clusters.web.fipps: is not a known key. Did you mean fips?\n",
    );
  });
});

describe("render", () => {
  const changes = inCluster({
    proxy: { httpProxy: "http://user:hidden-word@proxy.example" },
    sshKey: { secure: "v1:x" },
    overrides: { fips: true, channel: "fast" },
  });

  it("masks every secret", async () => {
    const objects = await render(stackFile(changes));
    const values = objects.filter(({ kind }) => kind === "Secret").flatMap(({ data }) => Object.values(data));
    assert.deepEqual(values, Array(4).fill("<hidden>"));
    assert.doesNotMatch(JSON.stringify(objects), /hidden-word/);
  });

  it("masks nothing else of a cluster that has a proxy", async () => {
    const proxy = { httpProxy: "http://user:hidden-word@proxy.example", noProxy: ".example.com" };
    const overrides = { configuration: { proxy: { httpsProxy: "http://other:hidden-word@proxy.example" } } };
    const objects = await render(stackFile(inCluster({ proxy, overrides })));
    const { spec } = objects.find(({ kind }) => kind === "HostedCluster");
    assert.deepEqual(spec.configuration.proxy, {
      httpProxy: "<hidden>",
      httpsProxy: "<hidden>",
      noProxy: ".example.com",
    });
    assert.equal(JSON.stringify(spec).match(/<hidden>/g).length, 2);
  });

  it("with --sensitive shows what it can read, placeholders for the rest, and the overrides", async () => {
    const objects = await render(stackFile(changes), "--sensitive");
    const named = (name) => objects.find(({ metadata }) => metadata.name === name);
    assert.equal(secretText(named("web-pull-secret"), ".dockerconfigjson"), `${PULL_SECRET}\n`);
    assert.equal(secretText(named("web-ssh-key"), "id_rsa.pub"), "<secure value>");
    assert.equal(secretText(named("web-etcd-encryption-key"), "key"), "<pending>");
    assert.deepEqual([named("web").spec.fips, named("web").spec.channel], [true, "fast"]);
  });
});
