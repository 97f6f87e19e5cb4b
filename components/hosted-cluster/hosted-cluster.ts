import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { objectsOf, trackObjects } from "../changes/confirm-written";
import type { Cause } from "../changes/forecast";
import { Review } from "../changes/review";
import { OperatorCrds } from "../crds/operator-crds";
import type { Stuck } from "../diagnosis/after-timeout";
import { clusterField, type LiveCluster } from "../hypershift/hosted-cluster-api";
import { parseRelease, type Release } from "../input/release";
import { refOf } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { annotated, ownedObject, takeOverFields } from "../management/ownership";
import type { Operator } from "../operator/operator";
import { namesOf } from "../run/aliases";
import {
  allReady,
  CheckedComponent,
  type ComponentArgs,
  Dependencies,
  parseSettings,
  type Ready,
} from "../run/component";
import { watchForDeadlock } from "../run/deadlocks";
import { gate, type WaitResult } from "../run/failure";
import type { WithInputs } from "../run/late-input";
import type { Rollout } from "../waves/rollout";
import { type ClusterKeys, createAttachments } from "./attachments";
import type { BackupService } from "./backups";
import type { CheckedCluster } from "./checks";
import { ClusterClaim } from "./claim";
import { clusterKeys } from "./generated-keys";
import { type Hold, holdFor, NO_HOLD } from "./hold";
import { parseInputs, standInsFor } from "./inputs";
import { declareInside } from "./inside";
import { checkCluster, type ClusterBefore } from "./live-cluster";
import { type ClusterPlan, type NamedAttachment, planCluster } from "./manifest";
import type { Member } from "./member";
import { summarySource } from "./outline";
import { clusterOutputs, type ClusterOutputs } from "./outputs";
import type { ClusterPlatform } from "./platform";
import { announceRolls, isInBootConfig, lateRolls } from "./rolls";
import { withSecretsMarked } from "./secret-fields";
import { type ClusterSettings, type clusterShape, isPaused, namedClusterSchema } from "./settings";
import { CLUSTER_KEYS } from "./spec-keys";
import { ClusterWaits } from "./waits";
import { withMirror } from "./with-mirror";

type PlainArgs = Readonly<z.input<z.ZodObject<typeof clusterShape>>>;

type BaseDomain = pulumi.Input<string> | undefined;

/** A cluster with no base domain of its own has no console until the operator has chosen one. */
type ConsoleUrl<Domain> = Domain extends string
  ? string
  : Domain extends undefined
    ? pulumi.Output<string | undefined>
    : pulumi.Input<string>;

export interface HostedClusterArgs<Domain extends BaseDomain = string>
  extends Omit<WithInputs<PlainArgs, "additionalTrustBundle">, "baseDomain">, ComponentArgs {
  /**
   * The cluster's names end in `<cluster>.<baseDomain>`. It may be `undefined` on a platform whose operator chooses a
   * domain. Unless it is a plain string, `outputs.consoleUrl` is an output.
   */
  readonly baseDomain: Domain;
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /** Where its nodes run, such as `openstackCluster(...)`. */
  readonly platform: ClusterPlatform;
  /**
   * The operator to wait for. It is then deleted only after the cluster.
   * @default one that runs already, unchecked
   */
  readonly operator?: Operator;
  /**
   * The cluster's claim. Pass it if the components that are made before the cluster were given one.
   * @default one that the cluster makes
   */
  readonly claim?: ClusterClaim;
  /**
   * The rollout whose waves hold back this cluster's upgrades and rolls. Its `waves` name the cluster's `configKey`,
   * which is the resource's name unless you set it.
   * @default none, so they begin at once
   */
  readonly rollout?: Rollout;
  /**
   * The `Backups` that back up and restore the cluster. If it has a `claim`, give them to that.
   * @default those of its claim, or else none
   */
  readonly backups?: BackupService;
}

