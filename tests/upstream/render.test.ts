import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { deepMerge, withoutEmpty } from "../../components/input/json";
import { secretText } from "../../components/kubernetes/objects";
import { parseObjects, render } from "../support/cli";
import { folderWith, stackFileText } from "../support/files";
import { reference } from "../support/reference";

describe("render of the OpenStack guide's cluster and its extra pool", () => {
  it("equals the CLI's objects, apart from the finite timeouts and our marks", async () => {
    const input = (name) => reference("hypershift/golden/openstack-seed-000", name);
    const golden = (name) => parseObjects(readFileSync(reference("hypershift/golden", name, "rendered.yaml"), "utf8"));
    const extra = deepMerge(golden("openstack-extra-nodepool").at(-1), {
      metadata: { name: "example-extra-cpu" },
      spec: { clusterName: "example" },
    });
    const example = {
      baseDomain: "example.com",
      release: "registry.example/ocp/ocp-release:4.20.4-x86_64",
      infraID: "example-b2c4d",
      ingressFloatingIP: "203.0.113.10",
      nodePools: { default: { name: "example", flavor: "m1.large" }, "extra-cpu": { flavor: "m1.xlarge" } },
    };
    const config = {
      platform: "openstack",
      pullSecretFile: input("pull-secret.json"),
      sshKeyFile: input("id.pub"),
      management: { operator: { source: "existing" } },
      openstack: {
        cloudsFile: input("clouds.yaml"),
        caCertFile: input("ca.crt"),
        externalNetwork: "5387f86a-a10e-47fe-91c6-41ac131f9f30",
        imageName: "rhcos",
      },
      clusters: { example },
    };
    const ours = await render(
      join(folderWith({ "Pulumi.dev.yaml": stackFileText(config) }), "Pulumi.dev.yaml"),
      "--sensitive",
    );

    const comparable = (objects) =>
      objects
        .map(({ status, metadata: { annotations, labels, ...metadata }, ...object }) =>
          withoutEmpty({
            ...object,
            metadata: { ...metadata, labels: { ...labels, "pulumi-hypershift/stack": undefined } },
            data: {
              ...object.data,
              key: object.data?.key && "random",
              "clouds.yaml": parse(secretText(object, "clouds.yaml") ?? "") ?? undefined,
            },
          }),
        )
        .sort((a, b) => `${a.kind} ${a.metadata.name}`.localeCompare(`${b.kind} ${b.metadata.name}`));
    const finite = { spec: { nodeDrainTimeout: "30m0s", nodeVolumeDetachTimeout: "10m0s" } };
    const theirs = [...golden("openstack-seed-000"), extra].map((object) =>
      object.kind === "NodePool" ? deepMerge(object, finite) : object,
    );
    assert.deepEqual(comparable(ours), comparable(theirs));
  });
});
