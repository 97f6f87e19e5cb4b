import { valueAt } from "../input/json";
import { CONFIG_MAP, type Kind, SECRET, secretText } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Report } from "../run/scope";
import { lackingLogins } from "./logins";
import { type Mirror, registriesOf } from "./mirror";
import { entriesOf } from "./oc-mirror";
import { mirrorsOf } from "./sources";
import { missingCertificates } from "./trust";

// What the management cluster itself needs. These settings are shared by all that runs there, and changing them
// reconfigures its nodes, so the checks only print the commands. They warn, since a site may still reach the sources.

const CONFIG = "config.openshift.io/v1";

export const DIGEST_MIRROR_SET: Kind = { apiVersion: CONFIG, kind: "ImageDigestMirrorSet" };
export const TAG_MIRROR_SET: Kind = { apiVersion: CONFIG, kind: "ImageTagMirrorSet" };
const CONTENT_SOURCE_POLICY: Kind = { apiVersion: "operator.openshift.io/v1alpha1", kind: "ImageContentSourcePolicy" };

const namespace = "openshift-config";
const RESTART = "oc delete pods -n hypershift -l name=operator";
const MOST_NAMED = 3;

/** The operator finds releases through these objects alone: see HyperShift's support/globalconfig/imagecontentsource.go. */
async function checkSources(live: Snapshot, { byDigest }: Mirror, report: Report): Promise<void> {
  if (!(await live.serves(CONFIG))) {
    const example = byDigest.slice(0, 1).map(({ source, mirrors }) => `${source}=${mirrors[0]}`);
    return report.warn(
      "mirror",
      "the management cluster is not OpenShift, so it has no mirror sets. Give its nodes the mirrors and the CA, and " +
        `its operator each mirror with a flag such as --registry-overrides=${example.join()}.`,
    );
  }
  const lists = [DIGEST_MIRROR_SET, CONTENT_SOURCE_POLICY].map(async (kind) =>
    (await live.list(kind)).flatMap((object) => entriesOf(kind.kind, object)),
  );
  const present = (await Promise.all(lists)).flat();
  const lacking = byDigest
    .filter(({ source, mirrors }) => !mirrorsOf(present, source).some((mirror) => mirrors.includes(mirror)))
    .map(({ source }) => source);
  if (lacking.length === 0) return;
  const more = lacking.length > MOST_NAMED ? ` and ${lacking.length - MOST_NAMED} more` : "";
  report.warn(
    "mirror.imageDigestMirrorSet",
    `the management cluster does not send ${lacking.slice(0, MOST_NAMED).join(", ")}${more} to this mirror, and ` +
      "control planes follow only its own mirror sets. Run `oc apply -f <imageDigestMirrorSetFile>` there.",
  );
}

/** The entry for a registry in the ConfigMap of `additionalTrustedCA`, whose keys cannot hold a colon. */
export function trustEntry(registry: string): string {
  return registry.replace(":", "..");
}

/** As its pod starts, the operator reads the cluster's bundle and the registries' CAs: see hypershift-operator/init.go. */
async function checkTrust(live: Snapshot, mirror: Mirror, report: Report): Promise<void> {
  if (!mirror.caCert || !(await live.serves(CONFIG))) return;
  const image = await live.get({ apiVersion: CONFIG, kind: "Image", name: "cluster" });
  const name = String(valueAt(image, "spec.additionalTrustedCA.name") ?? "");
  const [ofRegistries, ofCluster] = await Promise.all([
    name ? live.get({ ...CONFIG_MAP, namespace, name }) : undefined,
    live.get({ ...CONFIG_MAP, namespace: "openshift-config-managed", name: "trusted-ca-bundle" }),
  ]);
  const trusted = [ofRegistries, ofCluster].flatMap((object) => Object.values(object?.data ?? {})).join("\n");
  if (missingCertificates(trusted, mirror.caCert).length === 0) return;
  const target = name || "registry-config";
  const files = registriesOf(mirror).map((registry) => `--from-file=${trustEntry(registry)}=<caCertFile>`);
  const patch = JSON.stringify({ spec: { additionalTrustedCA: { name: target } } });
  const commands = [
    `oc ${ofRegistries ? "set data" : "create"} configmap ${target} -n ${namespace} ${files.join(" ")}`,
    ...(name ? [] : [`oc patch image.config.openshift.io/cluster --type=merge -p '${patch}'`]),
    RESTART,
  ];
  report.warn(
    "mirror.caCert",
    "the management cluster does not trust this CA, so its operator cannot read a release from the mirror. " +
      `Run ${commands.map((command) => `\`${command}\``).join(", then ")}.`,
  );
}

/** The engine, its catalog and the operator are pulled with the management cluster's own pull secret. */
async function checkLogin(live: Snapshot, mirror: Mirror, report: Report): Promise<void> {
  const text = secretText(await live.get({ ...SECRET, namespace, name: "pull-secret" }), ".dockerconfigjson");
  const lacking = text === undefined ? [] : lackingLogins(mirror, text);
  if (lacking.length === 0) return;
  report.warn(
    "mirror",
    `the management cluster's own pull secret has no login for ${lacking.join(", ")}. Unless anybody may pull from ` +
      `there, run \`oc extract secret/pull-secret -n ${namespace}\`, add the login to .dockerconfigjson, and run ` +
      `\`oc set data secret/pull-secret -n ${namespace} --from-file=.dockerconfigjson\`.`,
  );
}

/** The checks by their subject. Each is one of its own, so that a read that is not allowed skips no other. */
export const MIRROR_CHECKS: Record<string, (live: Snapshot, mirror: Mirror, report: Report) => Promise<void>> = {
  "the management cluster's mirror sets": checkSources,
  "the management cluster's registry CAs": checkTrust,
  "the management cluster's pull secret": checkLogin,
};
