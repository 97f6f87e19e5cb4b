import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool } from "../../components/hypershift/node-pool-api";
import { Invalid, listProblems } from "../../components/input/invalid";
import { deepMerge, isPlainObject, type JsonObject, withoutEmpty } from "../../components/input/json";
import { HOSTED_CLUSTER, type KubeObject, NODE_POOL } from "../../components/kubernetes/objects";
import { ownerOf } from "../../components/management/marks";
import type { Adoption, WrittenStack } from "../../components/platform/cli";
import { platformNamed } from "../../platforms";
import { validateStack } from "../../stacks/config/validate";
import { declareOffline, mapSecrets } from "../../stacks/offline";
import { CLI_PLATFORMS } from "../platforms";
import { keyedPools, problemsIn } from "../stack-text";
import { clusterKeys, poolKeys } from "./keys";
import { overridesFor } from "./overrides";

/** A placeholder for the required `baseDomain`, since the CLI can make a cluster that has none. */
const NO_DOMAIN = "unset.invalid";

/** A proxy whose URL holds a password is left out whole, so that it is neither printed nor changed. */
function withoutSecrets(live: LiveCluster, notes: string[]): LiveCluster {
  const { httpProxy, httpsProxy } = live.spec?.configuration?.proxy ?? {};
  if (![httpProxy, httpsProxy].some((url) => url?.includes("@"))) return live;
  notes.push(
    "the proxy is left out, and stays as it is: its URL holds a password. To manage it, set the same values under the cluster's proxy key with `pulumi config set --secret --path`.",
  );
  return { ...live, spec: deepMerge(live.spec ?? {}, { configuration: { proxy: null } }) };
}

/** Removes the cluster's key at a path, or the list that holds it. */
function dropKey(cluster: JsonObject, path: string): boolean {
  const [first = "", ...rest] = path.split(".");
  const child = cluster[first];
  const isSection = isPlainObject(child) && rest[0] !== undefined && rest[0] in child;
  if (isSection) return dropKey(child, rest.join("."));
  // Without one of these keys, the entry would describe another object, or none.
  if (child === undefined || ["name", "namespace", "nodePools"].includes(first)) return false;
  return delete cluster[first];
}

/** Removes each key whose live value the schema refuses. That value then ends up in `overrides`. */
function dropRefusedKeys(config: JsonObject, placeholders: JsonObject | undefined, name: string): void {
  const prefix = `clusters.${name}.`;
  const cluster = (config.clusters as Record<string, JsonObject>)[name] ?? {};
  const problems = problemsIn(deepMerge(config, placeholders));
  const droppable = ({ key }: { key: string }): boolean => key.startsWith(prefix) && !/\.nodePools\.[^.]+$/.test(key);
  const dropped = problems.filter(droppable).filter(({ key }) => dropKey(cluster, key.slice(prefix.length)));
  if (dropped.length > 0) dropRefusedKeys(config, placeholders, name);
  else if (problems.length > 0)
    throw new Invalid(listProblems(`No stack can describe ${name}. It would have`, problems));
}

/** The specs that `up` would write, by kind and name. */
async function declaredSpecs(config: JsonObject): Promise<Map<string, JsonObject>> {
  const valid = validateStack(config, "The adopted stack");
  const declared = await declareOffline({ ...valid, project: "hypershift", stack: "adopt", warnings: [] });
  const objects = declared.map(({ inputs }) => mapSecrets(inputs, (secret) => secret) as Partial<KubeObject>);
  return new Map(objects.map(({ kind, metadata, spec = {} }) => [`${kind} ${metadata?.name}`, spec]));
}

/** The stack whose `up` takes these objects over and changes no spec. Call it only once per process. */
export async function adoptedStack(
  server: string,
  found: LiveCluster,
  livePools: LivePool[],
  nodeKeys: ReadonlyMap<string, JsonObject>,
): Promise<WrittenStack> {
  const { name } = found.metadata;
  const type = found.spec?.platform?.type;
  const known = [...CLI_PLATFORMS.values()].find((candidate) => candidate.type === type);
  if (!known) {
    const types = [...CLI_PLATFORMS.values()].map((candidate) => candidate.type).join(", ");
    throw new Invalid(`${name} runs on ${String(type)}. A stack can take over clusters on ${types}.`);
  }
  const { adopt: platform } = known;
  const schema = platformNamed(known.name).schema();

  const notes: string[] = [];
  const live = withoutSecrets(found, notes);
  const keys = clusterKeys(live, schema.cluster.keys);
  const adoption: Adoption = {
    live,
    stack: { platform: known.name, management: { server, operator: { source: "existing" } }, ...keys.stack },
    cluster: keys.cluster,
    note: (message) => notes.push(message),
  };
  if (ownerOf(live)) {
    notes.push(
      `what the stack ${ownerOf(live)} made around the cluster, such as its Secrets, addresses and DNS records, is used as it is and never deleted. To manage that too, or to give the cluster back to the stack that made it, copy its old entry and add \`adopt\`.`,
    );
  }
  platform.cluster(adoption);
  if (!adoption.cluster.baseDomain && !schema.cluster.defaults?.findsBaseDomain) {
    adoption.cluster.baseDomain = NO_DOMAIN;
    notes.push(`the cluster has no base domain. ${NO_DOMAIN} stands in for it, and never reaches the cluster.`);
  }
  const pools = livePools.map((pool): [string, JsonObject] => {
    const own = {
      name: pool.metadata.name,
      ...poolKeys(pool, schema.pool.keys, adoption.cluster.release),
      ...nodeKeys.get(pool.metadata.name),
    };
    platform.pool?.(own, adoption, pool);
    return [own.name, own];
  });
  const cluster = withoutEmpty({
    ...adoption.cluster,
    nodePools: keyedPools(name, new Map(pools)),
  });
  const config = { ...withoutEmpty(adoption.stack), clusters: { [name]: cluster } };
  dropRefusedKeys(config, platform.placeholders, name);

  const specs = await declaredSpecs(deepMerge(config, platform.placeholders));
  const keepRest = (keys: JsonObject | undefined, kind: string, { metadata, spec = {} }: KubeObject): void => {
    const rest = overridesFor(specs.get(`${kind} ${metadata.name}`) ?? {}, spec, platform.writtenBack);
    if (!keys || Object.keys(rest).length === 0) return;
    keys.overrides = { ...(keys.overrides as JsonObject | undefined), ...rest };
    notes.push(
      `what no key can say of the ${kind} ${metadata.name} is in its overrides, which win over its keys: ${Object.keys(rest).join(", ")}.`,
    );
  };
  keepRest(cluster, HOSTED_CLUSTER.kind, live);
  const poolConfigs = Object.values((cluster.nodePools ?? {}) as Record<string, JsonObject>);
  for (const pool of livePools)
    keepRest(
      poolConfigs.find((keys) => keys.name === pool.metadata.name),
      NODE_POOL.kind,
      pool,
    );
  return { config, notes };
}
