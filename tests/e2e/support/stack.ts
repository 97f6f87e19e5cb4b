import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createCipheriv, pbkdf2Sync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse, stringify } from "yaml";
import { CHECKOUT, LOADER } from "../../../sandbox/layout";
import { createProject } from "../../../sandbox/projects";
import { getToday } from "../../../sandbox/tools/today";
import { getEngine } from "../../../sandbox/tools/tools";
import { stackFileText } from "../../support/files";

const { encryptionsalt } = parse(readFileSync(join(CHECKOUT, "Pulumi.dev.yaml"), "utf8"));
let key;

/** What `pulumi config set --secret` would write, without a run of Pulumi for each value. */
export function secure(text) {
  key ??= pbkdf2Sync("sandbox", Buffer.from(encryptionsalt.split(":")[1], "base64"), 1_000_000, 32, "sha256");
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  const sealed = Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  return { secure: `v1:${nonce.toString("base64")}:${sealed.toString("base64")}` };
}

/** A stack in a project of its own. Edit `config` between runs; `env` adds variables to every run. */
export class Stack {
  /** Everything that Pulumi has printed for this stack. */
  transcript = "";
  env = {};
  /** A run that hangs is killed after this long, and fails with its output. */
  limitSeconds = 300;
  /** The site's engine, until `useEngine` chooses another. */
  program = "pulumi";

  #speedUps = {};

  constructor(site, name, config, { copyOf, project = name, folder } = {}) {
    Object.assign(this, { site, name, config, folder: folder ?? createProject(site.layout, project, copyOf) });
    if (!folder && site.speedsUpRuns) this.#speedUp();
  }

  /** The program and its steps start through the sandbox's loader, and the Go programs collect garbage less often. */
  #speedUp() {
    const [file, preload] = [join(this.folder, "Pulumi.yaml"), `--require ${JSON.stringify(LOADER)}`];
    const project = parse(readFileSync(file, "utf8"));
    project.runtime.options.nodeargs = preload;
    writeFileSync(file, stringify(project));
    const nodeOptions = [process.env.NODE_OPTIONS, preload];
    this.#speedUps = { NODE_OPTIONS: nodeOptions.filter(Boolean).join(" "), GOGC: "400" };
    // Each Node process would parse these at its start, and none needs them on loopback.
    this.#speedUps.NODE_EXTRA_CA_CERTS = undefined;
  }

  /** Later runs use the "oldest" or the "newest" engine, whichever the site has. */
  async useEngine(engine) {
    this.program = await getEngine(engine);
    return this;
  }

  /** Later runs use the newest engine, Node and SDK. */
  async useToday() {
    const { nodeWithSdk } = await getToday(this.site.layout.path("today"));
    this.env = { ...this.env, PATH: nodeWithSdk + delimiter + this.site.env.PATH };
    return this.useEngine("newest");
  }

  /** Starts Pulumi. `done` gives its exit code and output, and `kill` ends it with its plugins as a power cut would. */
  start(args, env = {}) {
    writeFileSync(join(this.folder, `Pulumi.${this.name}.yaml`), stackFileText(this.config, { encryptionsalt }));
    const command = [
      ...(this.site.commandPrefix ?? []),
      this.program,
      ...args,
      "--non-interactive",
      "--stack",
      this.name,
    ];
    const options = { cwd: this.folder, env: { ...this.site.env, ...this.#speedUps, ...this.env, ...env } };
    const child = spawn(command[0], command.slice(1), options);
    const run = { output: "", stdout: "" };
    child.stdout.on("data", (chunk) => (run.stdout += chunk));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (run.output += chunk));
    const killAll = () => spawnSync("kill", ["-KILL", ...withDescendants(child.pid).map(String)]);
    const limit = setTimeout(killAll, this.limitSeconds * 1000);
    run.done = once(child, "close").then(([code]) => {
      clearTimeout(limit);
      return { code, output: run.output, stdout: run.stdout };
    });
    /** Ends the run and leaves its lock. The engine is stopped first, since finding its plugins takes a while. */
    run.cut = async () => {
      child.kill("SIGSTOP");
      killAll();
      await run.done;
      removeEmptyAttributes(this.site.layout.path("state"));
    };
    run.kill = async () => {
      await run.cut();
      await this.pulumi(["cancel", "--yes"]);
    };
    return run;
  }

  /** Runs Pulumi, asserts whether it succeeded, and gives its output. */
  async pulumi(args, { env, fails = false } = {}) {
    const { code, output, stdout } = await this.start(args, env).done;
    if (!args.includes("--show-secrets")) this.transcript += output;
    assert.notEqual(code, null, `pulumi ${args.join(" ")} was still running after ${this.limitSeconds} s:\n${output}`);
    assert.equal(code !== 0, fails, `pulumi ${args.join(" ")} exited with ${code}:\n${output}`);
    assert.doesNotMatch(output, /^\s+at .+:\d+:\d+\)?$/m, `a stack trace was printed:\n${output}`);
    return args.includes("--json") ? stdout : output;
  }

  async init() {
    await this.pulumi(["stack", "init"]);
    return this;
  }

  up({ flags = [], ...options } = {}) {
    return this.pulumi(["up", "--yes", "--skip-preview", ...flags], options);
  }

  preview({ flags = [], ...options } = {}) {
    return this.pulumi(["preview", ...flags], options);
  }

  expectNoChanges({ flags = [], ...options } = {}) {
    return this.preview({ flags: ["--expect-no-changes", ...flags], ...options });
  }

  destroy({ flags = [], ...options } = {}) {
    return this.pulumi(["destroy", "--yes", "--skip-preview", ...flags], options);
  }

  async outputs() {
    return JSON.parse(await this.pulumi(["stack", "output", "--json", "--show-secrets"]));
  }

  /** The state as it is stored, with its secrets encrypted. */
  stateText() {
    return readFileSync(this.site.layout.path("state", ".pulumi", "stacks", "hypershift", `${this.name}.json`), "utf8");
  }

  resources() {
    return JSON.parse(this.stateText()).checkpoint.latest?.resources ?? [];
  }

  /** Runs `action` with an edited config, then restores the present one. */
  async withEdit(edit, action) {
    const original = structuredClone(this.config);
    try {
      edit(this.config);
      return await action();
    } finally {
      this.config = original;
    }
  }

  assertNeverShown(...secrets) {
    // Inside a longer text, a secret has one of three base64 forms, by its offset.
    const encodings = (secret) =>
      [0, 1, 2].map((skip) => Buffer.from(secret.slice(skip)).toString("base64").slice(0, -4));
    for (const form of secrets.flatMap((secret) => [secret, ...encodings(secret)])) {
      assert.ok(!this.transcript.includes(form), `${form} is in Pulumi's output`);
      assert.ok(!this.stateText().includes(form), `${form} is in the state`);
    }
  }
}

/** The local backend does not write these side files atomically. This is the cure that docs/recovery.md gives. */
function removeEmptyAttributes(state) {
  const files = readdirSync(state, { recursive: true }).map((name) => join(state, name));
  for (const file of files) if (file.endsWith(".attrs") && statSync(file).size === 0) rmSync(file);
}

/** Pulumi gives each plugin a process group of its own, so they are found by their parent. */
function withDescendants(pid) {
  const table = execFileSync("ps", ["-e", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  const pairs = table.map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent) => pairs.filter(([, ppid]) => ppid === parent).flatMap(([child]) => [child, ...below(child)]);
  return [pid, ...below(pid)];
}
