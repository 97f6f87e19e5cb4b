import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse, parseDocument, stringify } from "yaml";
import { CHECKOUT } from "../../sandbox/layout";
import { createProject } from "../../sandbox/projects";
import { fromConda } from "../../sandbox/tools/mirror";
import { onPath } from "../../sandbox/tools/tools";
import { folderWith } from "../support/files";
import { useSite } from "./support/site";

const WORKFLOWS = join(CHECKOUT, ".github", "workflows");
const workflow = (name) => parse(readFileSync(join(WORKFLOWS, `${name}.yml`), "utf8"));

/** Answers every read with `answer`, and records each call that writes. */
const GH_STAND_IN = `#!/bin/sh
case "$*" in
  *--method*) echo "$*" >>"$RUNNER_TEMP/gh-writes" ;;
  *) cat "$RUNNER_TEMP/gh-answer" ;;
esac
`;

/** One job of pulumi.yml. Its steps' scripts run as the runner runs them. */
function job(cwd, env, answer = []) {
  const temp = folderWith({ "bin/gh": GH_STAND_IN, "gh-answer": JSON.stringify(answer) });
  chmodSync(join(temp, "bin", "gh"), 0o755);
  const runner = {
    ...{ RUNNER_TEMP: temp, GITHUB_OUTPUT: join(temp, "output"), GITHUB_STEP_SUMMARY: join(temp, "summary") },
    ...{ GITHUB_REPOSITORY: "team/clusters", STACK: "prod", PATH: join(temp, "bin") + delimiter + env.PATH },
  };
  return {
    temp,
    file: (name) => (existsSync(join(temp, name)) ? readFileSync(join(temp, name), "utf8") : ""),
    step(id, more) {
      const { run } = workflow("pulumi").jobs.pulumi.steps.find((step) => step.id === id);
      const options = { cwd, env: { ...env, ...runner, ...more }, encoding: "utf8", timeout: 150_000 };
      const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-eo", "pipefail", "-c", run], options);
      return { status, output: stdout + stderr };
    },
  };
}

