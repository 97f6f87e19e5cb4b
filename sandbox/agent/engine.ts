import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { parseAllDocuments } from "yaml";
import { AGENT, AGENT_SERVICE_CONFIG, INFRA_ENV, NM_STATE_CONFIG } from "../common/assisted-kinds";
import { valueAt } from "../common/json";
import { CONFIG_MAP, HOSTED_CLUSTER, type KubeObject, type Manifest, NAMESPACE, refOf } from "../common/kubernetes";
import { type Layout, nodeCommand } from "../layout";
import { operatorRuns } from "../simulator/deployments";
import { hasFinalizer } from "../simulator/hosted-clusters";
import { conditions, type Controller, type World } from "../simulator/world";
import { installCrds } from "./crds";
import { ADD_ON, CSV, ENGINE, MACHINE, MANAGED_CLUSTER, OPERATOR_BRANCHES } from "./engine-kinds";

// From stolostron/backplane-operator and stolostron/hypershift-addon-operator, at backplane-2.10.

type LiveEngine = KubeObject<
  { localClusterName?: string; overrides?: { components?: { name: string }[] } },
  { phase?: string }
>;

const ADD_ON_NAME = "hypershift-addon";
const FLAGS_NAME = "hypershift-operator-install-flags";
const OPERATOR_REPOSITORY = "registry.example.com/multicluster-engine/hypershift-rhel9-operator";

function localClusterOf(engine: LiveEngine): string {
  return engine.spec?.localClusterName ?? "local-cluster";
}

/** The add-on's and OLM's conditions have no `observedGeneration` of their own. */
export function plainConditions(...args: Parameters<typeof conditions>): object[] {
  return conditions(...args).map((entry) => ({ ...entry, observedGeneration: undefined }));
}

/** The add-on runs `hypershift install` with the engine's own image and the flags of its ConfigMap. */
async function renderOperator(world: World, layout: Layout, flags = ""): Promise<Manifest[]> {
  const csv = (await world.all(CSV)).find(({ metadata }) => metadata.name.startsWith("multicluster-engine."));
  const version = /\.v(\d+\.\d+)/.exec(csv?.metadata.name ?? "")?.[1] ?? "";
  const image = `--hypershift-image=${OPERATOR_REPOSITORY}:${OPERATOR_BRANCHES[version]}`;
  const [node = "", ...args] = [...nodeCommand("programs/hypershift.ts"), "install", "render", image];
  const upstream = layout.path("hypershift-crds");
  const env = { ...process.env, ...(existsSync(upstream) && { SANDBOX_HYPERSHIFT_CRDS: upstream }) };
  const options = { env, timeout: 120_000, maxBuffer: Infinity };
  const { stdout } = await promisify(execFile)(node, [...args, ...flags.split(" ").filter(Boolean)], options);
  return parseAllDocuments(stdout).map((document) => document.toJS());
}

/**
 * As the webhook and the finalizer do, it holds on while something needs the engine, or its operator is gone. The add-on's
 * pre-delete job, `RunHypershiftCleanup`, then deletes all that `hypershift install render` prints, CRDs included.
 */
async function finalize(engine: LiveEngine, world: World, layout: Layout): Promise<void> {
  const local = localClusterOf(engine);
  const managed = (await world.all(MANAGED_CLUSTER)).filter(({ metadata }) => metadata.name !== local);
  const users = [...managed, ...(await world.all(AGENT_SERVICE_CONFIG)), ...(await world.all(HOSTED_CLUSTER))];
  if (users.length > 0 || (await world.all(CSV)).length === 0) return;
  if (await world.api.get({ ...ADD_ON, name: ADD_ON_NAME, namespace: local })) {
    for (const object of await renderOperator(world, layout)) await world.api.delete(refOf(object));
    await world.remove(ADD_ON, { name: ADD_ON_NAME, namespace: local });
    await world.remove(MANAGED_CLUSTER, { name: local });
    await world.remove(NAMESPACE, { name: local });
  }
  // The real engine waits for its own namespace alone, but takes minutes more, in which the operator's goes too.
  const leaving = (await world.all(NAMESPACE)).filter(({ metadata }) => [local, "hypershift"].includes(metadata.name));
  if (leaving.length === 0) await world.patch(ENGINE, engine, { metadata: { finalizers: null } });
}