/** A hosted control plane with its Secrets. Declare its pools right after it, before any `await`. */
export class HostedCluster<Domain extends BaseDomain = string> extends CheckedComponent {
  readonly management: Management;
  readonly clusterName: string;
  readonly key: string;
  readonly claim: ClusterClaim;
  /** The cluster's infra id. If the live cluster has another than this stack would derive, it is the live one. */
  readonly infraID: Promise<string>;
  /** The argument of that name. If it is an output, `settings.baseDomain` holds only a stand-in for it. */
  readonly baseDomain: pulumi.Input<string>;
  readonly settings: ClusterSettings;
  readonly release: Release;
  readonly object: KubernetesObject;
  /** The operator's CRDs, against which the specs of this cluster and its pools are checked. */
  readonly crds: OperatorCrds;
  readonly before: Promise<ClusterBefore | undefined>;
  /** Further changes that roll every pool. Their values are outputs, so the checks cannot see them. */
  readonly lateCauses: Promise<Cause[]>;
  /** Succeeds once pools may be written: the control plane is available, and any upgrade of it is complete. */
  readonly controlPlane: Promise<WaitResult<LiveCluster>>;
  /** Succeeds once a cluster's first nodes can become ready, which may need its `manifestsBeforeNodes`. */
  readonly networkPlugin: Promise<WaitResult>;
  /** Resolves when the control plane, all pools and the installation are done. */
  readonly ready: Ready;
  readonly outputs: ClusterOutputs<ConsoleUrl<Domain>>;
  /** Its generated keys. While one is lost, nothing of the cluster or its pools is written. */
  readonly keys: ClusterKeys;
  /** What of it waits for its turn in a rollout. */
  readonly hold: Hold;
  /** What a wait for this cluster or one of its pools looks into if it times out. */
  readonly diagnosed: Stuck;
  private readonly lateChecks: Ready;
  private readonly waits: ClusterWaits;
  private readonly members: Member[] = [];
  private readonly usedByPools = new Dependencies();

  constructor(
    name: string,
    {
      management,
      platform: givenPlatform,
      operator,
      claim: given,
      rollout,
      backups,
      configKey = name,
      ...args
    }: HostedClusterArgs<Domain>,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const parsed = parseSettings(
      namedClusterSchema(givenPlatform.defaults),
      { ...given?.settings, ...args, ...standInsFor(args), name: args.name ?? given?.settings.name ?? name },
      configKey,
    );
    const { name: clusterName, ...settings } = parsed;
    const claim = ClusterClaim.of({ ...parsed, management, configKey, backups }, given);
    super("HostedCluster", name, management, claim.serve(opts));
    const values = { ...settings, ...parseInputs(management, args, configKey) };
    const declared = { name: clusterName, key: configKey, settings: values, claim };
    const platform = givenPlatform.forCluster
      ? { ...givenPlatform, ...givenPlatform.forCluster(declared) }
      : givenPlatform;
    claim.require(platform.parts);
    this.claim = claim;
    const { namespace } = settings;
    this.diagnosed = { namespace, cluster: clusterName, limits: management.timeouts, platform: platform.diagnosis };
    this.infraID = claim.liveInfraID;
    const plan = planCluster(clusterName, withMirror(values, management.mirror), platform, this.infraID);
    const { spec } = plan.manifest;
    this.management = management;
    this.clusterName = clusterName;
    this.key = configKey;
    this.settings = settings;
    this.baseDomain = values.baseDomain;
    this.release = parseRelease(String(clusterField(spec, "release.image")));

    const checked = {
      management,
      operator,
      platform,
      resourceName: name,
      names: namesOf(name, opts),
      key: configKey,
      settings,
      release: this.release,
      spec,
    };
    // If the platform has its own key for a field, its change rule replaces the common one.
    const common = CLUSTER_KEYS.rules.filter(({ path }) => !platform.rules.some((own) => own.path === path));
    const rules = [...common, ...platform.rules];
    this.crds = operator?.crds ?? new OperatorCrds(management);
    this.crds.check(plan.manifest, {
      key: configKey,
      overrides: settings.overrides,
      rules,
      newerFields: platform.newerFields,
    });
    const review = new Review(configKey, rules, spec, "declare a new cluster under another name and move to it");
    const checks = checkCluster(checked, plan, review, () => this.members.map((pool) => pool.ref.name));
    this.before = checks.before;
    this.lateChecks = checks.late;
    const existing = this.before.then((found) => found?.object);
    this.lateCauses = lateRolls(checked, plan, review, existing);
    trackObjects(management, this, configKey);
    this.keys = clusterKeys({ ...checked, parent: this }, clusterName, plan.attachments, claim.backups?.restored);
    const pools = this.declarations.closed.then(() => this.members);
    const { before, lateCauses, paused, diagnosed } = this;
    const facts = { ...checked, component: this, ref: refOf(plan.manifest), before, pools, paused };
    const excuse = claim.backups?.pauseExcuse;
    this.hold = rollout ? holdFor(rollout, { ...facts, lateCauses, excuse, waitResult: () => waitResult }) : NO_HOLD;
    const turn = this.hold.turnIf(this.hold.holdsObject);
    const permission = claim.backups?.beforeWriting({ ...facts, review }, turn) ?? turn;
    this.object = this.createObjects(checked, plan, review, permission);
    review.follow(this.object, existing);
    void announceRolls(this);

    const mayWrite = this.keys.waitResult.then((keys) => (keys.ok ? permission : keys));
    const { object, hold } = this;
    const waits = new ClusterWaits({ ...facts, object, mayWrite, turn: hold.turn, excuse, diagnosed });
    this.waits = waits;
    this.controlPlane = waits.controlPlane;
    const inside = declareInside(checked, this, { object, before, pools: waits.pools, available: () => waits.api() });
    this.networkPlugin = inside.networkPlugin;
    const waitResult: Promise<WaitResult<LiveCluster>> = waits.installation(inside.complete);

    const { keptByNodes } = checks;
    management.summary?.addCluster(
      summarySource({ ...facts, waitResult, keptByNodes, countWritesInside: inside.countWrites }),
    );
    this.ready = gate(waitResult, [this.object]);
    this.outputs = clusterOutputs(claim, { waitResult, turn: this.hold.turn }, declared, spec) as typeof this.outputs;
    // The SDK reads every enumerable member of a resource that it is given, and reading `outputs.infraID` adds a check.
    Object.defineProperty(this, "outputs", { enumerable: false });
    this.registerOutputs();
  }

