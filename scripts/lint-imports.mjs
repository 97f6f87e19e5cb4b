import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ts from "typescript";

// An ESLint rule: no file or folder may import, however indirectly, one that imports it. Types and `require` count too.

const ROOT = resolve(import.meta.dirname, "..");

/** Each of these may import only those before it. */
const LAYERS = ["components", "platforms", "stacks", "library.ts", "index.ts", "cli", "scripts"];

const isFile = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.isFile();

/** The files of this package that a file imports, each with the position of the import in the text. */
function importsOf(file, text) {
  return ts.preProcessFile(text, true, true).importedFiles.flatMap(({ fileName, pos }) => {
    const base = join(dirname(file), fileName);
    const target = fileName.startsWith(".") && [`${base}.ts`, join(base, "index.ts")].find(isFile);
    return target ? [{ target, pos }] : [];
  });
}

/** The two sibling files or folders that an import joins: each path, cut after the first part in which they differ. */
function entriesOf(file, target) {
  const [from, to] = [file.split(sep), target.split(sep)];
  const depth = from.findIndex((part, index) => part !== to[index]) + 1;
  return [from.slice(0, depth).join("/"), to.slice(0, depth).join("/")];
}

function readGraph() {
  const graph = new Map();
  const folders = [...LAYERS, "sandbox"].filter((layer) => !layer.endsWith(".ts"));
  const files = folders.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  for (const file of files.filter((name) => name.endsWith(".ts"))) {
    for (const { target } of importsOf(file, readFileSync(join(ROOT, file), "utf8"))) {
      const [from, to] = entriesOf(file, target);
      graph.set(from, (graph.get(from) ?? new Set()).add(to));
    }
  }
  return graph;
}

function pathBetween(graph, from, to, seen = new Set()) {
  if (from === to) return [to];
  seen.add(from);
  for (const next of graph.get(from) ?? []) {
    const rest = seen.has(next) ? undefined : pathBetween(graph, next, to, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

function problemOf(graph, file, target) {
  const [from, to] = entriesOf(file, target);
  if (LAYERS.includes(from) && !LAYERS.slice(0, LAYERS.indexOf(from)).includes(to))
    return `${from} may not import ${to}. Imports go one way: see docs/architecture.md.`;
  const [, platform, below] = target.split(sep);
  if (target.startsWith("platforms") && below && !file.startsWith(join("platforms", platform))) {
    const entry = file === join("platforms", "index.ts") ? "index.ts" : "public";
    const mayLookInside = file === "library.ts";
    if (below !== entry && !mayLookInside) return `Reach a platform through platforms/index.ts, or its public/ folder.`;
  }
  const cycle = pathBetween(graph, to, from);
  return cycle && `This import closes a cycle: ${[from, ...cycle].join(" -> ")}.`;
}

let graph;

export const oneWayImports = {
  create: (context) => ({
    Program() {
      const file = relative(ROOT, context.filename);
      for (const { target, pos } of importsOf(file, context.sourceCode.text)) {
        const message = problemOf((graph ??= readGraph()), file, target);
        if (message) context.report({ loc: context.sourceCode.getLocFromIndex(pos), message });
      }
    },
  }),
};