describe("the workflows", () => {
  it("pass actionlint", async () => {
    const files = readdirSync(WORKFLOWS).map((name) => join(WORKFLOWS, name));
    const actionlint = onPath("actionlint") ?? (await fromConda("actionlint"));
    const { status, stdout } = spawnSync(actionlint, files, { cwd: CHECKOUT, encoding: "utf8", timeout: 60_000 });
    assert.deepEqual({ status, stdout }, { status: 0, stdout: "" });
  });

  it("find nothing to do without a stack file, and stop without credentials", () => {
    const run = job(CHECKOUT, { PATH: process.env.PATH });
    assert.equal(run.step("stack", { STACK: "absent" }).status, 0);
    assert.equal(run.file("output"), "");
    assert.equal(run.step("stack", { STACK: "dev" }).status, 0);
    assert.match(run.file("output"), /^exists=true\npulumi=3\.\d+\.\d+\n$/);
    const { status, output } = run.step("pulumi", { ACTION: "up" });
    assert.deepEqual([status, run.file("pulumi.log")], [1, ""]);
    assert.match(output, /Add the secret KUBECONFIG_TEXT/);
  });

  it("sign in to Azure by OIDC when a client has no secret", () => {
    const tools = folderWith({ pulumi: '#!/bin/sh\necho "oidc=$ARM_USE_OIDC"\n' });
    chmodSync(join(tools, "pulumi"), 0o755);
    const run = job(CHECKOUT, { PATH: tools + delimiter + process.env.PATH, ACTION: "up", KUBECONFIG_TEXT: "{}" });
    const signIns = [{}, { ARM_CLIENT_ID: "id" }, { ARM_CLIENT_ID: "id", ARM_CLIENT_SECRET: "secret" }];
    assert.deepEqual(
      signIns.map((variables) => run.step("pulumi", variables).output),
      ["oidc=\n", "oidc=true\n", "oidc=\n"],
    );
    for (const name of ["deploy", "drift", "preview"]) assert.equal(workflow(name).permissions["id-token"], "write");
  });

  it("refuse to deploy prod if nobody has to approve", () => {
    const approval = (rules) => job(CHECKOUT, { PATH: process.env.PATH }, { protection_rules: rules }).step("approval");
    assert.match(approval([{ type: "wait_timer" }]).output, /prod has no required reviewers/);
    assert.equal(approval([]).status, 1);
    assert.equal(approval([{ type: "required_reviewers" }]).status, 0);
  });

  it("keep a long log within the size of a comment, and as text", () => {
    const run = job(CHECKOUT, { PATH: process.env.PATH });
    writeFileSync(join(run.temp, "pulumi.log"), `warning: first\n${"</pre><b>&\n".repeat(50_000)}`);
    assert.equal(run.step("report", { ACTION: "drift" }).status, 0);
    assert.ok(run.file("summary").length < 65_536);
    assert.match(run.file("summary"), /warning: first/);
    assert.doesNotMatch(run.file("summary"), /<b>/);
    assert.equal(run.file("gh-writes"), "");
  });

  describe("with the prod template", () => {
    const site = useSite("workflows");
    let project, secrets;
    const edit = (change) => {
      const file = join(project, "Pulumi.prod.yaml");
      const document = parseDocument(readFileSync(file, "utf8"));
      change(document);
      writeFileSync(file, String(document));
    };

    function pulumi(action, comments) {
      const run = job(project, { ...site.env, ACTION: action }, comments);
      const { status, output } = run.step("pulumi", secrets[action === "up" ? "prod" : "prod-preview"]);
      const context = { OUTCOME: status ? "failure" : "success", PULL_REQUEST: action === "preview" ? "7" : "" };
      assert.equal(run.step("report", context).status, 0);
      assert.ok(!readdirSync(run.temp).some((name) => name.startsWith("credentials")));
      return { status, output, headline: run.file("summary").split("<details>")[0], writes: run.file("gh-writes") };
    }

    before("follow docs/pull-requests.md", () => {
      project = createProject(site.layout, "prod");
      cpSync(join(CHECKOUT, "examples", "environments", "Pulumi.prod.yaml"), join(project, "Pulumi.prod.yaml"));
      const { sandbox } = parse(readFileSync(site.layout.cloudsFile, "utf8")).clouds;
      const setUp = (input, ...args) => {
        const options = { cwd: project, env: site.env, input, encoding: "utf8", timeout: 60_000 };
        const { status, stderr } = spawnSync("pulumi", args, options);
        assert.equal(status, 0, stderr);
      };
      setUp("", "stack", "init", "prod");
      const pullSecret = readFileSync(join(CHECKOUT, "sandbox", "inputs", "pull-secret.json"));
      setUp(pullSecret, "config", "set", "--secret", "hypershift:pullSecret");
      const key = "hypershift:openstack.clusterCredentials.cloudsYaml";
      setUp(stringify({ clouds: { openstack: sandbox } }), "config", "set", "--secret", "--path", key);
      edit((document) => {
        document.setIn(["config", "hypershift:management", "server"], site.api.server);
        document.deleteIn(["config", "hypershift:management", "operator", "command"]);
      });

      site.kubectl(["apply", "-f", join(CHECKOUT, "examples", "preview-role.yaml")]);
      const environment = (kubeconfig) => ({
        KUBECONFIG_TEXT: readFileSync(kubeconfig, "utf8"),
        CLOUDS_YAML_TEXT: stringify({ clouds: { prod: sandbox, sandbox } }),
      });
      const readOnly = site.signInAs("pulumi-preview", "pulumi-preview").KUBECONFIG;
      secrets = { prod: environment(site.layout.kubeconfig), "prod-preview": environment(readOnly) };
    });

    it("deploy it, and find drift only once there is some", () => {
      edit((document) => {
        const pool = ["config", "hypershift:clusters", "web", "nodePools", "general"];
        document.setIn(pool, { replicas: 3, flavor: "m1.xlarge" });
      });
      for (const { status, output } of [pulumi("up"), pulumi("drift")]) assert.equal(status, 0, output);
      site.kubectl(["scale", "nodepool/web-general", "--namespace=clusters", "--replicas=4"]);
      const { status, output, headline, writes } = pulumi("drift");
      assert.notEqual(status, 0, output);
      assert.match(headline, /drift of prod.*failure[^]*clusters\.web\.nodePools\.general: scales from 4 to 3/);
      assert.equal(writes, "");
    });

    it("comment with the forecast, and replace that comment with a refusal", () => {
      const web = ["config", "hypershift:clusters", "web"];
      edit((document) => document.setIn([...web, "nodePools", "general", "flavor"], "m1.large"));
      const first = pulumi("preview", [{ id: 1, user: { login: "someone" }, body: "<!-- pulumi preview prod -->" }]);
      assert.equal(first.status, 0, first.output);
      assert.match(first.headline, /replaces 3 nodes \(flavor\)/);
      assert.match(first.writes, /^api --silent --method POST repos\/team\/clusters\/issues\/7\/comments /);

      edit((document) => document.setIn([...web, "fips"], true));
      const own = (id, stack) => ({
        id,
        user: { login: "github-actions[bot]" },
        body: `<!-- pulumi preview ${stack} -->`,
      });
      const second = pulumi("preview", [own(2, "stage"), own(3, "prod")]);
      assert.notEqual(second.status, 0);
      assert.match(second.headline, /clusters\.web\.fips: cannot change from false to true/);
      assert.match(second.writes, /^api --silent --method PATCH repos\/team\/clusters\/issues\/comments\/3 /);
    });
  });
});
