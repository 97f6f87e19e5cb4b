import { clusterField, type LiveCluster } from "../hypershift/hosted-cluster-api";
import { below } from "../input/concerns";
import { isOutput } from "../input/outputs";
import { isSameRelease } from "../input/release";
import { type AnyObject, CONFIG_MAP, type Kind, refOf, SECRET, secretText } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { loginConcerns } from "../mirror/logins";
import { missingCertificates } from "../mirror/trust";
import { reportConcerns } from "../run/concerns";
import { logWarning } from "../run/messages";
import type { Report } from "../run/scope";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";
import type { CheckedCluster } from "./checks";
import type { ClusterPlan } from "./manifest";
import { disconnectedConcerns } from "./with-mirror";

/** Adds the checks of a cluster whose management cluster has a mirror. */
export function checkMirror(cluster: CheckedCluster, plan: ClusterPlan): void {
  const { management, key, settings } = cluster;
  const { mirror } = management;
  if (!mirror) return;
  void management.check(key, "its use of the mirror", async (report) =>
    reportConcerns(below(key, disconnectedConcerns(settings, mirror)), false, report),
  );
  void management.inspect(key, "what the mirror changes", async (live, report) =>
    explainChanges(cluster, await live.find<LiveCluster>(refOf(plan.manifest)), report),
  );
  const supplied = async (live: Snapshot, kind: Kind, role: string): Promise<AnyObject | undefined> => {
    const name = plan.attachments.find((attachment) => attachment.role === role && attachment.supplied)?.name;
    return name ? live.find({ ...kind, namespace: settings.namespace, name }) : undefined;
  };
  void management.inspect(key, "the mirror's CA in its supplied bundle", async (live, report) => {
    const bundle = await supplied(live, CONFIG_MAP, "trustBundle");
    if (!bundle || missingCertificates(bundle.data?.["ca-bundle.crt"] ?? "", mirror.caCert).length === 0) return;
    report.warn(
      `${key}.suppliedObjects`,
      `the ConfigMap ${bundle.metadata.name} lacks mirror.caCert, and a supplied object is never written. Add the CA to it.`,
    );
  });
  void management.inspect(key, "the mirror's login in its supplied pull secret", async (live, report) => {
    const text = secretText(await supplied(live, SECRET, "pullSecret"), ".dockerconfigjson");
    reportConcerns(below(key, loginConcerns(mirror, text)), false, report);
  });
  // An output may be waiting for the checks, so it is read after them. A resource that fails is reported by the engine.
  if (!isOutput(settings.pullSecret) || settings.suppliedObjects?.includes("pullSecret")) return;
  void resolveInputs(settings.pullSecret).then(
    (text) => {
      for (const concern of text === UNKNOWN ? [] : below(key, loginConcerns(mirror, text)))
        logWarning(`${concern.key}: ${concern.message}`);
    },
    () => undefined,
  );
}

const DISABLED = "configuration.operatorhub.disableAllDefaultSources";

/** The catalogs' behaviour is that of `reconcileOLM` in HyperShift's hostedclusterconfigoperator. */
function explainChanges({ key, spec, release }: CheckedCluster, live: LiveCluster | undefined, report: Report): void {
  const inGuest = clusterField(spec, "olmCatalogPlacement") === "guest";
  const disables = clusterField(spec, DISABLED) === true;
  if (!live) {
    if (!disables || inGuest) return;
    return report.warn(
      `${key}.olmCatalogPlacement`,
      "is management, with which the control plane keeps asking registry.redhat.io for the default catalogs, even " +
        "though they are off. Set it to guest before the first run, since it cannot change later.",
    );
  }
  const image = live.spec?.release?.image;
  if (image !== release.image && isSameRelease(image, release.image))
    report.note(`${key}.release`, `moves to ${release.image}. That is the same release, and no upgrade.`);
  if (!disables || clusterField(live.spec, DISABLED) === true) return;
  const patch = JSON.stringify({ spec: { disableAllDefaultSources: true } });
  report.warn(
    `${key}.olmDisableDefaultSources`,
    inGuest
      ? `reaches a cluster with \`olmCatalogPlacement: guest\` only as it is created. Inside this one, run \`oc patch operatorhub/cluster --type=merge -p '${patch}'\`.`
      : "the default catalogs go away, so Subscriptions that name them get no more updates. Point those at the mirror's catalog, or set this to false.",
  );
}
