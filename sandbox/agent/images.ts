import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import {
  AGENT_SERVICE_CONFIG,
  type AgentServiceConfig,
  INFRA_ENV,
  type InfraEnv,
  IRONIC_ANNOTATION,
  NM_STATE_CONFIG,
  type OsImage,
} from "../common/assisted-kinds";
import { type JsonObject, sha256, valueAt } from "../common/json";
import { DEPLOYMENT, type Kind, NAMESPACE, qualifiedName, SECRET, secretText } from "../common/kubernetes";
import type { Layout } from "../layout";
import { type Controller, ownedBy, STARTED_AT, type World } from "../simulator/world";
import { plainConditions } from "./engine";
import { creationError, recordOf, updateError } from "./infra-env-records";

const STATEFUL_SET: Kind = { apiVersion: "apps/v1", kind: "StatefulSet" };
const ENGINE: Kind = { apiVersion: "multicluster.openshift.io/v1", kind: "MultiClusterEngine" };

/** Starts each token, so that a test can search for all of them. */
export const TOKEN_START = "simulated-image-token-";

/** The InfraEnv of each valid token. */
const tokens = new Map<string, string>();

/** What the two services were last started with, and whether the image service has downloaded it all. */
let started: { uid?: string; list: string; images?: OsImage[]; populated: boolean } | undefined;

/** The API server's own certificate stands in for that of the management cluster's router. */
export function routerCertificate(layout: Layout, ending: "crt" | "key"): string {
  return readFileSync(layout.path("cluster", "certificates", `apiserver.${ending}`), "utf8");
}

