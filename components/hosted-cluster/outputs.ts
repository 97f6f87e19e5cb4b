import * as pulumi from "@pulumi/pulumi";
import { isIpv6 } from "../input/addresses";
import { SECRET, secretText } from "../kubernetes/objects";
import type { Verdict } from "../run/failure";
import { laterOutput } from "../run/values";
import type { ClusterClaim } from "./claim";
import { checkReadInfraId } from "./claim-checks";
import { lastStarted, type LiveCluster } from "./status";

export interface ClusterOutputs {
  /** `ready`; `available` while the installation still needs nodes or ingress; `paused`; or `failed`. */
  readonly status: pulumi.Output<string | undefined>;
  /** The administrator's kubeconfig. It is secret. */
  readonly kubeconfig: pulumi.Output<string | undefined>;
  /** The password of the user `kubeadmin`. It is secret, and absent with an identity provider. */
  readonly kubeadminPassword: pulumi.Output<string | undefined>;
  readonly apiUrl: pulumi.Output<string | undefined>;
  readonly consoleUrl: string;
  /** The newest version that began to roll out. */
  readonly version: pulumi.Output<string | undefined>;
  /** It is known at once. Reading it fails the run if the cluster runs with another, which `cluster.infraID` gives. */
  readonly infraID: string;
}

/** Built from the verdict alone, so that a failed cluster leaves the outputs of the others whole. */
export function clusterOutputs(
  claim: ClusterClaim,
  verdict: Promise<Verdict<LiveCluster>>,
  { appsDomain, paused }: { appsDomain: string; paused: boolean },
): ClusterOutputs {
  const { management } = claim;
  let isInfraIdRead = false;
  const seen = verdict.then((outcome) => outcome.seen);
  const from = <T>(read: (cluster: LiveCluster) => T | Promise<T>): pulumi.Output<T | undefined> =>
    laterOutput(seen.then((cluster) => cluster && true)).apply(async () => {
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
  const state = ({ ok, seen: cluster }: Verdict<LiveCluster>): string | undefined => {
    if (!ok) return "failed";
    return paused ? "paused" : cluster && (lastStarted(cluster)?.state === "Completed" ? "ready" : "available");
  };
  return {
    status: laterOutput(verdict.then(state)),
    kubeconfig: secretEntry("kubeconfig", "kubeconfig"),
    kubeadminPassword: secretEntry("kubeadminPassword", "password"),
    apiUrl: from(({ status }) => {
      const { host, port } = status?.controlPlaneEndpoint ?? {};
      return host ? `https://${isIpv6(host) ? `[${host}]` : host}:${port}` : undefined;
    }),
    consoleUrl: `https://console-openshift-console.${appsDomain}`,
    version: from((cluster) => lastStarted(cluster)?.version),
    get infraID() {
      if (!isInfraIdRead) checkReadInfraId(claim);
      isInfraIdRead = true;
      return claim.infraID;
    },
  };
}
