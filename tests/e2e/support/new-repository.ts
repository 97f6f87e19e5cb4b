import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { devDependencies } from "../../../package.json";
import { writeFiles } from "../../support/files";
import { pullSecret, sshKey } from "./configs";

const SDKS = ["pulumi", "kubernetes", "command", "random", "tls", "openstack"].map((name) => `@pulumi/${name}`);

/** The loader, and the SDKs at the versions for which the sandbox has plugins. */
export const PINNED = Object.fromEntries([...SDKS, "tsx"].map((name) => [name, devDependencies[name]]));

/** A user's shell in a folder. It runs a script, asserts that it succeeded, and gives what it printed. */
export function userOf(site, cwd, variables = {}) {
  const env = { ...site.env, OS_CLIENT_CONFIG_FILE: undefined, npm_config_prefer_offline: "true", ...variables };
  return (script) => {
    const options = { cwd, env, encoding: "utf8", timeout: 500_000 };
    const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-e", "-c", script], options);
    assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
    return stdout;
  };
}

/** Does what `init` printed, up to its `check`, and gives the output of that. */
export function followSteps(site, folder, printed, variables) {
  const { sandbox } = parse(readFileSync(site.layout.cloudsFile, "utf8")).clouds;
  const contents = {
    "pull-secret.json": pullSecret(Buffer.from("user:password").toString("base64")),
    "management.kubeconfig": readFileSync(site.layout.kubeconfig),
    "clouds.yaml": stringify({ clouds: { openstack: sandbox } }),
    "id_ed25519.pub": sshKey("A"),
  };
  const user = userOf(site, folder, variables);
  for (const [, line] of printed.split("\nNext:\n")[1].matchAll(/^ {5}(.*)/gm)) {
    const [, file] = /^(\S+) +# /.exec(line) ?? [];
    if (file) writeFiles(folder, { [file]: contents[file] });
    else if (line.includes("pulumi-hypershift check")) return user(`${line} 2>&1`);
    else user(line);
  }
  assert.fail(`No step checks the stack:\n${printed}`);
}
