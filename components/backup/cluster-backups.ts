import * as pulumi from "@pulumi/pulumi";
import type { Excuse } from "../changes/until-object";
import type { BackedUpClaim, BackedUpCluster, ClusterBackups, PlatformBackup } from "../hosted-cluster/backups";
import { clusterRef } from "../hosted-cluster/claim-problems";
import { lastStarted } from "../hosted-cluster/status";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { isSameRelease } from "../input/release";
import type { KubeApi } from "../kubernetes/api";
import { type Manifest, type ObjectRef, refOf } from "../kubernetes/objects";
import { KubernetesObject } from "../kubernetes/resource";
import { Snapshot } from "../kubernetes/snapshot";
import { neverSkipped } from "../management/ownership";
import { gate, type WaitResult } from "../run/failure";
import { appliesChanges } from "../run/operation";
import { mergeOptions } from "../run/options";
import { resolveInputs } from "../run/values";
import { backUpBefore } from "./before-upgrade";
import { checkSnapshots } from "./etcd-volumes";
import { asWaitResult, type JobSite } from "./jobs";
import type { BackupPlan } from "./manifests";
import { clusterLabel, INFRA_ID_ANNOTATION, MAKER_ANNOTATION, MANAGEMENT_ANNOTATION } from "./names";
import { pauseExcuse } from "./pause";
import { restoreCluster, restoreOf } from "./restore";
import { checkBackupAhead, type CheckedRestore, checkRestore } from "./restore-checks";
import { BackupSchedule } from "./schedule";
import { type BackupSettings, takesBackups } from "./settings";
import { compareRestored, type Found, takenBack } from "./take-back";
import { BACKUP, hasEnded, type Job } from "./velero";

/** What the clusters of one `Backups` share. */
export interface SharedBackups {
  readonly key: string;
  readonly settings: BackupSettings;
  readonly available: Promise<WaitResult<pulumi.Resource[]>>;
  needPlugins(plugins: readonly string[]): void;
}

/** What the checks found. */
interface Survey {
  readonly api: KubeApi;
  readonly cluster?: LiveCluster;
  /** Whether this run restores the cluster, or goes on with the restore of a killed run. */
  readonly restores: boolean;
}

const OK: WaitResult<never> = { ok: true };

/** For a platform of a program's own that says nothing about backups. */
const PLAIN_PLATFORM: PlatformBackup = { resources: [], nodesAfterRestore: "Its nodes may be replaced." };

/** The Schedule, the backup before an upgrade, and the restore of one cluster. */
export class OneClustersBackups implements ClusterBackups {
  readonly infraID: Promise<string | undefined>;
  readonly restored: Promise<WaitResult<Snapshot>>;
  readonly pauseExcuse: Excuse;
  private readonly subject: string;
  private readonly survey: Promise<Survey | undefined>;
  private readonly found: Promise<Found>;
  /** The objects that the stack declares for the cluster. */
  private readonly objects: ObjectRef[] = [];
  private readonly labelled = new WeakSet<pulumi.Resource>();
  /** Hands the cluster to the restore. That begins with the claim, since what is declared in between waits for it. */
  private introduce: (cluster: BackedUpCluster) => void = () => undefined;

  constructor(
    private readonly claim: BackedUpClaim,
    private readonly shared: SharedBackups,
  ) {
    const { management, key, settings } = claim;
    this.subject = `cluster ${settings.name}`;
    this.pauseExcuse = pauseExcuse(settings, shared.settings.namespace);
    // If this check were skipped, a cluster that should be restored would be made anew.
    this.survey = management.inspect(key, "whether it must be restored", (live) =>
      settings.restoreFrom && appliesChanges() ? neverSkipped(this.look(live)) : this.look(live),
    );
    this.infraID = management.inspect(key, "the infra id in its backup", async (live) => {
      if (!(await this.survey)?.restores) return undefined;
      const backup = await live.get({
        ...BACKUP,
        namespace: shared.settings.namespace,
        name: settings.restoreFrom ?? "",
      });
      return backup?.metadata.annotations?.[INFRA_ID_ANNOTATION];
    });
    const declared = new Promise<BackedUpCluster>((resolve) => (this.introduce = resolve));
    this.restored = this.survey.then(async (survey) =>
      survey?.restores && appliesChanges() ? this.restore(await declared, survey) : OK,
    );
    this.found = this.find();
  }

  readonly transformation: pulumi.ResourceTransformation = ({ resource, props, opts }) => {
    const { management, settings } = this.claim;
    if (!(resource instanceof KubernetesObject) || opts.provider !== management.provider) return undefined;
    const { metadata } = props as Manifest;
    // A pool's objects pass through here twice, since the pool and its parent both serve the cluster.
    if (this.labelled.has(resource) || metadata.namespace === this.shared.settings.namespace) return undefined;
    this.labelled.add(resource);
    const labels = { ...metadata.labels, ...clusterLabel(settings) };
    const manifest = { ...(props as Manifest), metadata: { ...metadata, labels } };
    this.objects.push(refOf(manifest));
    const held = settings.restoreFrom && mergeOptions(opts, { dependsOn: gate(this.restored, []) });
    return { props: takenBack(manifest, this.found), opts: held || opts };
  };