/**
 * `logAndSetCondition` and `reportPhase`: an object that cannot be applied yet gives the phase `Error`, while the engine
 * goes on trying. `mce.error-seconds` is how long that lasts.
 */
async function failsToApply(engine: LiveEngine, world: World): Promise<boolean> {
  const age = Date.now() - Date.parse(String(valueAt(engine, "metadata.creationTimestamp")));
  if (age >= Number(world.fault("mce", "error-seconds") ?? 0) * 1000) return false;
  const message = "failed to create resource Kind: default Name: ManagedClusterSet: failed calling webhook";
  const reported = plainConditions(engine, {
    Progressing: [true, "WaitingForResource", "Setting the operator"],
    "ComponentFailure: default (Kind:ManagedClusterSet)": [true, "FailedApplyingComponent", message],
    Available: [false, "ComponentsUnavailable", "Not all components available"],
  });
  await world.setStatus(ENGINE, engine, { phase: "Error", conditions: reported });
  return true;
}

/** The engine is available before its add-on has installed the HyperShift operator, or even its CRDs. */
export function engines(layout: Layout): Controller<LiveEngine> {
  const installedWith = new Map<string | undefined, string>();
  async function reconcile(engine: LiveEngine, world: World): Promise<void> {
    if (engine.metadata.deletionTimestamp) return finalize(engine, world, layout);
    const namespace = localClusterOf(engine);
    if (!hasFinalizer(engine)) {
      const given = engine.spec?.overrides?.components ?? [];
      const defaults = ["assisted-service", "hypershift", "hypershift-local-hosting", "local-cluster", "hive"]
        .filter((name) => !given.some((component) => component.name === name))
        .map((name) => ({ name, enabled: true }));
      return world.patch(ENGINE, engine, {
        metadata: { finalizers: ["finalizer.multicluster.openshift.io"] },
        spec: { overrides: { components: [...given, ...defaults] } },
      });
    }
    if (engine.status?.phase !== "Available") {
      if (await failsToApply(engine, world)) return;
      await installCrds(world.api, layout, [ADD_ON, MANAGED_CLUSTER, MACHINE]);
      await world.apply({ ...NAMESPACE, metadata: { name: namespace } });
      await world.apply({ ...MANAGED_CLUSTER, metadata: { name: namespace } });
      await world.apply({ ...ADD_ON, metadata: { name: ADD_ON_NAME, namespace }, spec: {} });
      const available = plainConditions(engine, { Available: [true] });
      return world.setStatus(ENGINE, engine, { phase: "Available", conditions: available });
    }
    const [addOn] = await world.all({ ...ADD_ON, namespace });
    const state = addOn && plainConditions(addOn, { Available: [true], Degraded: [!(await operatorRuns(world))] });
    if (addOn) await world.setStatus(ADD_ON, addOn, { conditions: state });

    const settings = (await world.all({ ...CONFIG_MAP, namespace })).find(
      ({ metadata }) => metadata.name === FLAGS_NAME,
    );
    const flags = String(valueAt(settings, "data.installFlagsToAdd") ?? "");
    // As in the add-on's `configmapDataChanged`, a change to any entry installs the operator again.
    const entries = JSON.stringify(settings?.data ?? {});
    if (installedWith.get(engine.metadata.uid) === entries || !world.elapsed(engine, `install ${entries}`)) return;
    for (const object of await renderOperator(world, layout, flags)) await world.apply(object);
    await installCrds(world.api, layout, [AGENT_SERVICE_CONFIG, INFRA_ENV, NM_STATE_CONFIG, AGENT]);
    installedWith.set(engine.metadata.uid, entries);
  }
  return { kind: ENGINE, reconcile };
}
