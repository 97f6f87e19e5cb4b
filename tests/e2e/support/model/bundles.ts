import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { stringify } from "yaml";
import { CHECKOUT } from "../../../../sandbox/layout";
import { writeLauncher } from "../../../../sandbox/processes";
import { pluginVersion } from "../../../../sandbox/tools/versions";
import { writeFiles } from "../../../support/files";

// Most of a short run goes on finding and compiling modules, in the program, in each step and in each stand-in plugin.
// So each of them runs here from one file, made from the checkout's source, with the code that V8 compiled last time.

const PLUGINS = ["command", "random", "tls", "openstack"];

const ENTRIES = {
  // The program must share one copy of the SDK with the script that runs it.
  program: `globalThis.loadProgram = () => require("./index"); require("@pulumi/pulumi/cmd/run");`,
  step: `require("./stacks/step-main");`,
  ...Object.fromEntries(PLUGINS.map((name) => [name, `require("./sandbox/plugins/${name}");`])),
};

/** What an OpenStack stack in JavaScript never loads. */
const UNUSED = ["typescript", "ts-node", "@pulumi/azure-native", "@pulumi/azuread", "ibm-cloud-*"];

/** The SDK spends a second on what only dynamic providers and source maps need. The product has neither. */
const withoutSlowModules = {
  name: "without-slow-modules",
  setup: (builder) =>
    builder.onLoad(
      { filter: /closure\/(serializeClosure|codePaths|v8Hooks)\.js$|source-map-support\/register/ },
      () => ({
        contents: "exports.isInitializedAsync = async () => {};",
      }),
    ),
};

/** A plugin never exits by itself, so the compiled code is saved by a timer too. */
const LOADER = `
const fs = require("node:fs");
const file = __filename.replace(/\\.js$/, ".bundle");
const cachedData = fs.existsSync(file + ".v8") ? fs.readFileSync(file + ".v8") : undefined;
const script = new (require("node:vm").Script)(fs.readFileSync(file, "utf8"), { filename: file, cachedData });
const save = () => {
  fs.writeFileSync(file + process.pid, script.createCachedData());
  fs.renameSync(file + process.pid, file + ".v8");
};
if (!cachedData) process.on("exit", save), setTimeout(save, 2000).unref();
script.runInThisContext()(require, module, exports, __filename, __dirname);
`;

/** Makes the bundles, and has the sandbox's stand-in plugins start from them. */
export async function bundle(layout) {
  for (const [name, contents] of Object.entries(ENTRIES)) {
    await build({
      stdin: { contents, resolveDir: CHECKOUT },
      outfile: layout.path("bundles", `${name}.bundle`),
      bundle: true,
      platform: "node",
      legalComments: "none",
      external: UNUSED,
      plugins: [withoutSlowModules],
      banner: { js: "(function (require, module, exports, __filename, __dirname) {" },
      footer: { js: "})" },
      logLevel: "error",
    });
    writeFileSync(layout.path("bundles", `${name}.js`), LOADER);
  }
  for (const name of PLUGINS) {
    const folder = layout.path("pulumi", "plugins", `resource-${name}-v${pluginVersion(name)}`);
    writeLauncher(join(folder, `pulumi-resource-${name}`), [
      "env",
      `SANDBOX_CLOUDS_FILE=${layout.cloudsFile}`,
      process.execPath,
      layout.path("bundles", `${name}.js`),
    ]);
  }
}

/** Makes a project's program and steps run from the bundles. */
export function useBundles(layout, folder) {
  const load = (name) => `require(${JSON.stringify(layout.path("bundles", `${name}.js`))});\n`;
  const runtime = { name: "nodejs", options: { typescript: false, nodeargs: "--no-opt --max-semi-space-size=64" } };
  writeFiles(folder, {
    "Pulumi.yaml": stringify({ name: "hypershift", main: "program.js", runtime }),
    "package.json": JSON.stringify({ name: "pulumi-hypershift", exports: { "./step": "./step.js" } }),
    "program.js": "module.exports = loadProgram();\n",
    "step.js": load("step"),
    "node_modules/@pulumi/pulumi/cmd/run.js": load("program"),
  });
}
