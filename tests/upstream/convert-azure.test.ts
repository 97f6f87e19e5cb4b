import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pruned } from "../../components/input/json";
import { cli, parseObjects, render } from "../support/cli";
import { folderWith } from "../support/files";
import { reference } from "../support/reference";

/** Specs and Secrets whole, but for the random etcd key. Nothing reads the CLI's cloud-credentials Secret, so a stack makes none. */
const comparable = (objects) =>
  Object.fromEntries(
    objects
      .filter(({ metadata }) => !metadata.name.endsWith("-cloud-credentials"))
      .map(({ kind, metadata, spec, data = {} }) => [
        `${kind} ${metadata.namespace}/${metadata.name}`,
        [pruned(spec), metadata.name.endsWith("-etcd-encryption-key") ? Object.keys(data) : data],
      ]),
  );

/** The CLI accepts these features with a release that lacks them, and `convert` says so. */
const BELOW_THEIR_RELEASE = {
  "arm64-marketplace-oauth-lb": ["clusters.edge.oauthPublishing"],
  "private-kms": ["clusters.vault.kms"],
};

describe("convert and render give the objects of the real CLI, on Azure", () => {
  for (const name of readdirSync(reference("azure/golden"))) {
    it(name, async () => {
      const folder = folderWith();
      cpSync(reference("azure/golden", name), folder, { recursive: true });
      const { stdout, stderr } = await cli(["convert", join(folder, "command")]);
      assert.doesNotMatch(stdout + stderr, /FAKE-not-a-secret/);
      const toFillIn = (stdout + stderr).split("\n").filter((line) => line.includes("to fill in"));
      assert.deepEqual(
        toFillIn.map((line) => /^to fill in: (\S+): .* needs the release/.exec(line)?.[1]),
        BELOW_THEIR_RELEASE[name] ?? [],
      );
      writeFileSync(join(folder, "Pulumi.converted.yaml"), stdout);
      const ours = await render(join(folder, "Pulumi.converted.yaml"), "--sensitive");
      // That output is of a CLI after v0.1.81, which spells out a default that no released operator has a field for.
      const theirs = readFileSync(join(folder, "rendered.yaml"), "utf8").replace(/^ *keyVaultType: KeyVault\n/m, "");
      assert.deepEqual(comparable(ours), comparable(parseObjects(theirs)));
    });
  }
});
