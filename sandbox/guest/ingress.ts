import { isDeepStrictEqual } from "node:util";
import { routerCertificate } from "../agent/images";
import { plainConditions } from "../agent/engine";
import { valueAt } from "../common/json";
import { DEPLOYMENT, type KubeObject, SECRET, SERVICE, toBase64 } from "../common/kubernetes";
import { addressOf, httpsPort, selectsPod, type Service } from "../common/services";
import { INGRESS_CONTROLLER } from "../kubevirt/installation";
import type { Cluster } from "../simulator/objects";
import { createOnce, enforce, type Inside } from "./inside";

// The control plane's part is after hostedclusterconfigoperator/controllers/resources/ingress of openshift/hypershift,
// at v0.1.81. The router's is after pkg/operator/controller/ingress of openshift/cluster-ingress-operator.

const DEFAULT = { name: "default", namespace: "openshift-ingress-operator" };
const namespace = "openshift-ingress";
const CERTIFICATE = "default-ingress-cert";
const POD_LABELS = { "ingresscontroller.operator.openshift.io/deployment-ingresscontroller": "default" };
const OWNER_LABELS = { "ingresscontroller.operator.openshift.io/owning-ingresscontroller": "default" };
const PORTS = Object.entries({ http: 80, https: 443, metrics: 1936 });

/** The control plane of an Agent cluster has the platform None. Any platform not listed has a cloud's load balancer. */
const STRATEGIES: Record<string, string> = { Agent: "HostNetwork", None: "HostNetwork", KubeVirt: "NodePortService" };

export function leadsToRouter(service: Service): boolean {
  const target = httpsPort(service)?.targetPort;
  return (
    service.metadata.namespace === namespace &&
    selectsPod(service, POD_LABELS) &&
    (target === 443 || target === "https")
  );
}

function firstSpec({ metadata, spec }: Cluster): object {
  const at = (path: string): unknown => valueAt(spec, path);
  const base = [at("dns.baseDomainPrefix") ?? metadata.name, at("dns.baseDomain")].filter(Boolean).join(".");
  return {
    domain: at("configuration.ingress.appsDomain") || at("configuration.ingress.domain") || `apps.${base}`,
    replicas: at("infrastructureAvailabilityPolicy") === "HighlyAvailable" ? 2 : 1,
    endpointPublishingStrategy: at("operatorConfiguration.ingressOperator.endpointPublishingStrategy") ?? {
      type: STRATEGIES[String(at("platform.type"))] ?? "LoadBalancerService",
    },
    defaultCertificate: { name: CERTIFICATE },
  };
}

/** The control plane makes the IngressController only if none exists, but always restores its own certificate. */
export async function controlPlaneIngress({ world, layout, cluster, elapsed }: Inside): Promise<void> {
  if (!elapsed(cluster, "default ingress", 2)) return;
  await createOnce(world, { ...INGRESS_CONTROLLER, metadata: DEFAULT, spec: firstSpec(cluster) });
  const metadata = { name: CERTIFICATE, namespace };
  const data = {
    "tls.crt": toBase64(routerCertificate(layout, "crt")),
    "tls.key": toBase64(routerCertificate(layout, "key")),
  };
  const live = await world.get({ ...SECRET, ...metadata });
  if (!live) return world.create({ ...SECRET, metadata, data });
  if (isDeepStrictEqual(live.data, data)) return;
  const others = Object.fromEntries(Object.keys(live.data ?? {}).map((key) => [key, null]));
  await world.patch(SECRET, live, { data: { ...others, ...data } });
}

async function runRouter(
  { world }: Inside,
  { spec }: KubeObject,
  strategy: unknown,
  secretName: string,
): Promise<void> {
  const ports = PORTS.map(([name, containerPort]) => ({ name, containerPort }));
  const pod = {
    hostNetwork: strategy === "HostNetwork",
    containers: [{ name: "router", image: "sandbox.example/haproxy-router", ports }],
    volumes: [{ name: "default-certificate", secret: { secretName, defaultMode: 0o644 } }],
  };
  const deployment = {
    ...DEPLOYMENT,
    metadata: { name: "router-default", namespace, labels: OWNER_LABELS },
    spec: {
      replicas: spec?.replicas ?? 2,
      selector: { matchLabels: POD_LABELS },
      template: { metadata: { labels: POD_LABELS }, spec: pod },
    },
  };
  await enforce(world, deployment, "spec.replicas", "spec.template.spec.volumes");
}

async function exposeRouter({ world }: Inside, strategy: unknown): Promise<void> {
  const ports = PORTS.map(([name, port]) => ({ name, port, targetPort: name }));
  const service = (name: string, spec: object): Promise<void> =>
    createOnce(world, {
      ...SERVICE,
      metadata: { name, namespace, labels: OWNER_LABELS },
      spec: { selector: POD_LABELS, ports, ...spec },
    });
  await service("router-internal-default", {});
  if (strategy === "NodePortService")
    await service("router-nodeport-default", { type: "NodePort", externalTrafficPolicy: "Local" });
  if (strategy === "LoadBalancerService")
    await service("router-default", { type: "LoadBalancer", externalTrafficPolicy: "Local", ports: ports.slice(0, 2) });
}

/** The ingress operator runs in the control plane, so it makes the router's objects before there is any node. */
export async function ingressOperator(inside: Inside): Promise<void> {
  const { world, nodes, report } = inside;
  const controller = await world.get({ ...INGRESS_CONTROLLER, ...DEFAULT });
  if (!controller) return;
  const strategy = valueAt(controller.spec, "endpointPublishingStrategy.type");
  const certificate = valueAt(controller.spec, "defaultCertificate.name");
  await runRouter(inside, controller, strategy, String(certificate ?? "router-certs-default"));
  await exposeRouter(inside, strategy);
  const nodePorts = await world.get<Service>({ ...SERVICE, namespace, name: "router-nodeport-default" });
  report.httpsNodePort = nodePorts && httpsPort(nodePorts)?.nodePort;
  await world.setStatus(INGRESS_CONTROLLER, controller, {
    observedGeneration: controller.metadata.generation,
    domain: controller.status?.domain ?? controller.spec?.domain,
    endpointPublishingStrategy: controller.spec?.endpointPublishingStrategy,
    selector: Object.entries(POD_LABELS).flat().join("="),
    conditions: plainConditions(controller, {
      Admitted: [true, "Valid"],
      Available: nodes > 0 ? [true, ""] : [false, "IngressControllerUnavailable"],
    }),
  });
}

/** The cloud controller of a platform that has one. */
export async function cloudBalancers({ world, cluster }: Inside): Promise<void> {
  if (String(valueAt(cluster.spec, "platform.type")) in STRATEGIES) return;
  const services = await world.all<Service>(SERVICE);
  const waiting = services.find((service) => service.spec?.type === "LoadBalancer" && !addressOf(service));
  if (!waiting) return;
  const taken = services.map(addressOf);
  const free = Array.from({ length: 250 }, (_, index) => `203.0.113.${index + 1}`).find((ip) => !taken.includes(ip));
  const floating =
    waiting.metadata.name === "router-default" && valueAt(cluster.spec, "platform.openstack.ingressFloatingIP");
  await world.setStatus(SERVICE, waiting, { loadBalancer: { ingress: [{ ip: floating || free }] } });
}
