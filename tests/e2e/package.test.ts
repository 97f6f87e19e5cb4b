import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import ts from "typescript";
import { parse, parseDocument, stringify } from "yaml";
import { PLATFORM_NAMES } from "../../platforms";
import { CHECKOUT } from "../../sandbox/layout";
import { getToday } from "../../sandbox/tools/today";
import { getEngine } from "../../sandbox/tools/tools";
import { ENGINES, TODAY } from "../../sandbox/tools/versions";
import { folderWith, writeFiles } from "../support/files";
import { cluster, pullSecret, sandboxConfig } from "./support/configs";
import { followSteps, PINNED, userOf } from "./support/new-repository";
import { useSite } from "./support/site";
import { secure } from "./support/stack";
import { job } from "./support/workflow-job";

const read = (...path) => readFileSync(join(CHECKOUT, ...path), "utf8");
const run = ([program, ...args], cwd) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe", timeout: 500_000 });

/** The manual's two programs, so that what it shows is what is tested. */
const [withStackFile, withComponents] = [...read("docs", "library.md").matchAll(/^```ts\n([^]*?)^```/gm)].map(
  ([, code]) => code,
);

const install = (folder, ...packages) =>
  run(["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...packages], folder);

describe("the package, outside the checkout", () => {
  const site = useSite("package");
  let tarball, project;

  afterEach(() => site.simulate({}));

  async function upAndDown(stack, statusOf, expected) {
    await stack.up();
    assert.equal(statusOf(await stack.outputs()), expected);
    await stack.destroy();
    assert.deepEqual(site.objectsOf(stack), []);
  }

  it("packs compiled code and what `init` copies, and installs no other cloud's SDK", () => {
    const destination = folderWith();
    const [{ filename, files }] = JSON.parse(
      run(["npm", "pack", "--json", "--silent", "--pack-destination", destination], CHECKOUT),
    );
    const unexpected = files
      .map(({ path }) => path)
      .filter((path) => !/^dist\/(library|(cli|components|platforms|stacks)\/.*)\.(js|d\.ts)$/.test(path));
    assert.deepEqual(unexpected.filter((path) => !/^(docs\/.*\.md|\.github\/.*)$/.test(path)).sort(), [
      "Pulumi.yaml",
      "README.md",
      "examples/preview-role.yaml",
      "package.json",
      "stack.schema.json",
      "step.js",
    ]);
    tarball = join(destination, filename);
    const program = withComponents.replace('"lab"', '"sandbox"');
    project = folderWith({ "package.json": "{}", "Pulumi.yaml": read("Pulumi.yaml"), "index.ts": program });
    install(project, tarball, ...Object.entries(PINNED).map(([name, version]) => `${name}@${version}`));
    assert.deepEqual(
      ["@pulumi/azure-native", "ibm-cloud-sdk-core"].filter((name) => existsSync(join(project, "node_modules", name))),
      [],
    );
  });

  it("has types that check the manual's program, with a doc comment and a default on every optional argument", () => {
    writeFiles(project, { "wrong.ts": withComponents.replace("replicas: 2", 'replicas: "two"') });
    const options = {
      strict: true,
      noEmit: true,
      module: ts.ModuleKind.Node16,
      target: ts.ScriptTarget.ES2022,
    };
    const program = ts.createProgram(
      ["index.ts", "wrong.ts"].map((file) => join(project, file)),
      options,
    );
    // There is no `skipLibCheck`, so every declaration file is checked, here without the Azure SDKs.
    assert.ok(program.getSourceFiles().some(({ fileName }) => fileName.endsWith("azure-cloud.d.ts")));
    const errors = ts
      .getPreEmitDiagnostics(program)
      .map(
        ({ file, messageText }) =>
          `${file?.fileName.split("/").at(-1)}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`,
      );
    assert.deepEqual(errors, ["wrong.ts: Type 'string' is not assignable to type 'number'."]);

    const checker = program.getTypeChecker();
    const entry = program
      .getSourceFiles()
      .find(({ fileName }) => fileName.endsWith("pulumi-hypershift/dist/library.d.ts"));
    const argumentTypes = checker
      .getExportsOfModule(checker.getSymbolAtLocation(entry))
      .filter(({ name }) => name.endsWith("Args"));
    const undocumented = argumentTypes.flatMap((symbol) =>
      checker
        .getDeclaredTypeOfSymbol(checker.getAliasedSymbol(symbol))
        .getProperties()
        .filter((property) => {
          const hasDefault =
            !(property.flags & ts.SymbolFlags.Optional) ||
            property.getJsDocTags(checker).some(({ name }) => name === "default");
          return property.getDocumentationComment(checker).length === 0 || !hasDefault;
        })
        .map((property) => `${symbol.name}.${property.name}`),
    );
    assert.ok(argumentTypes.length > 10);
    assert.deepEqual(undocumented, []);
  });

  it("brings a cluster up and down from a program that uses the components", async () => {
    const stack = await site.stack("components", { pullSecret: secure(pullSecret("bG9naW4=")) }, { folder: project });
    await site.simulate({ "web.no-ingress": "yes" });
    await upAndDown(stack, ({ status }) => status, "available");
  });

  it("starts a repository in an empty folder, in which npm and the printed steps make every platform pass check", () => {
    const folder = folderWith();
    const user = userOf(site, folder);
    const command = join(project, "node_modules", ".bin", "pulumi-hypershift");
    // The first platform finds the folder empty, and each of the others adds a stack.
    for (const [index, platform] of PLATFORM_NAMES.toSorted().entries()) {
      const printed = user(
        `${index === 0 ? command : "npx --no-install pulumi-hypershift"} init --platform ${platform} --stack new-${platform}`,
      );
      // `check` loads no cloud's SDK, and Azure's is large, so the later installs only resolve their packages.
      const env = { npm_config_package_lock_only: `${index > 0}` };
      assert.match(followSteps(site, folder, printed, env), new RegExp(`^Pulumi.new-${platform}.yaml is valid.\n$`));
      const text = readFileSync(join(folder, `Pulumi.new-${platform}.yaml`), "utf8");
      assert.ok(existsSync(join(folder, /^# yaml-language-server: \$schema=(.*)/.exec(text)[1])));
      assert.match(text, /# Marks all that this stack makes/);
    }
    const { dependencies } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    assert.match(dependencies["pulumi-hypershift"], /^file:vendor\/pulumi-hypershift-.*\.tgz$/);
    assert.ok(dependencies["@pulumi/azure-native"] && dependencies["@pulumi/openstack"]);
    user(`diff -r ${project}/node_modules/pulumi-hypershift/dist node_modules/pulumi-hypershift/dist`);
    assert.doesNotMatch(user("git add --all && git ls-files"), /^(node_modules|pull-secret|clouds|management)/m);
  });

  it("starts a repository with pnpm, whose clone goes up and down on today's engine, Node and SDK", async () => {
    const { node, pnpm } = await getToday(site.layout.path("today"));
    const engine = folderWith();
    symlinkSync(await getEngine("newest"), join(engine, "pulumi"));
    const today = { PATH: [engine, node, pnpm, site.env.PATH].join(delimiter) };
    const overrides = { ...PINNED, "@pulumi/pulumi": TODAY.sdk };
    const [download, folder] = [
      join(folderWith(), "download.tgz"),
      folderWith({ "pnpm-workspace.yaml": stringify({ overrides }) }),
    ];
    copyFileSync(tarball, download);

    const user = userOf(site, folder, today);
    const [, start] = /^```sh\n(pnpm init\n[^]*?)^```/m.exec(read("docs", "start.md"));
    const printed = user(`git init --quiet\n${start.replace(/<tarball>/, download)}`);
    assert.match(followSteps(site, folder, printed, today), /is valid/);
    const stackFile = parseDocument(readFileSync(join(folder, "Pulumi.dev.yaml"), "utf8"));
    assert.equal(stackFile.getIn(["config", "hypershift:platform"]), "openstack");

    // A workflow has only what was committed, and neither the download nor the first folder.
    const clone = folderWith();
    user(
      `git add --all && git -c user.name=test -c user.email=test@example.com commit --quiet -m Start && git clone --quiet . ${clone}`,
    );
    for (const path of [download, folder]) rmSync(path, { recursive: true });
    const { sandbox } = parse(readFileSync(site.layout.cloudsFile, "utf8")).clouds;
    const deploy = job(clone, { ...site.env, ...today });
    const secrets = {
      KUBECONFIG_TEXT: readFileSync(site.layout.kubeconfig, "utf8"),
      CLOUDS_YAML_TEXT: stringify({ clouds: { openstack: sandbox, sandbox } }),
    };
    for (const id of ["install", "pulumi", "report", "status"]) {
      const { status, output } = deploy.step(id, { ...secrets, STACK: "dev", ACTION: "up" });
      assert.equal(status, 0, output);
    }
    assert.equal(deploy.outputs().pulumi, TODAY.sdk);
    assert.match(deploy.file("summary"), /### up of dev[^]*### status of dev[^]*1 cluster: 1 ready\./);

    writeFiles(clone, { "clouds.yaml": secrets.CLOUDS_YAML_TEXT });
    const colleague = userOf(site, clone, { ...today, OS_CLIENT_CONFIG_FILE: join(clone, "clouds.yaml") });
    assert.equal(colleague("node --version; pulumi version"), `v${TODAY.node}\nv${ENGINES.newest}\n`);
    assert.equal(JSON.parse(colleague("pulumi stack output --stack dev --json")).clusters.web.status, "ready");
    const owned = () =>
      site.kubectl([
        "get",
        "secrets,configmaps,deployments,hostedclusters,nodepools",
        "--all-namespaces",
        "--output=name",
        `--selector=pulumi-hypershift/stack=${stackFile.getIn(["config", "hypershift:owner"])}`,
      ]);
    assert.match(owned(), /^hostedcluster.*\/web$/m);
    colleague("pulumi preview --stack dev --expect-no-changes");
    colleague("pulumi destroy --stack dev --yes --skip-preview");
    assert.equal(owned(), "");
  });

  it("installs from git, with its command, and brings a stack file's cluster up and down", async () => {
    // The project keeps its SDKs, which saves installing them again.
    const folder = writeFiles(project, { "index.ts": withStackFile });
    rmSync(join(folder, "node_modules", "pulumi-hypershift"), { recursive: true });
    install(folder, `git+file://${CHECKOUT}#${run(["git", "rev-parse", "HEAD"], CHECKOUT).trim()}`);
    assert.match(readFileSync(join(folder, "package.json"), "utf8"), /"pulumi-hypershift": "git\+file:/);
    const stack = await site.stack("stack-file", sandboxConfig({ shop: cluster() }), { folder });
    writeFiles(folder, { "clouds.yaml": readFileSync(site.layout.cloudsFile) });
    await upAndDown(stack, ({ clusters }) => clusters.shop.status, "ready");
    assert.match(
      run([join(folder, "node_modules/.bin/pulumi-hypershift"), "render", "Pulumi.stack-file.yaml"], folder),
      /kind: HostedCluster/,
    );

    // The nightly job finds the command that npm installed, which misses the destroyed cluster.
    const nightly = job(folder, { ...site.env, KUBECONFIG_TEXT: readFileSync(site.layout.kubeconfig, "utf8") });
    const { status, output } = nightly.step("status", { STACK: "stack-file" });
    assert.equal(status, 1, output);
    assert.match(nightly.file("summary"), /1 cluster: 1 missing\./, output);

    // A workflow could not build the package from git, so `init` has npm take it from the repository's own tarball.
    const user = userOf(site, folder);
    user(/^ +(npm install .*)/m.exec(user("npx --no-install pulumi-hypershift init --platform kubevirt"))[1]);
    assert.match(user("cat package-lock.json"), /"resolved": "file:vendor\/pulumi-hypershift-/);
  });
});
