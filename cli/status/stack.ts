import { basename, dirname, resolve } from "node:path";
import type { z } from "zod";
import { clusterField } from "../../components/hypershift/hosted-cluster-api";
import { poolField } from "../../components/hypershift/node-pool-api";
import { oneOf } from "../../components/input/fields";
import { readText, useInputFolder } from "../../components/input/files";
import { Invalid, listProblems, type Problem } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, valueAt } from "../../components/input/json";
import { parseRelease, type Release } from "../../components/input/release";
import { problemsOf } from "../../components/input/schema";
import { schemaUnder } from "../../components/input/walk";
import type { Timeouts } from "../../components/management/settings";
import { clusterName, poolName } from "../../components/platform/config";
import { ownerOfStack } from "../../components/run/mark";
import { PLATFORM_NAMES, platformNamed } from "../../platforms";
import { atItsSource, withClusterDefaults } from "../../stacks/config/cluster-defaults";
import { DEFAULT_PROJECT, projectSetting, readStackText } from "../../stacks/config/stack-file";
import { clusterSchemaOf } from "../../stacks/config/validate";
import { stackSchema } from "../../stacks/schema/stack";
import type { DeclaredCluster, DeclaredStack } from "./declared";

// `status` must work on a machine that lacks the stack's input files and its key. So it parses only the few keys that
// it needs, each with the schema's own field, and leaves the rest of the file unchecked.

/** One map of the stack file, with its schema. */
class Section {
  constructor(
    private readonly schema: z.core.$ZodType | undefined,
    readonly values: unknown,
    private readonly path: readonly string[],
    private readonly problems: Problem[],
  ) {}

  under(key: string): Section {
    const values = isPlainObject(this.values) ? this.values[key] : undefined;
    return new Section(schemaUnder(this.schema, key), values, [...this.path, key], this.problems);
  }

  /** The value or default of a key. A wrong value is recorded as a problem, and an absent one is not. */
  get<T = string>(key: string): T | undefined {
    const { schema, values, path } = this.under(key);
    const { data, error } = (schema as z.ZodType<T>).safeParse(values ?? undefined);
    if (error && values !== undefined) this.problems.push(...problemsOf(error, path.join(".")));
    return data;
  }

  entries(): [string, Section][] {
    if (isPlainObject(this.values)) return Object.keys(this.values).map((key) => [key, this.under(key)]);
    if (this.values)
      this.problems.push({ key: this.path.join("."), message: "is not a map. Write its entries by key." });
    return [];
  }
}

function releaseOf(overridden: unknown, release: string | undefined): Release | undefined {
  const written = typeof overridden === "string" ? overridden : release;
  return written ? parseRelease(written) : undefined;
}

/** The router's certificate is kept inside the hosted cluster, so only the stack file can show it. */
function ingressCertificate(ingress: unknown): DeclaredCluster["ingressCertificate"] {
  const [text, file] = [valueAt(ingress, "certificate"), valueAt(ingress, "certificateFile")];
  if (typeof file !== "string") return typeof text === "string" ? { text } : undefined;
  try {
    return { text: readText(file) };
  } catch {
    return {};
  }
}

/** A pool with no size in the file has nodes by default. */
function wantsNodes(pool: Section): boolean {
  const overrides = pool.under("overrides").values;
  const sizes = [
    poolField(overrides, "autoScaling.min"),
    valueAt(pool.values, "autoScaling.min"),
    poolField(overrides, "replicas"),
    valueAt(pool.values, "replicas"),
  ];
  return Number(sizes.find((size) => size !== undefined && size !== null) ?? 1) > 0;
}

function declaredCluster(key: string, cluster: Section): DeclaredCluster {
  const name = clusterName(key, { name: cluster.get("name") });
  const release = releaseOf(clusterField(cluster.under("overrides").values, "release.image"), cluster.get("release"));
  const pools = cluster.under("nodePools").entries();
  return {
    key,
    name,
    namespace: cluster.get("namespace") ?? "",
    release,
    pools: pools.map(([poolKey, pool]) => ({
      name: poolName(name, poolKey, { name: pool.get("name") }),
      release: releaseOf(poolField(pool.under("overrides").values, "release.image"), pool.get("release")) ?? release,
      wantsNodes: wantsNodes(pool),
    })),
    ingressCertificate: ingressCertificate(cluster.under("ingress").values),
  };
}

function platformOf(values: JsonObject, title: string): ReturnType<typeof platformNamed> {
  const { data } = oneOf(PLATFORM_NAMES).safeParse(values.platform);
  if (data) return platformNamed(data);
  throw new Invalid(
    `${title} has no valid hypershift:platform. Set it to one of ${PLATFORM_NAMES.join(", ")}, or leave the file out to see every cluster.`,
  );
}

export function readDeclaredStack(path: string): DeclaredStack {
  const file = resolve(path);
  const title = basename(file);
  useInputFolder(dirname(file));
  const project = projectSetting(dirname(file), "name") ?? DEFAULT_PROJECT;
  const { values = {}, hasEnvironment } = readStackText(file, project);
  const platform = platformOf(values, title);
  const problems: Problem[] = [];
  const root = new Section(stackSchema(platform), withClusterDefaults(values, clusterSchemaOf(platform)), [], problems);
  const management = root.under("management");
  const stack = {
    title,
    hasEnvironment,
    owner: root.get("owner") ?? ownerOfStack(project, title.replace(/^Pulumi\.|\.(ya?ml|json)$/g, "")),
    server: management.get("server"),
    context: management.get("context"),
    // It is not parsed, because the file need not exist on this machine if --kubeconfig is given.
    kubeconfigFile: management.under("kubeconfigFile").values?.toString(),
    limits: root.get<Timeouts>("timeouts"),
    clusters: root
      .under("clusters")
      .entries()
      .map(([key, cluster]) => declaredCluster(key, cluster)),
  };
  if (problems.length === 0) return stack;
  const asWritten = problems.map((problem) => atItsSource(problem, values));
  throw new Invalid(listProblems(`${title} has`, asWritten));
}