  beforeWriting(cluster: BackedUpCluster, after: Promise<WaitResult>): Promise<WaitResult> {
    const { claim, shared } = this;
    const { component, resourceName } = cluster;
    const plan = this.planOf(cluster);
    shared.needPlugins(plan.platform.plugins ?? []);
    this.introduce(cluster);
    if (claim.settings.restoreFrom) {
      void claim.management.inspect(claim.key, "the backup to restore", async (live, report) => {
        const survey = await this.survey;
        if (survey?.restores && !survey.cluster) await checkRestore(live, this.restorePlanOf(cluster), report);
        else if (survey && !survey.restores) await checkBackupAhead(live, this.restorePlanOf(cluster), report);
      });
    }
    if (takesBackups(shared.settings)) {
      const storage = {
        key: claim.key,
        cluster: claim.settings,
        storageClassName: cluster.settings.etcd.storageClassName,
      };
      void claim.management.inspect(claim.key, "the snapshots of its etcd", (live, report) =>
        checkSnapshots(live, storage, report),
      );
    }
    const mayWrite = this.restored.then(async (restored): Promise<WaitResult> => {
      const turn = restored.ok ? await after : restored;
      return turn.ok ? this.backUpIfUpgrading(cluster, schedule) : { ok: false, error: turn.error };
    });
    const args = {
      claim,
      plan,
      annotations: this.annotationsOf(cluster),
      oadp: shared.available,
      cluster: mayWrite.then((waitResult) => ({ ...waitResult, seen: [component.object] })),
    };
    const schedule: BackupSchedule | undefined = takesBackups(shared.settings)
      ? new BackupSchedule(`${resourceName}-backup`, args, { parent: component })
      : undefined;
    return mayWrite;
  }

  private async look(live: Snapshot): Promise<Survey> {
    const { settings } = this.claim;
    const cluster = await live.find<LiveCluster>(clusterRef(settings));
    if (!settings.restoreFrom || !cluster) return { api: live.api, cluster, restores: Boolean(settings.restoreFrom) };
    // Velero creates the HostedCluster before its pools, so a cluster that exists may still be coming back.
    const ref = restoreOf(cluster, this.shared.settings.namespace);
    const restore = ref && appliesChanges() ? await live.get<Job>(ref) : undefined;
    return { api: live.api, cluster, restores: restore !== undefined && !hasEnded(restore) };
  }

  private async find(): Promise<Found> {
    const [survey, { seen: live }] = await Promise.all([this.survey, this.restored]);
    if (live) return { state: "restored", live, cluster: await live.get<LiveCluster>(clusterRef(this.claim.settings)) };
    return survey?.restores ? { state: "pending" } : { state: "untouched", cluster: survey?.cluster };
  }

  private async restore(cluster: BackedUpCluster, { api }: Survey): Promise<WaitResult<Snapshot>> {
    // The component is registered only once the checks have passed and this stack holds the cluster's name.
    const [oadp] = await Promise.all([
      this.shared.available,
      resolveInputs(cluster.component.urn),
      cluster.operator?.ready,
    ]);
    if (!oadp.ok) return { ok: false, error: oadp.error };
    const work = async (): Promise<Snapshot> => {
      await restoreCluster(this.siteOf(cluster, api), this.restorePlanOf(cluster), this.objects);
      const live = new Snapshot(api);
      await compareRestored(live, this.claim.settings, cluster, this.objects);
      return live;
    };
    return asWaitResult(this.subject, work(), "Then run `pulumi up` again. This run writes nothing over the cluster.");
  }

  private async backUpIfUpgrading(cluster: BackedUpCluster, schedule: BackupSchedule | undefined): Promise<WaitResult> {
    const { key, settings, available } = this.shared;
    const { component, release } = cluster;
    const [survey, before] = await Promise.all([this.survey, component.before]);
    const live = before?.object;
    // A cluster that never began to roll out has nothing to lose, and a new release may be what mends it.
    const upgrades = live && lastStarted(live) && !isSameRelease(live.spec?.release?.image, release.image);
    if (!settings.beforeUpgrade || !upgrades || !survey) return OK;
    await resolveInputs(component.urn);
    const say = (message: string): void => void pulumi.log.info(`${this.claim.key}: ${message}`);
    if (pulumi.runtime.isDryRun()) say("is backed up before its upgrade.");
    if (!appliesChanges()) return OK;
    const oadp = await available;
    if (!oadp.ok) return { ok: false, error: oadp.error };
    await schedule?.volumePolicy?.written();
    const annotations = (await resolveInputs(this.annotationsOf(cluster))) as Record<string, string>;
    const upgrade = { live, release, objects: this.objects, annotations };
    const taken = await asWaitResult(
      this.subject,
      backUpBefore(this.siteOf(cluster, survey.api), this.planOf(cluster), upgrade),
      `It was not upgraded. Run \`pulumi up\` to try again, or set \`${key}.beforeUpgrade: false\` to upgrade without a backup.`,
    );
    if (taken.ok) say(`was backed up before its upgrade, as ${taken.seen}.`);
    return taken;
  }

  private annotationsOf({ component }: BackedUpCluster): Record<string, pulumi.Input<string>> {
    const { management, madeBy } = this.claim;
    return {
      [INFRA_ID_ANNOTATION]: component.infraID,
      [MAKER_ANNOTATION]: madeBy,
      [MANAGEMENT_ANNOTATION]: management.identity,
    };
  }

  private planOf({ platform }: BackedUpCluster): BackupPlan {
    return {
      cluster: this.claim.settings,
      settings: this.shared.settings,
      platform: platform.backup ?? PLAIN_PLATFORM,
    };
  }

  private restorePlanOf(cluster: BackedUpCluster): CheckedRestore {
    const { key, madeBy, settings } = this.claim;
    return { ...this.planOf(cluster), key: `${key}.restoreFrom`, madeBy, backupName: settings.restoreFrom ?? "" };
  }

  private siteOf({ component }: BackedUpCluster, api: KubeApi): JobSite {
    return { management: this.claim.management, api, subject: this.subject, shownOn: component };
  }
}
