import { stringify } from "yaml";
import { sha256 } from "../../../components/input/digest";
import { messageOf } from "../../../components/input/invalid";
import type { JsonObject } from "../../../components/input/json";
import type { Step } from "../../../components/run/step-definition";
import { LIBVIRT } from "../resource-steps";
import { DOWNLOAD_SECONDS, type HostAccess, runOnHost } from "../shell";
import type { InstallRecord } from "../survey";

export const INSTALL_ISO = "install.iso";

/** The installer quotes a pull secret that it rejects, and prints kubeadmin's password. */
export function withoutSecrets(log: string): string {
  return log
    .replace(/^.*(pullSecret|auths).*$/gm, "(a line about the pull secret is left out, since it may quote it)")
    .replace(/^.*password.*$/gim, "(a line with a password is left out)");
}

export interface Image {
  readonly host: HostAccess;
  readonly installConfig: JsonObject;
  readonly agentConfig: JsonObject;
  readonly credentials: { readonly pullSecret: string; readonly sshKey?: string };
  readonly fixed: InstallRecord["fixed"];
}

export function digestsOf(credentials: Partial<Image["credentials"]>): InstallRecord["digests"] {
  return Object.fromEntries(
    Object.entries(credentials).flatMap(([key, text]) => (text ? [[key, sha256(text.trim())]] : [])),
  );
}

/**
 * Builds the installer's image in `draft`, which is renamed to `install` only once it is complete. It is never built
 * again, because a new image would be another cluster.
 */
export const image: Step<Image> = {
  async apply({ host, installConfig, agentConfig, credentials, fixed }) {
    const script = `lock image
if [ ! -d "$state/install" ]; then
  rm -rf "$state/draft"
  mkdir "$state/draft"
  printf '%s' "$installConfig" >"$state/draft/install-config.yaml"
  printf '%s' "$agentConfig" >"$state/draft/agent-config.yaml"
  PATH="$state/bin:$PATH" XDG_CACHE_HOME="$state/cache" openshift-install agent create image --dir "$state/draft" >&2
  printf '%s' "$record" >"$state/draft/record.json"
  mv "$state/draft" "$state/install"
  rm -rf "$state/cache"
fi
[ ! -e "$state/install/complete" ] && [ ! -e "$pool/$iso" ] || exit 0
${LIBVIRT}
note_volume "$iso"
cp "$state/install/agent.x86_64.iso" "$pool/$iso.part"
mv "$pool/$iso.part" "$pool/$iso"
refresh_pool`;
    const values = {
      iso: INSTALL_ISO,
      installConfig: stringify(
        { ...installConfig, ...credentials, pullSecret: credentials.pullSecret.trim() },
        { version: "1.1" },
      ),
      agentConfig: stringify(agentConfig, { version: "1.1" }),
      record: JSON.stringify({ fixed, digests: digestsOf(credentials) } satisfies InstallRecord),
    };
    await runOnHost(host, script, values, DOWNLOAD_SECONDS).catch((error: unknown) => {
      throw new Error(withoutSecrets(messageOf(error)));
    });
  },
  async remove({ host }) {
    const script = `${LIBVIRT}
if [ -e "$state/install/watch.pid" ] && ! flock -n "$state/install/watch.lock" true; then
  kill -TERM "-$(cat "$state/install/watch.pid")" || true
  flock -w 30 "$state/install/watch.lock" true
fi
rm -rf "$state/install" "$state/draft"
remove_volume "$iso"`;
    await runOnHost(host, script, { iso: INSTALL_ISO });
  },
};

export interface LabCredentials {
  readonly kubeconfig: string;
  readonly kubeadminPassword: string;
}

/** Returns the credentials and deletes the image, which holds the pull secret and would reinstall an empty disk. */
export const result: Step<{ host: HostAccess }> = {
  async apply({ host }): Promise<LabCredentials> {
    const script = `${LIBVIRT}
[ -e "$state/install/complete" ] || fail "the installation is not complete. Run pulumi up to go on with it."
for uuid in $(virsh list --uuid | grep "^$mark"); do
  ! virsh domblklist "$uuid" | grep -qF "$pool/$iso" || virsh -q change-media "$uuid" sda --eject --live --force >/dev/null || true
done
rm -f "$state/install/agent.x86_64.iso"
remove_volume "$iso"
printf '%s\\n' "$(cat "$state/install/auth/kubeadmin-password")"
cat "$state/install/auth/kubeconfig"`;
    const [kubeadminPassword = "", ...lines] = (await runOnHost(host, script, { iso: INSTALL_ISO })).split("\n");
    return { kubeadminPassword, kubeconfig: lines.join("\n") };
  },
};
