import assert from "node:assert/strict";
import { folder, unused } from "../../../platforms/libvirt/host-steps";
import { freshUuid } from "../../../platforms/libvirt/plan";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";
import { scratchHost } from "../../support/kvm-host";

const [OURS, THEIRS] = ["stack-000000000001", "stack-000000000002"];

describe("whose a KVM host's lab is", function () {
  this.timeout(120_000);

  /** A host on which a stack has made its folder and its pool, with an id unless release 0.1.0 did that. */
  async function hostOf(owner, stackId) {
    const pool = `<pool><name>ocp</name><uuid>${freshUuid(owner)}</uuid><target><path>$root/images/ocp</path></target></pool>`;
    const { access } = scratchHost({
      virsh: `case "$*" in "pool-list --all --uuid") echo one ;; pool-dumpxml*) echo "${pool}" ;; esac`,
      id: "echo 0",
      uname: "echo x86_64",
      ...Object.fromEntries(
        ["qemu-img", "dnsmasq", "ip", "ss", "curl", "systemctl", "chroot"].map((name) => [name, ""]),
      ),
      nft: "exit 1",
    });
    await folder.apply({ host: { ...access, owner }, stackId });
    return access;
  }

  /** Previews the host in the stack project.stack, whose state has the id `OURS`. */
  async function preview({ ssh, imageDirectory }, more) {
    const login = { host: ssh.host, command: ssh.command.join(" ") };
    const args = { ssh: login, imageDirectory, name: "ocp", virtualization: "qemu", ...more };
    const program = `(hs) => { new hs.LibvirtHost("host", { scope: new hs.Preflight(), ...${JSON.stringify(args)} }); }`;
    const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
      stdin: JSON.stringify({ program, objects: [], stackId: OURS }),
      timeoutSeconds: 100,
    });
    const { errors, options } = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
    return { error: errors[0] ?? "", hasSteps: "host-folder" in options };
  }

  it("keeps another state of the same owner out until that is confirmed", async () => {
    const host = await hostOf("project.stack", THEIRS);
    const { error, hasSteps } = await preview(host);
    assert.match(error, /its own `hypershift:owner`.*`hypershift:recoverFrom: stack-000000000002`/);
    assert.equal(hasSteps, false);
    assert.deepEqual(await preview(host, { recoverFrom: THEIRS }), { error: "", hasSteps: true });
  });

  it("lets in the state that made it, and any state where an earlier release left no id", async () => {
    for (const stackId of [OURS, undefined])
      assert.deepEqual(await preview(await hostOf("project.stack", stackId)), { error: "", hasSteps: true });
  });

  it("tells a renamed stack its owner, also if it has chosen another name", async () => {
    const advice = /`hypershift:owner: project\.old`/;
    assert.match((await preview(await hostOf("project.old"))).error, advice);
    assert.match((await preview(await hostOf("project.old", OURS), { name: "other" })).error, advice);
  });

  it("stops the destroy of a state from which it was taken", async () => {
    const host = await hostOf("lab", THEIRS);
    await assert.rejects(unused.remove({ host, stackId: OURS }), /belong to the state stack-000000000002/);
    await unused.remove({ host, stackId: THEIRS });
  });
});