/** Serves boot artifacts, and gives its URL. An initrd holds the name of its InfraEnv, and needs the token. */
export async function startImageService(layout: Layout): Promise<string> {
  const tls = { cert: routerCertificate(layout, "crt"), key: routerCertificate(layout, "key") };
  const server = createServer(tls, (request, response) => {
    // As internal/handlers/readiness.go of openshift/assisted-image-service does.
    if (!started?.populated) return void response.writeHead(503).end();
    const { pathname, searchParams } = new URL(request.url ?? "", "https://images");
    const content = pathname.startsWith("/boot-artifacts/") ? pathname : tokens.get(searchParams.get("api_key") ?? "");
    response.writeHead(content ? 200 : 401).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Writes the two workloads, each of which has the list of images in its pods' template. */
async function startServices(service: AgentServiceConfig, list: string, world: World): Promise<void> {
  const namespace = String((await world.all(ENGINE))[0]?.spec?.targetNamespace ?? "multicluster-engine");
  if (!(await world.all(NAMESPACE)).some(({ metadata }) => metadata.name === namespace))
    await world.apply({ ...NAMESPACE, metadata: { name: namespace } });
  const workloads = [
    [DEPLOYMENT, "assisted-service", "OS_IMAGES"],
    [STATEFUL_SET, "assisted-image-service", "RHCOS_VERSIONS"],
  ] as const;
  for (const [kind, name, variable] of workloads) {
    const labels = { app: name };
    const containers = [{ name, image: name, env: [{ name: variable, value: list }] }];
    await world.apply({
      ...kind,
      metadata: { name, namespace, ...ownedBy(AGENT_SERVICE_CONFIG, service) },
      spec: {
        replicas: 1,
        serviceName: kind === STATEFUL_SET ? name : undefined,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers } },
      },
    });
  }
}

/**
 * From agentserviceconfig_controller.go of openshift/assisted-service. Its conditions name no generation, so after a
 * change of the images they stay True for a moment, and only then turn False while the image service downloads.
 */
export const agentServices: Controller<AgentServiceConfig> = {
  kind: AGENT_SERVICE_CONFIG,
  async reconcile(service, world) {
    const { name, uid, generation, deletionTimestamp } = service.metadata;
    if (name !== "agent" || deletionTimestamp) return;
    const images = service.spec?.osImages;
    const listed = images?.map(({ openshiftVersion, cpuArchitecture, version, url }) => ({
      cpu_architecture: cpuArchitecture,
      openshift_version: openshiftVersion,
      url,
      version,
    }));
    const list = JSON.stringify(listed ?? [{ url: "https://mirror.example/built-in.iso" }]);
    const isRestart = started !== undefined && started.uid === uid;
    if (!started || !isRestart || started.list !== list) {
      if (isRestart && !world.elapsed(service, `notice ${generation}`, 2)) return;
      await startServices(service, list, world);
      started = { uid, list, images, populated: false };
    }
    const set = (await world.all(STATEFUL_SET)).find(({ metadata }) => metadata.name === "assisted-image-service");
    if (!set || !JSON.stringify(set.spec).includes(JSON.stringify(list))) return;
    const revision = set.metadata.generation;
    const populated = (started.populated = world.elapsed(set, `download ${revision}`, revision === 1 ? 1 : 4));
    await world.setStatus(STATEFUL_SET, set, {
      observedGeneration: revision,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: populated ? 1 : undefined,
      availableReplicas: Number(populated),
    });
    const state = plainConditions(service, {
      ReconcileCompleted: [true, "ReconcileSucceeded"],
      DeploymentsHealthy: [populated, populated ? "DeploymentSucceeded" : "DeploymentFailure"],
    });
    await world.setStatus(AGENT_SERVICE_CONFIG, service, { conditions: state });
  },
};

/** Fault `bad-pull-secret` gives the real service's error, which quotes the secret. */
async function pullSecretError({ metadata, spec }: InfraEnv, world: World): Promise<string | undefined> {
  const secrets = await world.all({ ...SECRET, namespace: metadata.namespace });
  const secret = secrets.find((found) => found.metadata.name === valueAt(spec, "pullSecretRef.name"));
  const login = secretText(secret, ".dockerconfigjson");
  if (!login) return "failed to get secret";
  return world.fault(metadata.name, "bad-pull-secret") && `invalid pull secret data in secret ${login}`;
}

/** What changes the service's record gives a new URL, a moment later. It does not ask the image service first. */
export function infraEnvs(imageService: string): Controller<InfraEnv> {
  const records = new Map<string | undefined, JsonObject>();
  async function reconcile(infraEnv: InfraEnv, world: World): Promise<void> {
    if (!started || (await world.all(AGENT_SERVICE_CONFIG)).length === 0) return;
    const { metadata, spec = {} } = infraEnv;
    const { uid, annotations } = metadata;
    const wanted = Object.entries(valueAt(spec, "nmStateConfigLabelSelector.matchLabels") ?? {});
    const networks = (await world.all(NM_STATE_CONFIG))
      .filter((config) => wanted.length > 0 && wanted.every(([key, value]) => config.metadata.labels?.[key] === value))
      .map((config) => config.spec ?? {});
    const record = recordOf(spec, records.get(uid));
    const content = JSON.stringify([uid, record, networks, annotations?.[IRONIC_ANNOTATION]]);
    const token = TOKEN_START + sha256(content).slice(0, 16);
    if (!world.elapsed(infraEnv, token)) return;
    tokens.set(token, qualifiedName(metadata));

    const refusal = (records.has(uid) ? updateError : creationError)({ spec, networks, images: started.images });
    const error = (await pullSecretError(infraEnv, world)) ?? refusal;
    if (!error) records.set(uid, record);
    const arch = String(spec.cpuArchitecture);
    await world.setStatus(INFRA_ENV, infraEnv, {
      conditions: plainConditions(infraEnv, {
        ImageCreated: error ? [false, "ImageCreationError", `Failed to create image: ${error}`] : [true],
      }),
      createdTime: STARTED_AT,
      isoDownloadURL: error ? "" : `${imageService}/byapikey/${token}/${arch}/minimal.iso`,
      bootArtifacts: {
        kernel: `${imageService}/boot-artifacts/kernel?arch=${arch}`,
        rootfs: `${imageService}/boot-artifacts/rootfs?arch=${arch}`,
        initrd: `${imageService}/images/${uid}/pxe-initrd?arch=${arch}&api_key=${token}`,
      },
    });
  }
  return { kind: INFRA_ENV, reconcile };
}
