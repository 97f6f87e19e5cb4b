import { setTimeout as sleep } from "node:timers/promises";
import { schemalessCrd } from "../cluster/crds";
import { messageOf } from "../common/json";
import { apiPath, hasStatus, type KubeApi, refOf } from "../common/kubernetes";
import { eventually } from "../processes";
import { clusterApi } from "./cluster-api";
import { deployments } from "./deployments";
import { hostedClusters } from "./hosted-clusters";
import { ignitionServer } from "./ignition";
import { MACHINE } from "./machine-objects";
import { nodePools } from "./node-pools";
import { type Controller, World } from "./world";

const ROUND_MS = 200;

/** After this long with no activity, rounds are needed only to notice a change in DNS, a cloud or a guest. */
const QUIET_AFTER_MS = 4000;
const QUIET_ROUND_MS = 1000;

const CONTROLLERS: Controller[] = [deployments, hostedClusters, nodePools, ignitionServer, ...clusterApi];

async function round(world: World, controllers: Controller[]): Promise<void> {
  await world.readControls();
  for (const controller of controllers) {
    const objects = await world.all<never>(controller.kind);
    const outcomes = await Promise.allSettled(objects.map((object) => controller.reconcile(object, world)));
    for (const outcome of outcomes) {
      if (outcome.status === "rejected" && !hasStatus(outcome.reason, 404, 409))
        console.error(messageOf(outcome.reason));
    }
    controller.afterRound?.(objects);
  }
}

async function installClusterApi(api: KubeApi): Promise<void> {
  const kinds = [...clusterApi.map(({ kind }) => kind), MACHINE];
  for (const kind of kinds) {
    const crd = schemalessCrd(kind);
    await api.apply(refOf(crd), JSON.stringify(crd), "sandbox");
  }
  for (const kind of kinds) await eventually(kind.kind, 30, () => api.request(apiPath(kind)));
}

/** Writes the status that the real controllers would. No pod or machine runs. */
export function startSimulator(api: KubeApi, inClouds: Controller[] = []): void {
  const world = new World(api);
  let lastActivity = Date.now();
  let wake: (() => void) | undefined;
  world.onActivity(() => {
    lastActivity = Date.now();
    wake?.();
  });
  void (async () => {
    await installClusterApi(api);
    for (;;) {
      await Promise.all([round(world, [...inClouds, ...CONTROLLERS]), sleep(ROUND_MS)]);
      if (Date.now() - lastActivity > QUIET_AFTER_MS)
        await new Promise<void>((resolve) => setTimeout((wake = resolve), QUIET_ROUND_MS - ROUND_MS));
    }
  })();
}
