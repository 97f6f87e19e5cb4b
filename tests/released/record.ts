import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { version } from "../../package.json";
import { CHECKOUT } from "../../sandbox/layout";
import { useKvmHost } from "../e2e/support/libvirt/kvm-host";
import { useSite } from "../e2e/support/site";
import { presentInterface } from "./interface";

// `npm run record-states` adds this version's folder. It is run by mocha, for the sake of the suites' servers.

/** Pulumi notes which file declared each resource. Where node_modules is a link, that names the folder behind it. */
const WAY_TO_PACKAGES = /project:\/\/\/[^"]*?node_modules\//g;

for (const example of ["production", "openstack", "agent-powervs", "azure", "libvirt", "kubevirt"]) {
  describe(`the state of examples/${example} in ${version}`, () => {
    const folder = join(__dirname, version, example);
    before(() => assert.ok(!existsSync(folder), `${folder} is released and never changes. Raise the version.`));
    const site = useSite("record");
    const host = example === "libvirt" ? useKvmHost(site) : undefined;

    it("is recorded", async () => {
      const stack = await site.example(example, (config) => host?.fit(config));
      await stack.up();
      const stackFile = `Pulumi.${example}.yaml`;
      cpSync(join(CHECKOUT, "examples", example), folder, { recursive: true });
      cpSync(join(stack.folder, stackFile), join(folder, stackFile));
      await stack.pulumi(["stack", "export", "--file", "state.json"]);
      const state = readFileSync(join(stack.folder, "state.json"), "utf8");
      writeFileSync(
        join(folder, "state.json"),
        state.replaceAll(WAY_TO_PACKAGES, "project:///../../../../node_modules/"),
      );
      const revealed = await stack.pulumi(["stack", "export", "--show-secrets"]);
      for (const path of [CHECKOUT, homedir()])
        assert.ok(!revealed.includes(join(path, "/")), `the state names ${path}, which other machines lack`);
    });
  });
}

describe(`the interface of ${version}`, () => {
  it("is recorded", async () => {
    const lines = await presentInterface();
    writeFileSync(join(__dirname, "interfaces", `${version}.txt`), `${lines.join("\n")}\n`, { flag: "wx" });
  });
});
