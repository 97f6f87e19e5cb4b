import { valueAt } from "../../components/input/json";
import { CONFIG_MAP, DEPLOYMENT, type Manifest } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { ownerOf } from "../../components/management/marks";
import { MCE } from "../../components/mce/manifests";
import type { Mirror } from "../../components/mirror/mirror";
import { registriesConf } from "../../components/mirror/registries-conf";
import { missingCertificates } from "../../components/mirror/trust";
import type { Report } from "../../components/run/scope";
import type { LiveService } from "./service-checks";
import type { Workload } from "./service-rollout";
import type { ServiceSettings } from "./service-settings";

// The assisted service uses one ConfigMap for its own pulls, and copies it into every discovery image. See
// agentserviceconfig_controller.go and internal/ignition/discovery.go in openshift/assisted-service.

export const MIRROR_CONFIG_MAP = "assisted-service-mirror";

export const USUAL_NAMESPACE = "multicluster-engine";

export function mirrorConfigMap(mirror: Mirror, namespace: string): Manifest {
  return {
    ...CONFIG_MAP,
    metadata: { name: MIRROR_CONFIG_MAP, namespace, labels: { app: "assisted-service" } },
    data: { "registries.conf": registriesConf(mirror), ...(mirror.caCert && { "ca-bundle.crt": mirror.caCert }) },
  };
}

/** The namespace of the service's operator, which looks for the ConfigMap nowhere else. */
export async function serviceNamespace(live: Snapshot, ofNewEngine: string | undefined): Promise<string> {
  const [engine] = await live.list(MCE);
  const ofEngine = engine ? String(engine.spec?.targetNamespace ?? USUAL_NAMESPACE) : ofNewEngine;
  if (ofEngine) return ofEngine;
  const operator = (await live.list(DEPLOYMENT)).find(({ metadata }) => metadata.name === "infrastructure-operator");
  return operator?.metadata.namespace ?? USUAL_NAMESPACE;
}

interface Wanted {
  readonly key: string;
  readonly owner: string;
  readonly namespace: string;
  readonly mirror: Mirror;
  readonly settings: ServiceSettings;
}

export async function checkServiceMirror(
  live: Snapshot,
  service: LiveService | undefined,
  wanted: Wanted,
  report: Report,
): Promise<void> {
  const { key, owner, namespace, settings } = wanted;
  const used = String(valueAt(service, "spec.mirrorRegistryRef.name") ?? "");
  if (service && ownerOf(service) !== owner) return checkForeignMirror(live, used, wanted, report);

  const existing = await live.get({ ...CONFIG_MAP, namespace, name: MIRROR_CONFIG_MAP });
  if (existing && ownerOf(existing) !== owner) {
    report.error(
      "mirror",
      `would overwrite the ConfigMap ${namespace}/${MIRROR_CONFIG_MAP}, which this stack did not make. Delete or rename it.`,
    );
  }
  if (used && used !== MIRROR_CONFIG_MAP) {
    report.warn(
      "mirror",
      `takes the place of the ConfigMap ${namespace}/${used} in the assisted service. Make sure that it has all of those mirrors.`,
    );
  }
  const { osImages = [] } = settings;
  if (osImages.length === 0 || osImages.some(({ mirrorVersion }) => mirrorVersion)) {
    report.warn(
      `${key}.osImages`,
      "come from mirror.openshift.com, and oc-mirror does not copy them. In a disconnected site, serve the RHCOS " +
        "live ISO yourself, and give its `url` and `version` here.",
    );
  }
}

async function checkForeignMirror(live: Snapshot, used: string, wanted: Wanted, report: Report): Promise<void> {
  const { namespace, mirror } = wanted;
  const whose = "the AgentServiceConfig is not this stack's";
  if (!used) {
    const patch = JSON.stringify({ spec: { mirrorRegistryRef: { name: "<its name>" } } });
    return report.warn(
      "mirror",
      `${whose}, and has no mirror, so hosts cannot pull the agent. Set \`mirror\` in the stack that made it. Or make a ` +
        `ConfigMap with registries.conf and ca-bundle.crt in ${namespace}, and run \`oc patch agentserviceconfig/agent --type=merge -p '${patch}'\`.`,
    );
  }
  const { data = {} } = (await live.get({ ...CONFIG_MAP, namespace, name: used })) ?? {};
  const lacking = [
    ...mirror.byDigest
      .filter(({ mirrors }) => !mirrors.some((one) => data["registries.conf"]?.includes(one)))
      .map(({ source }) => `the mirror of ${source}`),
    ...(missingCertificates(data["ca-bundle.crt"] ?? "", mirror.caCert).length > 0 ? ["the CA"] : []),
  ];
  if (lacking.length === 0) return;
  report.warn(
    "mirror",
    `${whose}, and its ConfigMap lacks ${lacking.join(", ")}. Run \`oc edit configmap/${used} -n ${namespace}\`.`,
  );
}

/** Whether the service's pods still have no mirror. Their operator then leaves the mirror's checksum empty. */
export function lacksMirror(deployment: Workload): boolean {
  const annotations = valueAt(deployment, "spec.template.metadata.annotations") as Record<string, string> | undefined;
  return annotations?.["agent-install.openshift.io/mirror-hash"] === "";
}
