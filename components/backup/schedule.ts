import type * as pulumi from "@pulumi/pulumi";
import { trackObjects } from "../changes/confirm-written";
import { untilObject } from "../changes/until-object";
import type { BackedUpClaim } from "../hosted-cluster/backups";
import { type Manifest, refOf } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import { annotated, ownedObject } from "../management/ownership";
import { allReady, CheckedComponent, type Ready } from "../run/component";
import { gate, type WaitResult } from "../run/failure";
import { type BackupPlan, scheduleManifest, volumePolicyManifest } from "./manifests";
import { controlPlaneOf } from "./names";
import { NO_SCHEDULE } from "./settings";
import { assessSchedule, type LiveSchedule } from "./velero";

export interface BackupScheduleArgs {
  readonly claim: BackedUpClaim;
  readonly plan: BackupPlan;
  /** Velero copies them to each backup. */
  readonly annotations: Record<string, pulumi.Input<string>>;
  /** Succeeds once OADP takes backups, with the resources that must outlive the Schedule. */
  readonly oadp: Promise<WaitResult<pulumi.Resource[]>>;
  /** Succeeds if the HostedCluster gets written, with its resource. Only then does it have its label. */
  readonly cluster: Promise<WaitResult<pulumi.Resource[]>>;
}

function after(waitResult: Promise<WaitResult<pulumi.Resource[]>>): Ready {
  return gate(
    waitResult,
    waitResult.then(({ seen = [] }) => seen),
  );
}

/** What one cluster has in OADP's namespace. */
export class BackupSchedule extends CheckedComponent {
  /** The ConfigMap that the cluster's backups refer to, on a platform that needs one. */
  readonly volumePolicy?: KubernetesObject;

  constructor(
    name: string,
    private readonly args: BackupScheduleArgs,
    opts: pulumi.ComponentResourceOptions,
  ) {
    const { claim, plan, annotations, oadp, cluster } = args;
    const { management, key } = claim;
    super("BackupSchedule", name, management, opts);
    trackObjects(management, this, key);
    const create = (role: string, manifest: Manifest, dependsOn: Ready): KubernetesObject => {
      const ownership = { key, adopt: claim.settings.adopt };
      const object = ownedObject(management, `${name}-${role}`, manifest, ownership, { parent: this, dependsOn });
      management.guard(object, "late-guard");
      return object;
    };
    const policy = volumePolicyManifest(plan);
    this.volumePolicy = policy && create("volumes", policy, after(oadp));
    if (plan.settings.schedule !== NO_SCHEDULE) {
      const manifest = annotated(scheduleManifest(plan), annotations);
      const schedule = create("schedule", manifest, allReady(after(oadp), after(cluster), this.volumePolicy));
      this.sayWhatItHolds(manifest);
      // A Schedule that Velero refuses fails the run, and holds nothing back.
      void gate(this.waitUntilEnabled(schedule), undefined);
    }
    this.registerOutputs();
  }

  private sayWhatItHolds(manifest: Manifest): void {
    const { claim, plan } = this.args;
    void claim.management.inspect(claim.key, "its Schedule", async (live, report) => {
      if (await live.find(refOf(manifest))) return;
      report.note(
        claim.key,
        `its backups will hold ${controlPlaneOf(plan.cluster)} with etcd and every other volume there, and every Secret of the namespace ` +
          `${plan.cluster.namespace}, also those of other clusters. Whoever reads the bucket has them all.`,
      );
    });
  }

  private async waitUntilEnabled(schedule: KubernetesObject): Promise<WaitResult> {
    const { claim, oadp, cluster } = this.args;
    const { management, settings } = claim;
    const failed = (await Promise.all([oadp, cluster])).find(({ ok }) => !ok);
    return (
      failed ??
      untilObject<LiveSchedule>(management, schedule, {
        subject: `the backup schedule of cluster ${settings.name}`,
        timeout: { key: "timeouts.operator", duration: management.timeouts.operator },
        assess: assessSchedule,
      })
    );
  }
}
