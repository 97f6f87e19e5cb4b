import * as pulumi from "@pulumi/pulumi";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { consoleDomain } from "../hypershift/names";
import { isIpv6 } from "../input/addresses";
import { SECRET, secretText } from "../kubernetes/objects";
import { isCausedBy, type WaitResult } from "../run/failure";
import { unknownInPreview } from "../run/values";
import type { ClusterClaim } from "./claim";
import { checkReadInfraId } from "./claim-checks";
import { hasKubeadmin } from "./oidc";
import type { DeclaredCluster } from "./platform";
import { isPaused } from "./settings";
import { lastCompleted, lastStarted } from "./status";

export interface ClusterOutputs<Url = string> {
  /** `ready`; `available` while the installation still needs nodes or ingress; `paused`; or `failed`. */
  readonly status: pulumi.Output<string | undefined>;
  /** The administrator's kubeconfig. It is secret. */
  readonly kubeconfig: pulumi.Output<string | undefined>;
  /** The password of the user `kubeadmin`. It is secret, and absent with an identity provider or `externalOIDC`. */
  readonly kubeadminPassword: pulumi.Output<string | undefined>;
  readonly apiUrl: pulumi.Output<string | undefined>;
  readonly consoleUrl: Url;
  /** The newest version that began to roll out. */
  readonly version: pulumi.Output<string | undefined>;
  /** The newest version whose rollout completed. During an upgrade, and after a failed one, it is the old version. */
  readonly runningVersion: pulumi.Output<string | undefined>;
  /** Whether a rollout halted before this cluster's turn. Its `status` then says how the unchanged cluster is. */
  readonly held: pulumi.Output<boolean>;
  /** Why the cluster failed or is held. */
  readonly reason: pulumi.Output<string | undefined>;
  /**
   * A plain string. Reading it fails the run if the live cluster has another infra id: `cluster.infraID` has that one.
   */
  readonly infraID: string;
}

/**
 * The outputs are built only from the `WaitResult`, so that a failed cluster leaves the other clusters' outputs intact.
 */
export function clusterOutputs(
  claim: ClusterClaim,
  { waitResult, turn }: { waitResult: Promise<WaitResult<LiveCluster>>; turn: Promise<WaitResult> },
  { name, settings }: DeclaredCluster,
  spec: unknown,
): ClusterOutputs<pulumi.Input<string | undefined>> {
  const { management } = claim;
  let isInfraIdRead = false;
  const seen = waitResult.then((outcome) => outcome.seen);
  const from = <T>(read: (cluster: LiveCluster) => T | Promise<T>): pulumi.Output<T | undefined> =>
    unknownInPreview(seen.then((cluster) => cluster && true)).apply(async () => {
      const cluster = await seen;
      return cluster && read(cluster);
    }) as pulumi.Output<T | undefined>;
  const secretEntry = (field: "kubeconfig" | "kubeadminPassword", entry: string): pulumi.Output<string | undefined> =>
    pulumi.secret(
      from(async ({ metadata, status }) => {
        const name = status?.[field]?.name;
        return name
          ? secretText(await management.read({ ...SECRET, namespace: metadata.namespace, name }), entry)
          : undefined;
      }),
    );
  const under = (baseDomain: string): string =>
    `https://console-openshift-console.${consoleDomain(name, { ...settings, baseDomain })}`;
  const consoleUrl = (): ClusterOutputs<pulumi.Input<string | undefined>>["consoleUrl"] => {
    const { baseDomain } = settings;
    if (typeof baseDomain !== "string") return pulumi.output(baseDomain).apply(under);
    return baseDomain
      ? under(baseDomain)
      : from(({ spec }) => (spec?.dns?.baseDomain ? under(spec.dns.baseDomain) : undefined));
  };
  const paused = isPaused(settings.pausedUntil);
  const state = async (result: WaitResult<LiveCluster>): Promise<string | undefined> => {
    const { seen: cluster } = result;
    if (!result.ok && !isCausedBy(result, await turn)) return "failed";
    return paused ? "paused" : cluster && (lastStarted(cluster)?.state === "Completed" ? "ready" : "available");
  };
  return {
    status: unknownInPreview(waitResult.then(state)),
    kubeconfig: secretEntry("kubeconfig", "kubeconfig"),
    // As a secret, a missing password would be shown as `[secret]`, like one that exists.
    kubeadminPassword: hasKubeadmin(spec) ? secretEntry("kubeadminPassword", "password") : pulumi.output(undefined),
    apiUrl: from(({ status }) => {
      const { host, port } = status?.controlPlaneEndpoint ?? {};
      return host ? `https://${isIpv6(host) ? `[${host}]` : host}:${port}` : undefined;
    }),
    consoleUrl: consoleUrl(),
    version: from((cluster) => lastStarted(cluster)?.version),
    runningVersion: from((cluster) => lastCompleted(cluster)?.version),
    held: pulumi.output(turn.then(({ ok }) => !ok)),
    reason: pulumi.output(waitResult.then((result) => (result.ok ? undefined : result.error.message))),
    get infraID() {
      if (!isInfraIdRead) checkReadInfraId(claim);
      isInfraIdRead = true;
      return claim.infraID;
    },
  };
}
