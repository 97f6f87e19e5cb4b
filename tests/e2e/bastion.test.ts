import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { CHECK, FETCH_IMAGE, REMOVE_IMAGE } from "../../platforms/agent/hosts/bastion-scripts";
import { bastionHost, bastionSetUp, runOnBastion } from "../../platforms/agent/hosts/bastion-steps";
import { bastionSchema } from "../../platforms/agent/hosts/settings";
import { startBastion } from "./support/bastion";

const SET_UP = { subnet: "192.168.140.0/24", gateway: "192.168.140.1", nameservers: ["192.168.140.1"], mtu: 1450 };
const THEIRS = "host theirs { hardware ethernet FA:16:3E:00:00:FF; fixed-address 192.168.140.255; }\n";

describe("the bastion, with the real sshd and dhcpd", () => {
  let server, bastion;
  const host = (number, owner = "hypershift.one") => ({
    bastion,
    owner,
    host: { hostname: `w${number}`, mac: `fa:16:3e:00:00:${number}`, ipAddress: "192.168.140.10", folder: "image" },
  });

  before(async () => {
    server = await startBastion();
    bastion = bastionSchema.parse({ ...server.config, address: "192.168.140.2" });
  });
  after(() => server.stop());

  it("names a package that its release does not have, before it installs any", async () => {
    const unavailable = join(server.root, "unavailable");
    writeFileSync(unavailable, "dhcp-server\n");
    assert.equal(await runOnBastion(bastion, CHECK, { setUp: "yes" }), "the package dhcp-server\n");
    rmSync(unavailable);
    assert.equal(await runOnBastion(bastion, CHECK, { setUp: "yes" }), "");
  });

  it("names what a bare machine lacks, and lacks nothing once it is set up", async () => {
    assert.match(await runOnBastion(bastion, CHECK, {}), /dhcpd\.conf\n.*core\.elf\n.*html\n$/);
    await bastionSetUp.apply({ bastion, setUp: SET_UP });
    const first = server.dhcp();
    await bastionSetUp.apply({ bastion, setUp: SET_UP });
    assert.equal(server.dhcp(), first);
    assert.match(first, /subnet 192\.168\.140\.0 netmask 255\.255\.255\.0/);
    assert.match(readFileSync(join(server.root, "calls.log"), "utf8"), /enable --now dhcpd tftp.socket httpd/);
    assert.equal(await runOnBastion(bastion, CHECK, {}), "");
  });

  it("takes twenty hosts of two stacks at once, and gives the others' entries back as they were", async () => {
    appendFileSync(bastion.dhcpConfigFile, THEIRS);
    await bastionHost.apply(host(99, "hypershift.two"));
    const before = [server.dhcp(), server.grub()];
    const hosts = Array.from({ length: 19 }, (_, index) => host(10 + index));
    await Promise.all(hosts.map(bastionHost.apply));
    await bastionHost.apply(hosts[0]);
    assert.equal(server.dhcp().match(/^host /gm).length, 21);
    assert.equal(server.grub().match(/menuentry/g).length, 20);
    server.verify();
    await Promise.all([...hosts, host(99)].map(bastionHost.remove));
    assert.deepEqual([server.dhcp(), server.grub()], before);
  });

  it("gives GRUB kernel arguments as text", async () => {
    const appending = (...kernelArguments) => ({ ...host(30), host: { ...host(30).host, kernelArguments } });
    await bastionHost.apply(appending("console=hvc0", "a='$x';}"));
    assert.ok(server.grub().includes(String.raw`discard 'console=hvc0' 'a='\''$x'\'';}'`));
    server.verify();
    await assert.rejects(bastionHost.apply(appending("a\n# END")), /is not plain text/);
    await bastionHost.remove(host(30));
  });

  it("writes nothing beside another's entry for the MAC, or into a file that dhcpd refuses", async () => {
    const good = server.dhcp();
    await assert.rejects(bastionHost.apply(host("ff")), /has another entry for fa:16:3e:00:00:ff/);
    for (const [text, message] of [
      [`${good}nonsense {\n`, /dhcpd refuses the new/],
      [`# BEGIN pulumi-hypershift hypershift.one fa:16:3e:00:00:10\n${good}`, /lacks the line # END/],
    ]) {
      writeFileSync(bastion.dhcpConfigFile, text);
      await assert.rejects(bastionHost.apply(host(10)), message);
      assert.equal(server.dhcp(), text);
    }
    assert.doesNotMatch(server.grub(), /w10|wff/);
  });

  it("outlasts an image service that answers 503 while it starts", async () => {
    let calls = 0;
    const images = createServer((_, response) =>
      response.writeHead(++calls > 6 ? 200 : 503, { "retry-after": 1 }).end("content"),
    );
    await once(images.listen(0, "127.0.0.1"), "listening");
    const source = `url = "http://127.0.0.1:${images.address().port}/"\n`;
    try {
      await runOnBastion(bastion, FETCH_IMAGE, { folder: "late", kernel: source, initrd: source, rootfs: source });
    } finally {
      images.close();
    }
    assert.equal(readFileSync(join(bastion.tftpDirectory, "images/late/kernel"), "utf8"), "content");
    await runOnBastion(bastion, REMOVE_IMAGE, { folder: "late" });
  });

  it("keeps no part of an image whose download fails", async () => {
    const source = (path) => `url = "file://${path}"\n`;
    const there = source(bastion.dhcpConfigFile);
    const values = { folder: "image", kernel: there, initrd: there, rootfs: source(join(server.root, "absent")) };
    await assert.rejects(runOnBastion(bastion, FETCH_IMAGE, values), /Could not download the rootfs/);
    assert.deepEqual(
      [readdirSync(join(bastion.tftpDirectory, "images")), readdirSync(bastion.httpDirectory)],
      [[], []],
    );
  });

  it("refuses a server with another host key, or an unknown one", async () => {
    await assert.rejects(runOnBastion({ ...bastion, hostKey: server.strangersKey }, CHECK, {}), /verification failed/);
    const command = [...bastion.command, "-o", "UserKnownHostsFile=/dev/null"];
    await assert.rejects(runOnBastion({ ...bastion, command, hostKey: undefined }, CHECK, {}), /verification failed/);
  });
});
