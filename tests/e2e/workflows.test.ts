import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, parseDocument, stringify } from "yaml";
import { CHECKOUT } from "../../sandbox/layout";
import { createProject } from "../../sandbox/projects";
import { fromConda } from "../../sandbox/tools/mirror";
import { onPath } from "../../sandbox/tools/tools";
import { folderWith } from "../support/files";
import { useSite } from "./support/site";
import { job, workflow, WORKFLOWS } from "./support/workflow-job";

describe("the workflows", () => {
  it("pass actionlint", async () => {
    const files = readdirSync(WORKFLOWS).map((name) => join(WORKFLOWS, name));
    const actionlint = onPath("actionlint") ?? (await fromConda("actionlint"));
    const { status, stdout } = spawnSync(actionlint, files, { cwd: CHECKOUT, encoding: "utf8", timeout: 60_000 });
    assert.deepEqual({ status, stdout }, { status: 0, stdout: "" });
  });

  describe("read their list", () => {
    function listOf(list, stacks) {
      const files = Object.fromEntries(stacks.map((stack) => [`Pulumi.${stack}.yaml`, ""]));
      const folder = folderWith({ ...files, "Pulumi.yaml": "" });
      cpSync(join(CHECKOUT, ".github"), join(folder, ".github"), { recursive: true });
      if (list === null) rmSync(join(folder, ".github", "stacks.txt"));
      else if (list !== undefined) writeFileSync(join(folder, ".github", "stacks.txt"), list);
      const run = job(folder, { PATH: process.env.PATH });
      const result = run.step("list");
      const { all = "null", lines = "[]" } = run.outputs();
      const names = JSON.parse(lines).map((line) => line.map(({ stack, approve }) => stack + (approve ? "!" : "")));
      return { ...result, all: JSON.parse(all), lines: names };
    }

    it("as stage and then an approved prod, as it is shipped and where there is none", () => {
      for (const list of [undefined, null])
        assert.deepEqual(listOf(list, ["prod", "stage"]).lines, [["stage"], ["prod!"]]);
    });

    it("with any number of stacks, as an editor saves it", () => {
      const stacks = ["lab", "eu", "us", "4.20", "prod-eu", "prod-us"];
      const { all, lines } = listOf("\ufefflab # first\r\n\r\n eu\tus 4.20\r\napprove:prod-eu prod-us", stacks);
      assert.deepEqual([all, lines], [stacks, [["lab"], ["eu", "us", "4.20"], ["prod-eu!", "prod-us!"]]]);
    });

    it("and find nothing to do without a stack file", () => {
      const { lines, output } = listOf(undefined, ["prod", "dev"]);
      assert.deepEqual(lines, [["prod!"]]);
      assert.match(output, /no Pulumi\.stage\.yaml[^]*dev is not in \.github\/stacks\.txt/);
      const { status, all } = listOf(undefined, []);
      assert.deepEqual([status, all], [0, null]);
    });

    it("and refuse one that could deploy in another way than it reads", () => {
      const refusals = {
        "stage, prod": /"stage," is not a stack's name/,
        "stage approve: prod": /"approve:" is not a stack's name/,
        "approve prod": /"approve" cannot be a stack's name/,
        "stage\nAPPROVE : prod": /"APPROVE" cannot be a stack's name/,
        "prod\napprove: prod": /prod is listed more than once/,
        "prod prod-preview": /prod-preview would be deployed from/,
        "a\nb\nc\nd\ne\nprod": /There are 6 lines/,
      };
      for (const [list, message] of Object.entries(refusals)) {
        const { status, output, all } = listOf(list, ["stage", "prod"]);
        assert.deepEqual([status, all], [1, null]);
        assert.match(output, message);
      }
    });
  });

  it("interrupt Pulumi once, a quarter of an hour before the job's limit, and say so", () => {
    const waits =
      '#!/bin/bash\ntrap "echo interrupted; ends=1" INT\nuntil [ "$ends" ]; do sleep 0.1; done\nsleep 0.2\n';
    const run = job(CHECKOUT, { PATH: process.env.PATH, ACTION: "up", KUBECONFIG_TEXT: "{}" }, [], { pulumi: waits });
    assert.equal(run.step("clock", { MINUTES: "1440" }).status, 0);
    assert.ok(Math.abs(run.outputs().deadline - Date.now() / 1000 - 1425 * 60) < 30);
    assert.match(run.step("clock", { MINUTES: "10" }).output, /30 or more/);
    assert.notEqual(run.step("pulumi", { DEADLINE: `${Math.floor(Date.now() / 1000) + 2}` }).status, 0);
    assert.match(run.file("pulumi.log"), /^interrupted\nerror: The job ran out of time/);
  });

  it("stop without credentials", () => {
    const run = job(CHECKOUT, { PATH: process.env.PATH });
    const { status, output } = run.step("pulumi", { ACTION: "up" });
    assert.deepEqual([status, run.file("pulumi.log")], [1, ""]);
    assert.match(output, /Add the secret KUBECONFIG_TEXT/);
  });

  it("sign in to Azure by OIDC when a client has no secret", () => {
    const pulumi = '#!/bin/sh\necho "oidc=$ARM_USE_OIDC"\n';
    const run = job(CHECKOUT, { PATH: process.env.PATH, ACTION: "up", KUBECONFIG_TEXT: "{}" }, [], { pulumi });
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
      const headline = run.file("summary").split("<details>")[0];
      // The comment's first block comes straight after its marker and its title.
      const [, comment = ""] = /^<!--.*-->\n### .*\n\n<pre>\n([^]*)/.exec(run.file("report.md")) ?? [];
      return { status, output, headline, comment, writes: run.file("gh-writes") };
    }

    /** The nightly job's last step, which has the read-only kubeconfig and no key to the state. */
    function nightlyStatus() {
      const run = job(project, { PATH: site.env.PATH });
      const result = run.step("status", { KUBECONFIG_TEXT: secrets["prod-preview"].KUBECONFIG_TEXT });
      assert.ok(!readdirSync(run.temp).some((name) => name.startsWith("credentials")));
      return { ...result, summary: run.file("summary") };
    }

    before("follow docs/pull-requests.md", () => {
      project = createProject(site.layout, "prod");
      cpSync(join(CHECKOUT, "examples", "environments", "Pulumi.prod.yaml"), join(project, "Pulumi.prod.yaml"));
      cpSync(join(CHECKOUT, ".github"), join(project, ".github"), { recursive: true });
      // Where the package is not installed, the job runs the command's source, as in a checkout.
      symlinkSync(join(CHECKOUT, "cli"), join(project, "cli"));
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

    it("deploy it, show its status, and find drift only once there is some", () => {
      edit((document) => {
        const pool = ["config", "hypershift:clusters", "web", "nodePools", "general"];
        document.setIn(pool, { replicas: 3, flavor: "m1.xlarge" });
      });
      for (const { status, output } of [pulumi("up"), pulumi("drift")]) assert.equal(status, 0, output);

      const healthy = nightlyStatus();
      assert.equal(healthy.status, 0, healthy.output);
      assert.match(
        healthy.summary,
        /^### status of prod\n\n\*\*1 cluster: 1 ready\.\*\*\n[^]*\| web-general \| ready \|/,
      );
      const lost = ["config", "hypershift:clusters", "lost"];
      edit((document) => document.setIn(lost, { release: "4.20.4" }));
      const unhealthy = nightlyStatus();
      edit((document) => document.deleteIn(lost));
      assert.equal(unhealthy.status, 1, unhealthy.output);
      assert.match(unhealthy.summary, /2 clusters: 1 missing, 1 ready\.[^]*A cluster is unhealthy/);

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
      assert.match(
        first.comment,
        /^Summary: 1 cluster: 1 changed\. Replaces 3 nodes\.\n {2}\* web: .*replaces 3 nodes.*\nEnd of summary\.\n/,
      );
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
      assert.match(second.comment, /^Summary: 1 cluster: 1 refused\..*\n {2}! web: REFUSED: .*clusters\.web\.fips/);
      assert.match(second.headline, /clusters\.web\.fips: cannot change from false to true/);
      assert.match(second.writes, /^api --silent --method PATCH repos\/team\/clusters\/issues\/comments\/3 /);
    });
  });
});
