import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { CHECKOUT } from "../../sandbox/layout";
import { parsePulumiYaml } from "../../stacks/config/pulumi-yaml";
import { stackFileText, writeFiles } from "../support/files";
import { cluster, sandboxConfig } from "./support/configs";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const { encryptionsalt } = parse(readFileSync(join(CHECKOUT, "Pulumi.dev.yaml"), "utf8"));
const OTHER_FILE = ["--config-file", "other.yaml"];

/** `first` waits for itself if the variable is set, and `kept` comes after it. */
const CIRCULAR_PROGRAM = `
import * as hs from ${JSON.stringify(join(CHECKOUT, "library"))};
const { Command } = require(${JSON.stringify(require.resolve("@pulumi/command/local/command"))});

const dependsOn = Promise.resolve().then(() => (process.env.CIRCULAR ? [kept] : []));
const first = new hs.DnsRecords("first", { scope: new hs.Preflight(), provider: hs.manualDns(), records: {} }, { dependsOn });
const kept = new Command("kept", {}, { parent: first });
`;

describe("what only the engine can say of a program's input", () => {
  const site = useSite("inputs");

  it("reads values with no quotes as `check` does", async () => {
    const stack = await site.stack("plain", {});
    const values = "0042, -0042, 0089, 0o17, 0b101, 0X1F, 1_000, 1e3, 4.20, 10:30, yes, 2027-02-30, 2027-01-05";
    const times = "2027-1-5 8:30:00, 2027-01-05T08:30:00.50Z, 2027-01-05T08:30:10+05:45, 2027-01-05T08:30:00";
    const text = `config:\n  own:values: [${values}, ${times}]\n`;
    writeFiles(stack.folder, { "other.yaml": text });
    const shown = JSON.parse(await stack.pulumi(["config", "--json", ...OTHER_FILE]));
    assert.deepEqual(parsePulumiYaml(text, "it").content.config["own:values"], shown["own:values"].objectValue);
  });

  it("refuses a secure value from `--config-file` at a key that is not kept secret, and clusters that it cannot see", async () => {
    const stack = await site.stack("elsewhere", sandboxConfig({ web: cluster() }));
    const refusal = (text) => {
      writeFiles(stack.folder, { "other.yaml": text });
      return stack.up({ flags: OTHER_FILE, fails: true });
    };
    // With a key of the type secret beside it, the engine's word alone cannot tell which of the two is secure.
    const proxy = { httpProxy: "http://proxy.example.com:3128" };
    const config = sandboxConfig({ web: cluster(undefined, { proxy, annotations: { token: secure("hidden-word") } }) });
    const text = stackFileText(config, { encryptionsalt });
    assert.match(await refusal(text), /clusters\.web\.annotations\.token: .*Store it as plain text/);
    assert.match(
      await refusal(text.replace("hypershift:clusters", "hypershfit:clusters")),
      /Did you mean hypershift:clusters/,
    );
    stack.assertNeverShown("hidden-word");
  });

  it("names a `dependsOn` that waits for itself, and deletes nothing", async () => {
    const stack = await (await site.stack("circular", {})).useEngine("newest");
    writeFiles(stack.folder, { "index.ts": CIRCULAR_PROGRAM });
    await stack.up();
    assert.match(
      await stack.up({ env: { CIRCULAR: "yes" }, fails: true }),
      /waits for itself.*`parent` of first leads/,
    );
    assert.ok(stack.resources().some(({ urn }) => urn.endsWith("::kept")));
  });
});
