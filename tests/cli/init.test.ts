import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { satisfies } from "semver";
import { init } from "../../cli/init";
import { TARBALL } from "../../cli/init/own-package";
import { packagesFor } from "../../cli/init/packages";
import { PLATFORM_NAMES } from "../../platforms";
import { CHECKOUT } from "../../sandbox/layout";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { folderWith, writeFiles } from "../support/files";
import { CLOUDS, SSH_KEY } from "../support/stacks";

/** With a tarball in place, `init` builds none. The end-to-end tests cover the packing. */
const repository = (files = {}) => folderWith({ [TARBALL]: "packed", ...files });
const read = (...path) => readFileSync(join(...path), "utf8");

function contentsOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, read(folder, path)]));
}

describe("init", () => {
  const options = { platform: "kubevirt", stack: "dev" };

  for (const platform of PLATFORM_NAMES) {
    it(`writes a stack for ${platform} that passes check with no warning, given the files that it asks for`, async () => {
      const folder = repository();
      const printed = await init(folder, { platform, stack: "dev" });
      // The workflows need a kubeconfig, which a lab has only once it is built.
      assert.equal(printed.includes("pull-requests.md"), platform !== "libvirt");
      assert.equal(/^dev$/m.test(read(folder, ".github/stacks.txt")), platform !== "libvirt");
      assert.doesNotMatch(printed, /Warning/);
      const inputs = Object.entries({ "clouds.yaml": CLOUDS, "id_ed25519.pub": SSH_KEY });
      writeFiles(folder, Object.fromEntries(inputs.filter(([name]) => printed.includes(`     ${name} `))));
      const text = read(folder, "Pulumi.dev.yaml");
      writeFiles(folder, { "Pulumi.dev.yaml": `${text}  hypershift:pullSecret: { secure: sealed }\n` });
      const before = process.cwd();
      process.chdir(folder);
      try {
        const stack = readStackFile("Pulumi.dev.yaml");
        assert.deepEqual([...stack.warnings, ...stack.strayKeys, ...stackConcerns(stack.platform, stack.config)], []);
      } finally {
        process.chdir(before);
      }
      assert.ok(existsSync(join(CHECKOUT, /pulumi-hypershift\/(docs\/\S+)/.exec(text)[1])));
    });
  }

  it("copies all of this repository's workflows and its role, and lists the stack", async () => {
    const folder = repository();
    await init(folder, options);
    const { "stacks.txt": list, ...copied } = contentsOf(join(folder, ".github"));
    const { "stacks.txt": ownList, ...source } = contentsOf(join(CHECKOUT, ".github"));
    assert.deepEqual(copied, source);
    assert.match(list, /^(#.*\n)+dev\n$/);
    const withoutComments = (text) => text.replace(/^#.*\n/gm, "");
    assert.equal(
      withoutComments(read(folder, "preview-role.yaml")),
      withoutComments(read(CHECKOUT, "examples/preview-role.yaml")),
    );
  });

  it("gives each repository's stack an owner of its own, which fits even the longest name", async () => {
    const stack = "a".repeat(40);
    const owners = [];
    for (const folder of [repository(), repository()]) {
      await init(folder, { ...options, stack });
      owners.push(/hypershift:owner: (.*)/.exec(read(folder, `Pulumi.${stack}.yaml`))[1]);
    }
    assert.ok(owners[0] !== owners[1] && owners[0].length <= 63, owners.join());
  });

  it("changes no file that exists, and prints what those lack", async () => {
    const folder = repository({
      ".gitignore": "node_modules/\r\n*.tgz",
      "package.json": '{ "type": "module", "dependencies": { "tsx": "4" } }',
      "package-lock.json": "{}",
      ".github/stacks.txt": "stage # and prod, soon\n",
      ".github/workflows/drift.yml": "mine",
      ".git/HEAD": "",
    });
    const before = contentsOf(folder);
    const printed = await init(folder, { platform: "Azure", stack: "prod" });
    const after = contentsOf(folder);
    assert.deepEqual({ ...after, ...before }, after);
    assert.match(printed, /Left as they were:\n {2}\.gitignore\n {2}\.github\/workflows\/drift\.yml\n/);
    assert.match(printed, /'' 'pull-secret\*\.json' .* '!pulumi-hypershift-\*\.tgz' >> \.gitignore/);
    assert.match(printed, /add prod to a line of \.github\/stacks\.txt that starts with "approve:"/);
    assert.match(
      printed,
      /npm pkg set type=commonjs\n +npm install --ignore-scripts \.\/vendor\/.*"@pulumi\/azure-native@/,
    );
    assert.doesNotMatch(printed, /git init|"tsx@|@pulumi\/openstack/);
  });

  it("keeps in a new list the stacks that the workflows deploy without one", async () => {
    const cases = [
      [["stage", "prod"], "lab", "stage\nlab\napprove: prod\n"],
      [["prod", "other"], "stage", "stage\napprove: prod\n"],
      [["stage"], "prod-eu", "stage\napprove: prod-eu\n"],
    ];
    for (const [present, stack, list] of cases) {
      const folder = repository(Object.fromEntries(present.map((name) => [`Pulumi.${name}.yaml`, ""])));
      await init(folder, { ...options, stack });
      assert.equal(read(folder, ".github/stacks.txt").replace(/^#.*\n/gm, ""), list);
    }
  });

  it("says where in an existing list the stack belongs, unless it is there", async () => {
    const printedFor = (stack) =>
      init(repository({ ".github/stacks.txt": "lab\napprove: prod\n" }), { ...options, stack });
    const printed = await printedFor("stage");
    assert.match(printed, /add stage to a suitable line of \.github\/stacks\.txt, above any "approve:" line/);
    assert.doesNotMatch(printed, />> \.github/);
    assert.doesNotMatch(await printedFor("prod"), /add prod/);
  });

  it("warns if the deploy.yml that it keeps does not read the list", async () => {
    const path = ".github/workflows/deploy.yml";
    assert.match(
      await init(repository({ [path]: "jobs: {}" }), options),
      /Warning: .*deploy\.yml does not call stacks\.yml/,
    );
    assert.doesNotMatch(await init(repository({ [path]: read(CHECKOUT, path) }), options), /Warning/);
  });

  it("warns in a repository's subfolder, where GitHub reads no workflow", async () => {
    const root = repository({ ".git/HEAD": "", [`clusters/${TARBALL}`]: "packed" });
    assert.match(await init(join(root, "clusters"), options), /Warning: GitHub reads workflows only at the top/);
    assert.doesNotMatch(await init(root, options), /Warning/);
  });

  it("writes nothing when it refuses", async () => {
    const refusals = [
      [
        {},
        { platform: undefined },
        /--platform is required\. Choose one of agent, azure, kubevirt, libvirt, openstack/,
      ],
      [{}, { platform: "aws" }, /--platform cannot be "aws"/],
      [{}, { stack: "../up" }, /--stack cannot be "\.\.\/up"/],
      [{}, { stack: "Approve" }, /--stack cannot be "Approve", since/],
      [{ "Pulumi.dev.yaml": "" }, {}, /Pulumi\.dev\.yaml exists\. To add another stack, name it with --stack/],
      [{ "index.ts": "other();" }, {}, /index\.ts belongs to another program/],
      [{ "Pulumi.yaml": "runtime: python" }, {}, /Pulumi\.yaml belongs to another program/],
      [{ "package.json": "{" }, {}, /package\.json is not a JSON object/],
    ];
    for (const [files, given, message] of refusals) {
      const folder = folderWith(files);
      await assert.rejects(init(folder, { ...options, ...given }), message);
      assert.deepEqual(contentsOf(folder), files);
    }
  });

  describe("and the dependency on this package", () => {
    function installedFrom(source, { isThisPackage = true } = {}) {
      const manifest = JSON.stringify({ dependencies: { "pulumi-hypershift": source } });
      const folder = folderWith({ "package.json": manifest, "here.tgz": "", "pnpm-lock.yaml": "" });
      mkdirSync(join(folder, "node_modules"));
      symlinkSync(isThisPackage ? CHECKOUT : folderWith(), join(folder, "node_modules", "pulumi-hypershift"));
      const { needsTarball, commands } = packagesFor(folder, []);
      assert.equal(commands[0].startsWith(`pnpm add --ignore-scripts ./${TARBALL} `), needsTarball);
      return needsTarball ? "replaced" : "kept";
    }

    it("is a tarball in the repository, beside an SDK that this Node can run", () => {
      const dependenciesOn = (node) => JSON.parse(packagesFor(folderWith(), [], node).manifest).dependencies;
      assert.equal(dependenciesOn("24.1.0")["pulumi-hypershift"], `file:${TARBALL}`);
      assert.deepEqual(
        ["20.19.0", "22.0.0"].map((node) => dependenciesOn(node)["@pulumi/pulumi"][0]),
        ["~", "^"],
      );
    });

    it("comes with OpenStack's SDK 5, or with 3 where a registry has no other", () => {
      const { dependencies } = JSON.parse(packagesFor(folderWith(), ["@pulumi/openstack"]).manifest);
      for (const version of ["3.15.2", "5.5.1"]) assert.ok(satisfies(version, dependencies["@pulumi/openstack"]));
    });

    it("stays only if a clone would get the running package from it", () => {
      for (const source of ["file:here.tgz", "https://example.com/a.tgz"]) assert.equal(installedFrom(source), "kept");
      for (const source of [
        "file:../here.tgz",
        "file:/here.tgz",
        "file:gone.tgz",
        "file:../checkout",
        "github:team/fork",
        "^0.1.0",
      ])
        assert.equal(installedFrom(source), "replaced", source);
      assert.equal(installedFrom("file:here.tgz", { isThisPackage: false }), "replaced");
    });
  });
});
