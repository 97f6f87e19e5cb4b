import { chmodSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";
import { withCommentsOfCopies, withDocComments } from "./documented-source";

// Compiles the package into dist/. A checkout never needs this: it runs the source.

const ROOT = resolve(__dirname, "..");
const DIST = join(ROOT, "dist");

const { config } = ts.readConfigFile(join(ROOT, "tsconfig.json"), ts.sys.readFile);
const { options, fileNames } = ts.parseJsonConfigFileContent(
  { ...config, include: ["library.ts", "cli", "components", "platforms", "stacks"] },
  ts.sys,
  ROOT,
);
// `npm run typecheck` checks the types. Here that would only slow down each install from git.
const emitOptions = {
  ...options,
  rootDir: ROOT,
  outDir: DIST,
  noCheck: true,
  incremental: false,
  tsBuildInfoFile: undefined,
};

const host = ts.createCompilerHost(emitOptions);
host.readFile = (file) => {
  const text = ts.sys.readFile(file);
  return text && fileNames.includes(file) ? withDocComments(file, text) : text;
};

rmSync(DIST, { recursive: true, force: true });
const declarations = new Map<string, string>();
const { diagnostics } = ts
  .createProgram(fileNames, emitOptions, host)
  .emit(undefined, (file, text) =>
    file.endsWith(".d.ts") ? declarations.set(file, text) : ts.sys.writeFile(file, text),
  );
if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, host));
for (const [file, text] of withCommentsOfCopies(declarations)) ts.sys.writeFile(file, text);
chmodSync(join(DIST, "cli", "main.js"), 0o755);