  get paused(): boolean {
    return isPaused(this.settings.pausedUntil);
  }

  /** `NodePool` calls this. Pools are deleted with their cluster, so the cluster depends on all that they use. */
  addPool(member: Member): void {
    this.members.push(member);
    this.usedByPools.add(member.uses);
  }

  /**
   * Succeeds once a pool of this release may be written. An upgrade from an earlier run may be stuck, perhaps for lack
   * of nodes, so a pool that stays at the last completed release does not wait for it.
   */
  clearanceFor(release: Release): Promise<WaitResult<LiveCluster>> {
    return this.waits.clearanceFor(release);
  }

  /** `permission` succeeds in the cluster's turn, and after its restore or the backup before its upgrade. */
  private createObjects(
    cluster: CheckedCluster,
    { manifest, attachments }: ClusterPlan,
    review: Review,
    permission: Promise<WaitResult>,
  ): KubernetesObject {
    const { management, operator, platform, resourceName, key, settings } = cluster;
    const { hold } = this;
    const turnOf = (one: NamedAttachment): Promise<WaitResult> =>
      hold.turnIf(isInBootConfig(one) && hold.rollsAllPools);
    const owner = { ...cluster, parent: this, deletedWith: this.claim.secretsGoWith, turnOf };
    const objects = createAttachments(owner, attachments, this.keys);
    const existing = this.before.then((before) => before?.object);
    const namespace = management.sharedNamespace(settings.namespace);
    const spec = withSecretsMarked(manifest.spec);
    const uses = allReady(namespace, ...objects, operator?.ready, platform.needs, this.usedByPools.ready);
    const object = ownedObject(
      management,
      resourceName,
      annotated({ ...manifest, spec }, this.claim.annotations),
      { key, adopt: settings.adopt },
      {
        parent: this,
        protect: settings.protect || undefined,
        customTimeouts: { delete: management.timeouts.delete },
        retainOnDelete: this.claim.retains || undefined,
        dependsOn: allReady(
          uses,
          this.claim.guardWhatItUses(uses, objectsOf(this)),
          review.beforeWriting(existing, management.checked()),
          this.lateChecks,
          gate(permission, []),
        ),
      },
    );
    // Should a turn never come, the run must fail, or the engine would delete what was held back.
    if (hold !== NO_HOLD) watchForDeadlock(object);
    management.guard(object);
    this.claim.guardCluster(object, settings.protect);
    if (settings.adopt) takeOverFields(management, resourceName, object, this);
    return object;
  }
}

/** A cluster, whether or not its `baseDomain` is an output. */
export type AnyHostedCluster = HostedCluster<BaseDomain>;
