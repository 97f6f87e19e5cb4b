import { existsSync, writeFileSync } from "node:fs";
import { format } from "node:util";
import { startAgentPlatform } from "./agent/platform";
import { azureClusters } from "./azure/cloud-controller";
import { startAzure } from "./azure/server";
import { oadpOperator } from "./backup/oadp";
import { startControlPlane } from "./cluster/control-plane";
import { dressAsOpenShift } from "./cluster/openshift";
import { guestClusters } from "./guest/guests";
import { kubevirtControllers } from "./kubevirt/controllers";
import { installKubeVirt } from "./kubevirt/installation";
import { Layout } from "./layout";
import { openstackMachines } from "./openstack/capo";
import { startOpenStack } from "./openstack/server";
import { startSimulator } from "./simulator/simulator";

// The one background process of a sandbox. The servers are its children, and the simulators run inside it.

const layout = new Layout(process.argv[2] ?? "");

function stopAll(reason: unknown): void {
  console.error(reason);
  // The first reason is the cause. The other servers end because of it.
  if (existsSync(layout.root) && !existsSync(layout.failureFile)) writeFileSync(layout.failureFile, format(reason));
  process.on("SIGTERM", () => process.exit(1)).kill(0, "SIGTERM");
}

async function main(ownerPid: number): Promise<void> {
  const { api, etcd } = await startControlPlane(layout, stopAll);
  const [agentControllers] = await Promise.all([
    startAgentPlatform(layout, api),
    dressAsOpenShift(api),
    installKubeVirt(api),
    startOpenStack(layout),
  ]);
  startSimulator(api, [
    guestClusters(layout, etcd),
    openstackMachines(),
    azureClusters(await startAzure(layout)),
    ...agentControllers,
    ...kubevirtControllers,
    oadpOperator(layout),
  ]);
  writeFileSync(layout.readyFile, `${process.pid}`);
  if (ownerPid) setInterval(() => process.ppid !== ownerPid && stopAll("The sandbox's owner is gone."), 1000);
}

process.on("uncaughtException", stopAll);
main(Number(process.argv[3])).catch(stopAll);
