import type { DeclaredCluster } from "../../components/hosted-cluster/platform";
import { controlPlaneNamespace } from "../../components/hypershift/names";
import { sha256 } from "../../components/input/digest";
import { readable } from "../../components/input/fields";
import { messageOf } from "../../components/input/invalid";
import { KubeApi } from "../../components/kubernetes/api";
import { SECRET, secretText } from "../../components/kubernetes/objects";
import { Snapshot } from "../../components/kubernetes/snapshot";
import type { WaitResult } from "../../components/run/failure";
import { hasStatus } from "../../components/run/http";
import type { Report } from "../../components/run/scope";
import { KUBECONFIG_ENTRY, serverOf } from "./infra-kubeconfig";
import type { KubeVirtClusterSettings } from "./settings";

export const CREDENTIALS_SUFFIX = "infra-credentials";

const ANSWER_WITHIN_MS = 10_000;

/** The cluster that runs one hosted cluster's VMs, as the checks see it. It is the management cluster unless `infraCluster` is set. */
export class InfraCluster {
  /** The key under which problems of the cluster itself are reported. */
  readonly key: string;
  /** What messages call it. */
  readonly title: string;
  /** The namespace of the VMs. */
  readonly namespace: string;
  readonly isExternal: boolean;
  /** Where `*.apps` points, if the run makes a load balancer for the router. */
  ingress?: Promise<WaitResult<string[]>>;

  constructor(
    readonly cluster: DeclaredCluster,
    readonly settings: KubeVirtClusterSettings,
  ) {
    const external = settings.infraCluster;
    this.isExternal = external !== undefined;
    this.key = external ? `${cluster.key}.infraCluster` : "management";
    this.title = external ? "the infrastructure cluster" : "the management cluster";
    this.namespace = external?.namespace ?? controlPlaneNamespace(cluster.settings.namespace, cluster.name);
  }

  /** Adds a check that reads this cluster. It runs only if `isNeeded`, so a run that makes no VMs does not depend on it. */
  inspect(subject: string, isNeeded: Promise<boolean>, run: (infra: Snapshot, report: Report) => Promise<void>): void {
    void this.cluster.claim.management.inspect(this.key, subject, async (live, report) => {
      const infra = (await isNeeded) && (await this.reach(live, report));
      if (infra) await run(infra, report);
    });
  }

  /** The kubeconfig that the cluster's Secret holds now. */
  async liveKubeconfig(management: Snapshot): Promise<string | undefined> {
    const { name, settings } = this.cluster;
    const secret = settings.objectNames?.cloudCredentials ?? `${name}-${CREDENTIALS_SUFFIX}`;
    return secretText(
      await management.find({ ...SECRET, namespace: settings.namespace, name: secret }),
      KUBECONFIG_ENTRY,
    );
  }

  /** `management` is the management cluster. The result is absent if the checks cannot read this cluster. */
  async reach(management: Snapshot, report: Report): Promise<Snapshot | undefined> {
    if (!this.isExternal) return management;
    const given = this.settings.infraCluster?.kubeconfig;
    const kubeconfig = given ? readable(given) : await this.liveKubeconfig(management);
    if (!kubeconfig) return void report.note(this.key, "skipped its checks: its kubeconfig is not known yet.");
    // This also refuses a supplied kubeconfig that would run a program on this machine.
    const server = serverOf(kubeconfig);
    try {
      return await management.once(`infra cluster ${sha256(kubeconfig)}`, () => connect(kubeconfig));
    } catch (error) {
      if (hasStatus(error, 401))
        report.error(
          `${this.key}.kubeconfig`,
          `${server} refuses its credentials. Give a kubeconfig with a valid token.`,
        );
      // The operator may have a route to that cluster that this machine lacks.
      else report.warn(this.key, `skipped its checks, since ${server} does not answer from here: ${messageOf(error)}`);
      return undefined;
    }
  }
}

async function connect(kubeconfig: string): Promise<Snapshot> {
  const api = await KubeApi.connect({ kubeconfig });
  // Unlike `/version`, this path is open only to those who are signed in.
  await api.request("/api", { once: true, timeout: ANSWER_WITHIN_MS });
  return new Snapshot(api);
}
