import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../common/json";
import { run } from "../processes";
import { toolPath } from "./cache";
import { ENGINES, TODAY, VERSIONS } from "./versions";

// The way that needs package registries only: conda-forge's builds, and Go modules for what it lacks.

const CONDA_PACKAGES = [
  `pulumi-core=${VERSIONS.pulumi}`,
  `kubernetes-server=${VERSIONS.kubernetes}`,
  `kubernetes-client=${VERSIONS.kubernetes}`,
  "etcd",
  "actionlint",
];

let condaBin: Promise<string> | undefined;

export async function fromConda(tool: string): Promise<string> {
  return join(await (condaBin ??= condaEnvironment("Pulumi, etcd and the Kubernetes servers", CONDA_PACKAGES)), tool);
}

/** It has a prefix of its own, since only some tests need it. */
export async function nodeFromConda(): Promise<string> {
  return join(await condaEnvironment(`Node ${TODAY.node}`, [`nodejs=${TODAY.node}`]), "node");
}

/** Installs packages once, and gives the folder of their programs. */
export async function condaEnvironment(what: string, packages: readonly string[]): Promise<string> {
  const prefix = toolPath(`conda-${sha256(packages.join()).slice(0, 12)}`);
  const complete = join(prefix, "complete");
  if (!existsSync(complete)) {
    console.error(`Installing ${what} from conda-forge. This takes up to a minute.`);
    rmSync(prefix, { recursive: true, force: true });
    await run([
      "micromamba",
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--override-channels",
      "--channel",
      "conda-forge",
      ...packages,
    ]);
    writeFileSync(complete, "");
  }
  return join(prefix, "bin");
}

interface GoBuild {
  /** A folder of `go/`. */
  readonly module: string;
  readonly minutes: number;
  readonly main: string;
  readonly linkerFlags?: readonly string[];
  readonly tags?: string;
}

const GO_PROGRAMS = {
  pulumi: {
    module: "engine",
    minutes: 4,
    main: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
    linkerFlags: ["-X", `github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${ENGINES.newest}`],
  },
  "pulumi-language-nodejs": {
    module: "language-nodejs",
    minutes: 1,
    main: "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
  },
  "pulumi-resource-kubernetes": { module: "kubernetes", minutes: 6, main: "." },
  "pulumi-resource-openstack": { module: "openstack", minutes: 4, main: "." },
  // The tag leaves Envoy's API out of Google's storage client, which Velero links and never uses here.
  velero: { module: "velero", minutes: 3, main: ".", tags: "disable_grpc_modules" },
  "velero-plugin-for-aws": {
    module: "velero",
    minutes: 1,
    main: "github.com/vmware-tanzu/velero-plugin-for-aws/velero-plugin-for-aws",
    tags: "disable_grpc_modules",
  },
} satisfies Record<string, GoBuild>;

export type GoProgram = keyof typeof GO_PROGRAMS;

export async function fromGo(program: GoProgram): Promise<string> {
  const { module, minutes, main, linkerFlags = [], tags = "" }: GoBuild = GO_PROGRAMS[program];
  const source = join(__dirname, "go", module);
  const files = readdirSync(source, { recursive: true, encoding: "utf8" })
    .sort()
    .map((file) => join(source, file));
  const digest = sha256(files.map((file) => (statSync(file).isFile() ? readFileSync(file, "utf8") : "")).join());
  const binary = toolPath(`${module}-${digest.slice(0, 12)}`, program);
  if (existsSync(binary)) return binary;

  console.error(`Building ${program}. This happens once, and takes up to ${minutes} min on two cores.`);
  const partial = `${binary}.${process.pid}`;
  // Unoptimized, since compiling is most of the cost and these programs mostly wait.
  const flags = ["-buildvcs=false", "-gcflags=all=-N -l -dwarf=false", ["-ldflags=-s -w", ...linkerFlags].join(" ")];
  await run(["go", "build", ...flags, `-tags=${tags}`, "-o", partial, main], { cwd: source });
  renameSync(partial, binary);
  console.error(`Built ${program}.`);
  return binary;
}
