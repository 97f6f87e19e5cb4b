import assert from "node:assert/strict";
import { compareSync } from "bcryptjs";
import fc from "fast-check";
import { convert, create } from "xmlbuilder2";
import { parse } from "yaml";
import { htpasswd } from "../../../platforms/libvirt/lab/cluster-objects";
import { withoutSecrets } from "../../../platforms/libvirt/lab/install-steps";
import { kubeconfigAt } from "../../../platforms/libvirt/lab/access";
import { runOnHost } from "../../../platforms/libvirt/shell";
import { domainXml, networkXml, poolXml, reservationXml } from "../../../platforms/libvirt/xml";

const HOSTILE = [`it's "a b"`, "$(echo ran) `echo ran` $HOME", "<&>", "&amp; &#60; &lt", "]]></name><x/>", "\\'\\"];

describe("libvirt's XML", () => {
  const element = (xml, tag) => create(xml).node.getElementsByTagName(tag)[0];

  for (const text of HOSTILE) {
    it(`keeps ${text} as text`, () => {
      const host = { name: text, imageDirectory: text };
      const domain = domainXml(host, { name: text, uuid: "u", virtualization: "kvm", mac: text, disk: text, iso: "i" });
      const network = networkXml(host, { uuid: "u", cidr: "10.0.0.0/24", bridge: text });
      const found = [
        ...[domain, network, poolXml(host, "u")].map((xml) => element(xml, "name").textContent),
        element(domain, "mac").getAttribute("address"),
        element(network, "bridge").getAttribute("name"),
        element(reservationXml({ hostname: text }), "host").getAttribute("name"),
      ];
      assert.deepEqual(found, Array(6).fill(text));
      assert.equal(element(domain, "source").getAttribute("file"), `${text}/${text}/${text}`);
    });
  }

  it("boots the disk before the image, and opens no port for the screen", () => {
    const { os, cpu, devices } = convert(
      domainXml({ name: "ocp", imageDirectory: "/i" }, { name: "n", virtualization: "kvm" }),
      { format: "object" },
    ).domain;
    assert.deepEqual(
      os.boot.map((boot) => boot["@dev"]),
      ["hd", "cdrom", "network"],
    );
    assert.equal(cpu["@mode"], "host-passthrough");
    assert.deepEqual(devices.graphics.listen, { "@type": "none" });
  });
});

describe("a script on the KVM host", () => {
  const access = { sudo: false, owner: "test", name: "ocp", imageDirectory: "/nowhere" };

  it("gets each value as it was given", async () => {
    const values = [...HOSTILE, "a\n}\nb\n", ...fc.sample(fc.string({ unit: "grapheme" }), 50)];
    const named = Object.fromEntries(values.map((value, index) => [`v${index}`, value]));
    const script = `printf '%s\\0' ${Object.keys(named)
      .map((name) => `"$${name}"`)
      .join(" ")}`;
    assert.deepEqual((await runOnHost(access, script, named)).split("\0").slice(0, -1), values);
  });

  it("stops at its first failure, and on another machine before it starts", async () => {
    await assert.rejects(runOnHost(access, "echo broken >&2; false; echo more >&2"), /On this machine: broken$/);
    await assert.rejects(runOnHost({ ...access, machine: "another" }, "true"), /not the machine that the stack/);
  });
});

describe("the lab's credentials", () => {
  it("have hashes that follow from the salt alone", () => {
    const accounts = { admin: "a", viewer: "v", developers: ["d1"], adminPassword: "one", password: "twö" };
    const [first, again, other] = [1, 1, 2].map((byte) =>
      htpasswd({ ...accounts, salt: Buffer.alloc(32, byte).toString("base64") }),
    );
    assert.equal(first, again);
    assert.notEqual(first, other);
    const hashes = Object.fromEntries(
      first
        .trim()
        .split("\n")
        .map((line) => line.split(":")),
    );
    assert.deepEqual(Object.keys(hashes), ["a", "d1", "v"]);
    assert.ok(compareSync("one", hashes.a) && compareSync("twö", hashes.v) && !compareSync("one", hashes.d1));
  });

  it("stay out of the installer's log", () => {
    const log = withoutSecrets(`level=info msg=Install complete!
level=error msg=pullSecret: Invalid value: "{\\"auths\\":{\\"r\\":{\\"auth\\":\\"hidden\\"}}}"
level=info msg=Login to the console with user: "kubeadmin", and password: "hidden"`);
    assert.match(log, /Install complete!/);
    assert.doesNotMatch(log, /hidden/);
  });

  it("reach the API by address, and still check its name", () => {
    const text = "clusters: [{ name: ocp, cluster: { server: 'https://api.ocp.example.com:6443' } }]";
    assert.deepEqual(parse(kubeconfigAt(text, "192.0.2.1")).clusters[0].cluster, {
      server: "https://192.0.2.1:6443",
      "tls-server-name": "api.ocp.example.com",
    });
  });
});
