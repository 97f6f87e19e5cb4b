import { writeFileSync } from "node:fs";
import { BARE_METAL_HOST } from "../common/assisted-kinds";
import { CONFIG_MAP, type KubeApi, type Manifest, NAMESPACE, refOf } from "../common/kubernetes";
import type { Layout } from "../layout";
import type { Controller } from "../simulator/world";
import { agents, bareMetalHosts, registrations } from "./agents";
import { installCrds } from "./crds";
import { engines } from "./engine";
import { CSV, OPERATOR_GROUP, SUBSCRIPTION } from "./engine-kinds";
import { ibmCloudFile } from "./environment";
import { agentServices, infraEnvs, routerCertificate, startImageService } from "./images";
import { autoImport, clusterNamespaces, managedClusters } from "./imports";
import { Machines } from "./machines";
import { subscriptions } from "./olm";
import { agentClusters, agentPools, agentsOfLostPools } from "./pools";
import { addPowerVc } from "./powervc";
import { PowerVs } from "./powervs";

const PROVISIONING = { ...BARE_METAL_HOST, kind: "Provisioning" };
const CATALOG_SOURCE = { ...SUBSCRIPTION, kind: "CatalogSource" };

/** The kinds of OLM and Metal3, which OpenShift has before any engine. */
export const BUILT_IN_KINDS = [OPERATOR_GROUP, SUBSCRIPTION, CSV, CATALOG_SOURCE, BARE_METAL_HOST, PROVISIONING];

/** Starts the image service and the Power clouds, and gives the controllers of the engine and the assisted service. */
export async function startAgentPlatform(layout: Layout, api: KubeApi): Promise<Controller[]> {
  await installCrds(api, layout, BUILT_IN_KINDS);
  const namespace = "openshift-config-managed";
  const authority = { "ca-bundle.crt": routerCertificate(layout, "crt") };
  const objects: Manifest[] = [
    { ...PROVISIONING, metadata: { name: "provisioning-configuration" }, spec: { watchAllNamespaces: true } },
    { ...NAMESPACE, metadata: { name: namespace } },
    { ...CONFIG_MAP, metadata: { name: "default-ingress-cert", namespace }, data: authority },
  ];
  for (const object of objects) await api.apply(refOf(object), JSON.stringify(object), "sandbox");

  const machines = new Machines(layout);
  addPowerVc(machines);
  writeFileSync(ibmCloudFile(layout), await new PowerVs(machines).start());
  return [
    subscriptions(layout),
    engines(layout),
    agentServices,
    infraEnvs(await startImageService(layout)),
    bareMetalHosts(machines),
    registrations(machines),
    agents(machines),
    agentClusters,
    agentPools,
    agentsOfLostPools,
    autoImport,
    managedClusters,
    clusterNamespaces,
  ];
}
