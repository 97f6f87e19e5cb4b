import { type Agent, hasMac } from "../agent/agents";
import { type LiveInfraEnv, redacted } from "../agent/infra-env-manifest";
import { AGENT } from "../agent/kinds";
import { messageOf } from "../input/invalid";
import { durationSeconds } from "../input/units";
import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { apiPath, CONFIG_MAP, type ObjectRef } from "../kubernetes/objects";
import { unlessMissing } from "../run/http";
import { poll } from "../run/poll";
import type { Step } from "../run/step-registry";
import { LIBVIRT } from "./resource-steps";
import { type HostAccess, runOnHost } from "./shell";

const DOWNLOAD_SECONDS = 3600;
const ROUTER_AUTHORITY = { ...CONFIG_MAP, namespace: "openshift-config-managed", name: "default-ingress-cert" };

export interface DiscoveryImage {
  readonly host: HostAccess;
  readonly access: ClusterAccess;
  readonly infraEnv: ObjectRef;
  readonly volume: string;
  /** Changes with the image. The step reads the URL itself, which keeps its token out of state. */
  readonly digest: string;
}

export const discoveryImage: Step<DiscoveryImage> = {
  async apply({ host, access, infraEnv, volume }) {
    const api = await KubeApi.connect(access);
    const url = (await api.get<LiveInfraEnv>(infraEnv))?.status?.isoDownloadURL;
    if (!url) throw new Error(`The InfraEnv ${infraEnv.name} offers no ISO. Run this again once it does.`);
    const script = `${LIBVIRT}
note_volume "$volume"
flock -u 9
trusted=$state/$volume.pem
trap 'rm -f "$trusted"' EXIT
{ printf '%s\\n' "$authority"; cat /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/certs/ca-certificates.crt 2>/dev/null || true; } >"$trusted"
printf '%s' "$source" | curl --config - --cacert "$trusted" --globoff --fail --silent --show-error --retry 5 --connect-timeout 30 --output "$pool/$volume.part"
flock 9
mv -f "$pool/$volume.part" "$pool/$volume"
refresh_pool`;
    const authority = (await api.get(ROUTER_AUTHORITY))?.data?.["ca-bundle.crt"] ?? "";
    const values = { volume, authority, source: `url = ${JSON.stringify(url)}\n` };
    await runOnHost(host, script, values, DOWNLOAD_SECONDS).catch((error: unknown) => {
      throw new Error(`Could not download the ISO of the InfraEnv ${infraEnv.name}. ${redacted(messageOf(error))}`);
    });
  },
  async remove({ host, volume }) {
    await runOnHost(host, `${LIBVIRT}remove_volume "$volume"`, { volume });
  },
};

export interface LostNode {
  readonly host: HostAccess;
  readonly access: ClusterAccess;
  readonly namespace: string;
  readonly mac: string;
  readonly disk: string;
  /** Makes it run again when the VM is made anew. */
  readonly domainUuid: string;
  readonly timeout: string;
}

/** A VM that has lost its disk registers as a new Agent with the same MAC, and the old one would stand in its way. */
export const lostAgent: Step<LostNode> = {
  async apply({ host, access, namespace, mac, disk, timeout }) {
    if (await runOnHost(host, `[ ! -e "$pool/$disk" ] || echo present`, { disk })) return;
    const api = await KubeApi.connect(access);
    const left = await poll(durationSeconds(timeout), async () => {
      const lost = (await api.list<Agent>({ ...AGENT, namespace })).filter((agent) => hasMac(agent, mac));
      for (const { metadata } of lost)
        await unlessMissing(api.request(apiPath({ ...AGENT, namespace, name: metadata.name }), { method: "DELETE" }));
      return lost[0]?.metadata.name;
    });
    if (left) throw new Error(`The Agent ${left} of a lost VM is still being deleted after ${timeout}. Run this again.`);
  },
};
