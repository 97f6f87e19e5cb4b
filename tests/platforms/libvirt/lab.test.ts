import assert from "node:assert/strict";
import { users } from "../../../platforms/libvirt/lab/cluster-steps";
import { labConcerns } from "../../../platforms/libvirt/lab/concerns";
import { installConfig } from "../../../platforms/libvirt/lab/install-files";
import { awaitInstall } from "../../../platforms/libvirt/lab/install-wait";
import { planLab } from "../../../platforms/libvirt/lab/plan";
import { awaitRegistry } from "../../../platforms/libvirt/lab/registry-wait";
import { labSchema } from "../../../platforms/libvirt/lab/settings";
import { installerErrors, serviceErrors } from "../../e2e/support/libvirt/install-rules";
import { writeFiles } from "../../support/files";
import { scratchHost } from "../../support/kvm-host";
import { PULL_SECRET, SSH_KEY } from "../../support/stacks";

const REFUSED = `echo "The connection to the server api.ocp.example.com:6443 was refused - did you specify the right host or port?" >&2; exit 1`;

describe("a new lab", () => {
  const login = (entry) => ({ pullSecret: JSON.stringify({ auths: { "r.example": entry } }) });
  const inputs = [
    ...["192.0.2.7.nip.io", "192-0-2-7.nip.io", "a.1.2.3.test", "lab", "x", "a.b", "4.example"].map((baseDomain) => ({
      baseDomain,
    })),
    ...[60, 61].map((length) => ({ baseDomain: `${"a".repeat(60)}.`.repeat(2) + "b".repeat(length) })),
    ...["100.64.9.0/24", "100.65.0.0/24", "169.254.127.0/24", "169.254.128.0/24"].map((cidr) => ({ cidr })),
    ...["100.88.0.0/14", "100.92.0.0/14"].map((clusterNetwork) => ({ networking: { clusterNetwork } })),
    ...[11, 12, 25, 26].map((prefix) => ({ networking: { serviceNetwork: `10.32.0.0/${prefix}` } })),
    ...[
      SSH_KEY.replace(" ", "\t"),
      `${SSH_KEY}\necdsa-sha2-nistp384 AAAAE2VjZHNhLXNoYTItbmlzdHAzODQAAAAIbmlzdHAzODQ=\n`,
      "sk-ecdsa-sha2-nistp256@openssh.com AAAAInNr",
      "ssh-ed25519-cert-v01@openssh.com AAAAIHNz",
    ].map((sshKey) => ({ sshKey })),
    ...[
      { password: "p" },
      { credsStore: "s" },
      { auth: "" },
      { auth: "u:p" },
      { auth: "dG9rZW4=" },
      { auth: "dTpwcA" },
    ].map(login),
  ];

  it("is refused exactly where the installer or its assisted service would refuse it", () => {
    const waitResults = inputs.map((input) => {
      const { cidr = "192.168.126.0/24", sshKey = SSH_KEY, pullSecret = PULL_SECRET, ...settings } = input;
      const lab = labSchema.parse({ baseDomain: "example.com", release: "4.20.4", ...settings });
      const credentials = { sshKey, pullSecret };
      const file = { ...installConfig({ name: "ocp", cidr, lab, plan: planLab("ocp", cidr, lab) }), ...credentials };
      const upstream = [...installerErrors(file), ...serviceErrors(file)].length > 0;
      const concerns = labConcerns({ key: "lab", lab, name: "ocp", subnet: { key: "cidr", cidr }, credentials });
      assert.equal(
        concerns.some(({ refusedIfNew }) => refusedIfNew),
        upstream,
        JSON.stringify(input),
      );
      return upstream;
    });
    assert.equal(waitResults.filter(Boolean).length, 16);
  });
});

describe("the wait for the installer", () => {
  const wait = (getent, graceSeconds) => {
    const host = scratchHost({ getent, "bin/openshift-install": "echo level=info msg=Still waiting; exit 5" });
    writeFiles(host.root, { "state/lab/install/record.json": "{}" });
    const api = { name: "api.ocp.example.com", graceSeconds };
    return awaitInstall(host.access, api, { key: "timeout", duration: "1s" }, () => {});
  };

  it("ends early if the host does not resolve the API's name", async () => {
    assert.match(await wait("exit 2", 0), /^the host does not resolve api.ocp.example.com.*configure.resolver/);
    assert.match(await wait("", 0), /^not installed after 1s: (Still waiting|starting the installer)\. /);
  });

  it("says so at its timeout, where the name is the user's to publish", async () => {
    assert.match(await wait("exit 2", Infinity), /^not installed after 1s: .*\(the host does not resolve api.ocp/);
  });
});

describe("the wait for the image registry", () => {
  const NAME = "image-registry.openshift-image-registry.svc:5000";
  const operator = (name, available, progressing) => ({
    metadata: { name },
    status: {
      conditions: [
        { type: "Available", status: available, message: "no replicas" },
        { type: "Progressing", status: progressing, message: "0/1 updated" },
      ],
    },
  });

  function labWith({
    hostname = NAME,
    configured = NAME,
    revisions = [8, 8],
    registry = "True",
    busy = "False",
    first = "",
  }) {
    const nodeStatuses = revisions.map((currentRevision, index) => ({ nodeName: `master-${index}`, currentRevision }));
    const items = [
      { status: { internalRegistryHostname: hostname } },
      { status: { latestAvailableRevision: 8, nodeStatuses } },
      operator("image-registry", registry, "False"),
      operator("openshift-apiserver", "True", busy),
    ];
    const host = scratchHost({
      "bin/oc": `${first}\ncase "$*" in *config-8*) cat $root/config ;; *) cat $root/list ;; esac`,
    });
    const data = { "config.yaml": JSON.stringify({ imagePolicyConfig: { internalRegistryHostname: configured } }) };
    writeFiles(host.root, { list: JSON.stringify({ items }), config: JSON.stringify({ data }) });
    return host.access;
  }

  const unsettled = [
    [{ hostname: "" }, /the image registry has no name yet/],
    [{ configured: "" }, /have not been given the image registry's name/],
    [{ revisions: [8, 7] }, /the API server of master-1 has not restarted with revision 8/],
    [{ registry: "False" }, /image-registry is not available: no replicas\nLook at .* nfs-autoprovisioner/],
    [{ busy: "True" }, /openshift-apiserver is busy: 0\/1 updated/],
    [{ first: REFUSED }, /6443 was refused/],
  ];
  for (const [state, pattern] of unsettled)
    it(`does not end while ${pattern.source}`, () => assert.rejects(awaitRegistry(labWith(state), "0"), pattern));

  it("ends once the API server is back with the name", () =>
    awaitRegistry(labWith({ first: `[ $(wc -l <$root/calls) -gt 2 ] || { ${REFUSED}; }` }), "20s"));
});

describe("the lab's users", () => {
  const removeWith = (fault) => {
    const host = scratchHost({
      "bin/oc": `[ $(wc -l <$root/calls) != 2 ] || { ${fault}; }\ncase "$*" in *"-o json") echo {} ;; esac`,
    });
    return users.remove({ host: host.access }).then(() => host.calls(/ patch /).length);
  };

  it("are changed through a restart of the API server, and past another's write", async () => {
    const conflict = `echo "Error from server (Conflict): the object has been modified; please apply your changes" >&2; exit 1`;
    assert.deepEqual([await removeWith(REFUSED), await removeWith(conflict)], [2, 2]);
  });

  it("are not tried again after a refusal that lasts", () =>
    assert.rejects(removeWith('echo "Error from server (Forbidden): no" >&2; exit 1'), /Forbidden\): no$/));
});
