import { messageOf } from "../../components/input/invalid";
import { durationSeconds } from "../../components/input/units";
import { type ClusterAccess, KubeApi } from "../../components/kubernetes/api";
import type { ObjectRef } from "../../components/kubernetes/objects";
import { poll } from "../../components/run/poll";
import type { Step } from "../../components/run/step-definition";
import { type Agent, AGENT, hasMac, type LiveInfraEnv, redacted, routerAuthority } from "../agent/public/objects";
import { LIBVIRT } from "./resource-steps";
import { DOWNLOAD_SECONDS, type HostAccess, runOnHost } from "./shell";

/**
 * A copy of an InfraEnv's ISO in the storage pool. Steps read the URL themselves, to keep its token out of the state.
 */
export interface ImageCopy {
  readonly host: HostAccess;
  readonly access: ClusterAccess;
  readonly infraEnv: ObjectRef;
  readonly volume: string;
}

/**
 * After each start, the image service answers 503 until it has fetched every image again. So retries are limited by
 * time and not by count. A stalled transfer counts as a failed try.
 */
const CURL_RETRY_FLAGS =
  "--retry 9999 --retry-delay 2 --retry-max-time 1800 --retry-connrefused --connect-timeout 30 --speed-limit 1 --speed-time 120";

async function download(api: KubeApi, { host, infraEnv, volume }: ImageCopy): Promise<void> {
  const url = (await api.get<LiveInfraEnv>(infraEnv))?.status?.isoDownloadURL;
  if (!url) throw new Error(`The InfraEnv ${infraEnv.name} offers no ISO. Run this again once it does.`);
  const script = `exec 8>"$state/$volume.lock"
flock 8
${LIBVIRT}
note_volume "$volume"
flock -u 9
trusted=$state/$volume.pem
trap 'rm -f "$trusted"' EXIT
{ printf '%s\\n' "$authority"; cat /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/certs/ca-certificates.crt 2>/dev/null || true; } >"$trusted"
printf '%s' "$source" | curl --config - --cacert "$trusted" --globoff --fail --silent --show-error ${CURL_RETRY_FLAGS} --output "$pool/$volume.part"
flock 9
mv -f "$pool/$volume.part" "$pool/$volume"
refresh_pool`;
  const values = { volume, authority: await routerAuthority(api), source: `url = ${JSON.stringify(url)}\n` };
  await runOnHost(host, script, values, DOWNLOAD_SECONDS).catch((error: unknown) => {
    throw new Error(`Could not download the ISO of the InfraEnv ${infraEnv.name}. ${redacted(messageOf(error))}`);
  });
}

/** `digest` changes with the image, which makes the step download it again. */
export const discoveryImage: Step<ImageCopy & { digest: string }> = {
  async apply(copy) {
    await download(await KubeApi.connect(copy.access), copy);
  },
  async remove({ host, volume }) {
    await runOnHost(host, `${LIBVIRT}remove_volume "$volume"`, { volume });
  },
};

export interface FirstBoot extends ImageCopy {
  readonly mac: string;
  readonly disk: string;
  /** Makes the step run again when the VM is recreated. */
  readonly domainUuid: string;
  readonly timeout: string;
}

/** Runs before a VM gets an empty disk, which may replace a lost one. It restores the ISO and deletes stale Agents. */
export const firstBoot: Step<FirstBoot> = {
  async apply({ mac, disk, timeout, ...copy }) {
    const volumes = (await runOnHost(copy.host, `ls -A "$pool"`)).split("\n");
    if (volumes.includes(disk)) return;
    const api = await KubeApi.connect(copy.access);
    // `virsh undefine --remove-all-storage` takes the image along with the disk.
    if (!volumes.includes(copy.volume)) await download(api, copy);

    // The VM registers as a new Agent with the same MAC, and the old one would stand in its way.
    const agents = { ...AGENT, namespace: copy.infraEnv.namespace };
    const left = await poll(durationSeconds(timeout), async () => {
      const lost = (await api.list<Agent>(agents)).filter((agent) => hasMac(agent, mac));
      for (const { metadata } of lost) await api.delete({ ...agents, name: metadata.name });
      return lost[0]?.metadata.name;
    });
    if (left)
      throw new Error(`The Agent ${left} of a lost VM is still being deleted after ${timeout}. Run this again.`);
  },
};
