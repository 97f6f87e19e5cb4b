import { type ClusterAccess, KubeApi } from "../../../components/kubernetes/api";
import { type ObjectRef, toBase64 } from "../../../components/kubernetes/objects";
import { textMark } from "../../../components/run/mark";
import { executeOverSsh } from "../../../components/run/ssh";
import type { Step } from "../../../components/run/step-definition";
import { type LiveInfraEnv, redacted } from "../infra-env-manifest";
import { routerAuthority } from "../router-authority";
import { dhcpEntry, grubEntry, type NetbootHost, subnetEntry } from "./bastion-entries";
import * as scripts from "./bastion-scripts";
import type { BastionSettings } from "./settings";

export type BastionAccess = Omit<BastionSettings, "privateKey" | "setUp"> & { readonly privateKey?: string };

const SCRIPT_SECONDS = 1800;

/** Runs one of the fixed scripts as root, and gives what it prints. */
export async function runOnBastion(
  bastion: BastionAccess,
  script: string,
  values: Record<string, string>,
): Promise<string> {
  const { dhcpConfigFile, tftpDirectory, httpDirectory } = bastion;
  const stdin = Object.entries({ ...values, dhcpConfigFile, tftpDirectory, httpDirectory, script })
    .map(([name, value]) => `${name} ${toBase64(value)}\n`)
    .join("");
  const commandLine = `${bastion.user === "root" ? "" : "sudo -n "}sh -c '${scripts.RECEIVER}'`;
  const run = await executeOverSsh(bastion, commandLine, { stdin, timeoutSeconds: SCRIPT_SECONDS });
  if (run.exitCode === 0) return run.stdout;
  throw new Error(`On the bastion ${bastion.host}: ${redacted(run.stderr.trim())}`);
}

/** There is no `remove`, because other stacks may have come to rely on the DHCP, TFTP and HTTP servers. */
export const bastionSetUp: Step<{ bastion: BastionAccess; setUp: NonNullable<BastionSettings["setUp"]> }> = {
  async apply({ bastion, setUp }) {
    await runOnBastion(bastion, scripts.SET_UP, {
      id: `pulumi-hypershift subnet ${setUp.subnet}`,
      network: setUp.subnet.split("/")[0] ?? "",
      dhcpEntry: subnetEntry(setUp),
    });
  },
};

export interface ImageCopy {
  readonly bastion: BastionAccess;
  readonly access: ClusterAccess;
  readonly infraEnv: ObjectRef;
  readonly folder: string;
  /** Changes when the image does. The step reads the URLs itself, which keeps their token out of Pulumi's state. */
  readonly digest: string;
}

export const bastionImage: Step<ImageCopy> = {
  async apply({ bastion, access, infraEnv, folder }) {
    const api = await KubeApi.connect(access);
    const artifacts = (await api.get<LiveInfraEnv>(infraEnv))?.status?.bootArtifacts;
    const source = (name: "kernel" | "initrd" | "rootfs"): string => {
      if (!artifacts?.[name]) throw new Error(`The InfraEnv ${infraEnv.name} offers no ${name} for network boot.`);
      return `url = ${JSON.stringify(artifacts[name])}\n`;
    };
    await runOnBastion(bastion, scripts.FETCH_IMAGE, {
      folder,
      kernel: source("kernel"),
      initrd: source("initrd"),
      rootfs: source("rootfs"),
      authority: await routerAuthority(api),
    });
  },

  async remove({ bastion, folder }) {
    await runOnBastion(bastion, scripts.REMOVE_IMAGE, { folder });
  },
};

function blockId(owner: string, { mac }: NetbootHost): string {
  return textMark(owner, mac);
}

export const bastionHost: Step<{ bastion: BastionAccess; owner: string; host: NetbootHost }> = {
  async apply({ bastion, owner, host }) {
    const entries = { dhcpEntry: dhcpEntry(host, bastion), grubEntry: grubEntry(host, bastion) };
    await runOnBastion(bastion, scripts.WRITE_HOST, { id: blockId(owner, host), mac: host.mac, ...entries });
  },

  async remove({ bastion, owner, host }) {
    await runOnBastion(bastion, scripts.WRITE_HOST, { id: blockId(owner, host), dhcpEntry: "", grubEntry: "" });
  },
};
