import assert from "node:assert/strict";
import { join } from "node:path";
import { deepMerge } from "../../components/input/json";
import { readStackFile } from "../../stacks/config/stack-file";
import { folderWith, stackFileText } from "./files";

export const PULL_SECRET = '{"auths":{"registry.example":{"auth":"dXNlcjpwYXNz"}}}';
export const SSH_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA test";
export const CLOUDS =
  "clouds:\n  openstack:\n    auth: { auth_url: 'http://127.0.0.1:1/v3', username: me, password: hidden-word, project_name: p }\n";

const SMALLEST = {
  platform: "openstack",
  pullSecretFile: "pull-secret.json",
  management: { operator: { source: "existing" } },
  openstack: { cloudsFile: "clouds.yaml" },
  clusters: { web: { baseDomain: "example.com", release: "4.20.4", nodePools: { general: { flavor: "m1.large" } } } },
};

/** The path of a small OpenStack stack file, with `changes` merged over it and `files` beside it. */
export function stackFile(changes = {}, files = {}) {
  const folder = folderWith({
    "Pulumi.dev.yaml": stackFileText(deepMerge(SMALLEST, changes)),
    "pull-secret.json": PULL_SECRET,
    "clouds.yaml": CLOUDS,
    ...files,
  });
  return join(folder, "Pulumi.dev.yaml");
}

export const inCluster = (web) => ({ clusters: { web } });
export const inPool = (general) => inCluster({ nodePools: { general } });

/** The lines of the error that reading a stack file gives. */
export function problemsIn(file) {
  try {
    readStackFile(file);
  } catch (error) {
    assert.equal(error.constructor.name, "Invalid", error.stack);
    const [heading, ...lines] = error.message.split("\n  - ");
    return lines.length > 0 ? lines : [heading];
  }
  assert.fail("the stack file was accepted");
}
