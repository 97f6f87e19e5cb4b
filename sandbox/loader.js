// Runs TypeScript as `tsx/cjs` does, for the thousands of short processes that the sandbox and the tests start.
// Most of such a process's time goes into compiling the same modules again, which Node 20 cannot avoid by itself.
// So this keeps each module's JavaScript and V8's bytecode on disk, until the module's file changes.
const { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } = require("node:fs");
const { createHash } = require("node:crypto");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const v8 = require("node:v8");
const { Script } = require("node:vm");

const CHECKOUT = dirname(__dirname);
const CACHE = join(CHECKOUT, ".sandbox", "compiled", process.version);

/** Pulumi kills its plugins, so what they have compiled cannot wait for their exit. */
const SAVE_AFTER_MS = 300;

/** The `.ts` files lose their line numbers, unless Node is asked for source maps. It then compiles everything itself. */
const wantsSourceMaps = process.sourceMapsEnabled;

const loadJavaScript = Module._extensions[".js"];
const unsaved = [];

function toJavaScript(file, source = readFileSync(file, "utf8")) {
  if (!file.endsWith(".ts")) return source;
  return require("esbuild").transformSync(source, {
    sourcefile: file,
    loader: "ts",
    format: "cjs",
    target: `node${process.versions.node}`,
    sourcemap: wantsSourceMaps && "inline",
    tsconfigRaw: { compilerOptions: { strict: true } },
  }).code;
}

const digest = (text) => createHash("sha1").update(text).digest("hex");

const LOADER_STAMP = digest(readFileSync(__filename));

/** A package's file goes by its times. A source file goes by its text, since tests write the same ones over and over. */
function identify(file) {
  if (file.includes("/node_modules/")) {
    const { size, mtimeMs, ctimeMs } = statSync(file);
    return { stamp: `${LOADER_STAMP} ${size} ${mtimeMs} ${ctimeMs}` };
  }
  const source = readFileSync(file, "utf8");
  return { stamp: `${LOADER_STAMP} ${digest(source)}`, source };
}

/** An entry is a line with the stamp and the code's length, then the code, and then the bytecode. */
function readEntry(path, stamp) {
  try {
    const bytes = readFileSync(path);
    const start = bytes.indexOf("\n") + 1;
    const [savedStamp, length] = bytes.toString("latin1", 0, start).split(";");
    const end = start + Number(length);
    if (savedStamp === stamp) return { code: bytes.toString("utf8", start, end), bytecode: bytes.subarray(end) };
  } catch {
    // The module has not been compiled yet.
  }
}

/** It runs late, because the bytecode then includes the functions that have been called. */
function save() {
  try {
    for (const { path, stamp, code, script } of unsaved.splice(0)) {
      const text = Buffer.from(`${stamp};${Buffer.byteLength(code)}\n${code}`);
      mkdirSync(CACHE, { recursive: true });
      writeFileSync(`${path}.${process.pid}`, Buffer.concat([text, script?.createCachedData() ?? Buffer.alloc(0)]));
      renameSync(`${path}.${process.pid}`, path);
    }
  } catch {
    // A user who may not write here only runs more slowly.
  }
}

function saveSoon(entry) {
  if (unsaved.push(entry) === 1) setTimeout(save, SAVE_AFTER_MS).unref();
}

/** Gives nothing for what only Node can compile: an ES module, and code that imports one. */
function compile(file, code, cachedData) {
  if (cachedData?.length === 0 || (!cachedData && /(?<![\w.])import\(/.test(code))) return undefined;
  try {
    return new Script(Module.wrap(code.replace(/^#!/, "//")), { filename: file, cachedData });
  } catch {
    return undefined;
  }
}

/**
 * Pulumi's SDK loads TypeScript's compiler and npm's installer, a third of all that a program loads, in case it must
 * serialize a function. This loads them when they are first used.
 */
function requireFor(module) {
  if (!module.filename.includes("/@pulumi/pulumi/runtime/closure/")) return (id) => module.require(id);
  const onFirstUse = (id) => new Proxy({}, { get: (_, key) => key === "__esModule" || module.require(id)[key] });
  return (id) => (/^@npmcli\/arborist$|\/typescript-shim$/.test(id) ? onFirstUse(id) : module.require(id));
}

function load(module, file) {
  const isTypeScript = file.endsWith(".ts");
  const byNode = (code) => (isTypeScript ? module._compile(code, file, "commonjs") : loadJavaScript(module, file));
  const isLasting = file.startsWith(CHECKOUT) || file.includes("/node_modules/");
  if (wantsSourceMaps || !isLasting) return byNode(isTypeScript && toJavaScript(file));

  const path = join(CACHE, digest(`${v8.cachedDataVersionTag()} ${file}`));
  const { stamp, source } = identify(file);
  const entry = readEntry(path, stamp);
  const code = entry?.code ?? toJavaScript(file, source);
  const script = compile(file, code, entry?.bytecode);
  if (!entry || script?.cachedDataRejected) saveSoon({ path, stamp, code, script });
  if (!script) return byNode(code);

  let ownRequire;
  const require = Object.assign(requireFor(module), {
    resolve: (id, options) => (ownRequire ??= Module.createRequire(file)).resolve(id, options),
    main: process.mainModule,
    cache: Module._cache,
    extensions: Module._extensions,
  });
  script.runInThisContext().call(module.exports, module.exports, require, module, file, dirname(file));
}

// Bytecode holds only for the V8 flags under which it is saved, and Pulumi's SDK sets one while it loads.
const { setFlagsFromString } = v8;
v8.setFlagsFromString = (flags) => {
  save();
  setFlagsFromString(flags);
};

Module._extensions[".ts"] = Module._extensions[".js"] = load;
// The steps' entry point asks for tsx, which would take over from this loader.
const tsx = require.resolve("tsx/cjs");
Module._cache[tsx] ??= Object.assign(new Module(tsx), { loaded: true });
process.on("exit", save);
