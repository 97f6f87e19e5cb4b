import assert from "node:assert/strict";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { CHECKOUT } from "../../sandbox/layout";
import { useKvmHost } from "../e2e/support/libvirt/kvm-host";
import { useSite } from "../e2e/support/site";
import { presentInterface } from "./interface";

// `npm run record-states` adds this version's folder. It is run by mocha, for the sake of the suites' servers.

for (const example of ["openstack", "agent-powervs", "azure", "libvirt", "kubevirt"]) {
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
      await stack.pulumi(["stack", "export", "--file", join(folder, "state.json")]);
    });
  });
}

describe(`the interface of ${version}`, () => {
  it("is recorded", async () => {
    const lines = await presentInterface();
    writeFileSync(join(__dirname, "interfaces", `${version}.txt`), `${lines.join("\n")}\n`, { flag: "wx" });
  });
});
