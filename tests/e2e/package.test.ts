import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { CHECKOUT } from "../../sandbox/layout";
import { folderWith, writeFiles } from "../support/files";
import { cluster, pullSecret, sandboxConfig } from "./support/configs";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const read = (...path) => readFileSync(join(CHECKOUT, ...path), "utf8");
const run = ([program, ...args], cwd) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe", timeout: 500_000 });

/** The manual's two programs, so that what it shows is what is tested. */
const [withStackFile, withComponents] = [...read("docs", "library.md").matchAll(/^```ts\n([^]*?)^```/gm)].map(
  ([, code]) => code,
);

/** An empty project with the package, and the SDKs at the versions for which the sandbox has plugins. */
function consumer(source, program) {
  const { devDependencies } = JSON.parse(read("package.json"));
  const sdks = ["pulumi", "kubernetes", "command", "random", "tls", "openstack"].map((name) => `@pulumi/${name}`);
  const folder = folderWith({ "package.json": "{}", "Pulumi.yaml": read("Pulumi.yaml"), "index.ts": program });
  const pinned = [...sdks, "tsx"].map((name) => `${name}@${devDependencies[name]}`);
  run(["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source, ...pinned], folder);
  return folder;
}

describe("the package, outside the checkout", () => {
  const site = useSite("package");
  let fromTarball;

  async function upAndDown(stack, statusOf, expected) {
    await stack.up();
    assert.equal(statusOf(await stack.outputs()), expected);
    await stack.destroy();
    assert.deepEqual(site.objectsOf(stack), []);
  }

  it("packs compiled code alone, and installs no other cloud's SDK", () => {
    const destination = folderWith();
    const [{ filename, files }] = JSON.parse(
      run(["npm", "pack", "--json", "--silent", "--pack-destination", destination], CHECKOUT),
    );
    const unexpected = files
      .map(({ path }) => path)
      .filter((path) => !/^dist\/(library|(cli|components|platforms|stacks)\/.*)\.(js|d\.ts)$/.test(path));
    assert.deepEqual(unexpected.sort(), ["README.md", "package.json", "stack.schema.json", "step.js"]);
    fromTarball = consumer(join(destination, filename), withComponents.replace('"lab"', '"sandbox"'));
    assert.deepEqual(
      ["@pulumi/azure-native", "ibm-cloud-sdk-core"].filter((name) =>
        existsSync(join(fromTarball, "node_modules", name)),
      ),
      [],
    );
  });

  it("has types that check the manual's program, with a doc comment and a default on every optional argument", () => {
    writeFiles(fromTarball, { "wrong.ts": withComponents.replace("replicas: 2", 'replicas: "two"') });
    const options = {
      strict: true,
      noEmit: true,
      module: ts.ModuleKind.Node16,
      target: ts.ScriptTarget.ES2022,
    };
    const program = ts.createProgram(
      ["index.ts", "wrong.ts"].map((file) => join(fromTarball, file)),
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
    const stack = await site.stack(
      "components",
      { pullSecret: secure(pullSecret("bG9naW4=")) },
      { folder: fromTarball },
    );
    await site.simulate({ "web.no-ingress": "yes" });
    await upAndDown(stack, ({ status }) => status, "available");
  });

  it("installs from git, with its command, and brings a stack file's cluster up and down", async () => {
    const folder = consumer(
      `git+file://${CHECKOUT}#${run(["git", "rev-parse", "HEAD"], CHECKOUT).trim()}`,
      withStackFile,
    );
    const stack = await site.stack("stack-file", sandboxConfig({ shop: cluster() }), { folder });
    writeFiles(folder, { "clouds.yaml": readFileSync(site.layout.cloudsFile) });
    await upAndDown(stack, ({ clusters }) => clusters.shop.status, "ready");
    assert.match(
      run([join(folder, "node_modules/.bin/pulumi-hypershift"), "render", "Pulumi.stack-file.yaml"], folder),
      /kind: HostedCluster/,
    );
  });
});
