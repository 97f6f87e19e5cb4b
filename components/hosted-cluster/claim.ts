import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { controlPlaneNamespace, deriveInfraId, splitOwner } from "../hypershift/names";
import { dnsLabel } from "../input/fields";
import { mapValues, valueAt } from "../input/json";
import { required, section } from "../input/schema";
import type { ObjectRef } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import {
  isOwnedBy,
  isReleased,
  MADE_BY_ANNOTATION,
  ON_REMOVE_ANNOTATION,
  RELEASED_ANNOTATION,
} from "../management/marks";
import { adoptedFrom } from "../management/ownership-problems";
import { allReady, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import { failure } from "../run/failure";
import { mergeOptions } from "../run/options";
import { defaultOwner } from "../run/scope";
import { afterDeclarations } from "../run/values";
import type { BackupService, ClusterBackups } from "./backups";
import { checkClaim } from "./claim-checks";
import type { ClusterStepArgs } from "./claim-steps";
import { custodyShape } from "./custody-settings";
import { type ClusterSettings, clusterShape } from "./settings";
import { isInstalledAndHealthy } from "./status";
import { CLAIM_STEPS } from "./step-list";

export const claimShape = {
  name: required(dnsLabel, "The name of the HostedCluster."),
  /**
   * The namespace of the HostedCluster.
   * @default "clusters"
   */
  namespace: clusterShape.namespace,
  /**
   * The infra id of the HostedCluster.
   * @default one that is derived from project, stack, namespace and name
   */
  infraID: clusterShape.infraID,
  ...custodyShape,
};

const claimSchema = section(claimShape);

export interface ClusterClaimArgs extends Readonly<z.input<typeof claimSchema>>, ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The `Backups` that back up and restore the cluster, with all that is given this claim.
   * @default none
   */
  readonly backups?: BackupService;
}

/** The extra argument of a component that serves only one cluster. */
export interface ClusterPartArgs {
  /**
   * The claim of the cluster that this component serves. With the claim, the component stays when that cluster is
   * retained, and follows the cluster to another stack.
   * @default none
   */
  readonly claim?: ClusterClaim;
}

/** A declared component that serves only one cluster. */
export interface ClusterPart extends ClusterPartArgs {
  /** What messages call it. */
  readonly key: string;
}

/** The infra id that a new cluster gets, for resources that are made before it. Give `owner` if the stack sets one. */
export function infraIdOf(
  name: string,
  { namespace, infraID }: Pick<ClusterSettings, "namespace" | "infraID">,
  owner = defaultOwner(),
): string {
  const [project, stack] = [pulumi.getProject(), pulumi.getStack()];
  const [ownProject, ownStack] = owner === defaultOwner() ? [project, stack] : splitOwner(owner, project, stack);
  return infraID ?? deriveInfraId(ownProject, ownStack, namespace, name);
}

/**
 * Reserves one cluster's name for this stack. The claim is made before the rest of the cluster and removed after it, so
 * a second stack that wants the name fails before it makes anything. Its steps are children of the management cluster.
 */
export class ClusterClaim {
  readonly management: Management;
  readonly key: string;
  readonly settings: z.output<typeof claimSchema>;
  /** Whether the cluster runs on when it leaves the stack. */
  readonly retains: boolean;
  /** The owner in the marks of the cluster's cloud resources. Their names derive from it, so it never changes. */
  readonly madeBy: string;
  /** The configured or derived infra id. A running cluster may have another, which `liveInfraID` gives. */
  readonly infraID: string;
  readonly liveInfraID: Promise<string>;
  /** Whether the cluster exists and was last written from this state. If not, what it uses may have to be imported. */
  readonly isInState: Promise<boolean | undefined>;
  /** Whether the cluster had completed its installation before this run, and none of its operators was failing. */
  readonly wasHealthy: Promise<boolean>;
  readonly backups?: ClusterBackups;
  private readonly backupService?: BackupService;
  private readonly step: pulumi.Resource;
  private readonly objects: ObjectRef[] = [];

  /** Returns the given claim, which must agree with the cluster's arguments, or a new one if none is given. */
  static of(cluster: ClusterClaimArgs, given?: ClusterClaim): ClusterClaim {
    const { management, configKey, backups } = cluster;
    const wanted = mapValues(claimShape, (_, key) => valueAt(cluster, key)) as z.input<typeof claimSchema>;
    if (!given) return new ClusterClaim({ ...wanted, management, configKey, backups });
    if (backups && backups !== given.backupService)
      throw failure(`${configKey}.backups differs from that of its claim. Give both the same.`);
    const differs = Object.entries(wanted).find(
      ([key, value]) => !isDeepStrictEqual(value, valueAt(given.settings, key)),
    );
    if (given.management === management && !differs) return given;
    throw failure(`${configKey}.${differs?.[0] ?? "management"} differs from that of its claim. Give both the same.`);
  }

  constructor({ management, configKey, backups, ...args }: ClusterClaimArgs) {
    this.management = management;
    this.key = configKey ?? args.name;
    this.settings = parseSettings(claimSchema, args, this.key);
    const { name, namespace, adopt, madeBy, onRemove, infraID } = this.settings;
    this.retains = onRemove === "retain";
    this.madeBy = madeBy ?? adoptedFrom(adopt) ?? management.owner;
    this.infraID = infraIdOf(name, this.settings, this.madeBy);
    if (this.retains) management.declareRetained(this.key);
    if (this.settings.restoreFrom && !backups)
      throw failure(`${this.key}.restoreFrom needs OADP. Declare a \`Backups\`, and pass it as \`backups\`.`);
    this.backupService = backups;
    this.backups = backups?.forClaim(this);

    const found = checkClaim(this);
    this.liveInfraID = found.then(
      async (live) => infraID ?? live?.cluster?.spec?.infraID ?? (await this.backups?.infraID) ?? this.infraID,
    );
    this.isInState = Promise.all([found, management.writer]).then(
      ([live, writer]) => live && isOwnedBy(live.cluster, writer) && !isReleased(live.cluster),
    );
    this.wasHealthy = found.then((live) => isInstalledAndHealthy(live?.cluster));
    const recoverFrom = management.writer.then((writer) => writer.recoverFrom);
    const objects = afterDeclarations().then(() => this.objects);
    this.step = management.clusterStep(
      this.roleOf("claim"),
      {
        step: CLAIM_STEPS["cluster-claim"],
        actions: ["apply", "remove"],
        args: { ...this.stepArgs(), adopt, recoverFrom, objects },
      },
      { dependsOn: management.sharedNamespace(namespace) },
    );
  }

  /**
   * The HostedCluster's annotations that say whether it is retained, which stack made it and whether it is released.
   */
  get annotations(): Record<string, string> {
    return {
      ...(this.retains && { [ON_REMOVE_ANNOTATION]: "retain" }),
      ...(this.madeBy !== this.management.owner && { [MADE_BY_ANNOTATION]: this.madeBy }),
      ...(adoptedFrom(this.settings.adopt) && { [RELEASED_ANNOTATION]: "false" }),
    };
  }

  /**
   * The resource options for a component that serves only this cluster. A retained cluster's resources get
   * `deletedWith`, which skips a delete only in a run that also removes the claim. `retainOnDelete` would even keep a
   * pool or a host that is removed by itself.
   */
  serve(opts?: pulumi.ComponentResourceOptions): pulumi.ComponentResourceOptions {
    const keep: pulumi.ResourceTransformation = ({ props, opts: own }) =>
      own.deletedWith ? undefined : { props, opts: { ...own, deletedWith: this.step } };
    const transformations = [...(this.retains ? [keep] : []), ...(this.backups ? [this.backups.transformation] : [])];
    return mergeOptions(opts, {
      dependsOn: [this.step],
      ...(transformations.length > 0 && { transformations }),
    });
  }

  /**
   * Fails if a component lacks this claim, since a retained cluster would lose it and an adopted one would get it
   * twice.
   */
  require(parts: readonly ClusterPart[] = []): void {
    const stray = parts.find(({ claim }) => claim !== this);
    if (!stray || (!this.retains && this.madeBy === this.management.owner)) return;
    throw failure(
      `${this.key} is retained or has changed hands, but ${stray.key}, which serves it, does not have its claim. ` +
        "Make one `ClusterClaim`, and give it to both as `claim`.",
    );
  }

  /**
   * For the HostedCluster's `dependsOn`: guards that enter the state before the cluster exists, and keep all that it
   * uses until it is gone. An adopted or recovered cluster exists already, so its Secrets get a guard at once.
   */
  async guardWhatItUses(uses: Ready, secrets: readonly KubernetesObject[]): Ready {
    const { management } = this;
    const made = [...secrets];
    this.objects.push(...made.map(({ ref }) => ref));
    const args = this.stepArgs();
    const gone = management.clusterStep(
      this.roleOf("gone"),
      { step: CLAIM_STEPS["cluster-gone"], actions: ["remove"], args },
      { dependsOn: allReady(this.step, uses) },
    );
    const guards = [gone];
    if (this.retains) {
      const opts = { dependsOn: allReady(this.step, uses), deletedWith: this.step };
      guards.push(
        management.clusterStep(
          this.roleOf("kept"),
          { step: CLAIM_STEPS["cluster-kept"], actions: ["remove"], args },
          opts,
        ),
      );
    }
    if (this.takesOver) guards.push(this.ownedStep("adopted", false, { dependsOn: made }));
    return guards;
  }

  /**
   * The `deletedWith` of the cluster's Secrets. An interrupted adoption or recovery may leave Secrets in the state with
   * no guard yet. So the claim's own step deletes them, and only once the cluster is gone.
   */
  get secretsGoWith(): pulumi.Resource | undefined {
    return this.takesOver ? this.step : undefined;
  }

  /** Guards a component that is declared after a wait, in case the run that sets `onRemove: retain` stops before it. */
  guardLatePart(role: string, part: Ready): void {
    this.management.clusterStep(
      this.roleOf(`${role}-kept`),
      { step: CLAIM_STEPS["cluster-part-kept"], actions: ["remove"], args: this.stepArgs() },
      { dependsOn: allReady(this.step, part), deletedWith: this.retains ? this.step : undefined },
    );
  }

  private get takesOver(): boolean {
    return Boolean(this.settings.adopt || this.management.recovers);
  }

  /** Makes a delete confirm first that the live cluster is still this stack's. */
  guardCluster(cluster: pulumi.Resource, protect: boolean): void {
    this.ownedStep("owned", true, { dependsOn: cluster, protect: protect || undefined });
  }

  /**
   * For a NodePool's `dependsOn`: a guard that enters the state before the pool exists. Deleting the guard fails while
   * the pool still exists.
   */
  guardPool(name: string, cluster: pulumi.Resource, uses: Ready): pulumi.Resource {
    const { access, identity, owner, stackId, namespace } = this.stepArgs();
    return this.management.clusterStep(
      // No cluster's name has a dot, so this is never the name of a cluster's step.
      `${this.settings.namespace}.${name}-gone`,
      {
        step: CLAIM_STEPS["pool-gone"],
        actions: ["remove"],
        args: { access, identity, owner, stackId, namespace, name },
      },
      { dependsOn: allReady(cluster, uses), deletedWith: cluster },
    );
  }

  /**
   * For a pool's `dependsOn` and `deletedWith`: the HostedCluster, or this claim if the pool is written while a rollout
   * holds the HostedCluster back. A resource can only refer to one that the run has registered, and the claim is deleted
   * whenever the cluster is. The SDK reads `urn` when it registers the pool, so the choice can be made that late.
   */
  anchor(cluster: pulumi.Resource, goesAhead: Promise<boolean>): pulumi.Resource {
    const urn = pulumi.output(goesAhead).apply((ahead) => (ahead ? this.step : cluster).urn);
    return Object.create(cluster, { urn: { value: urn } }) as pulumi.Resource;
  }

  private ownedStep(role: string, deletesCluster: boolean, opts: pulumi.CustomResourceOptions): pulumi.Resource {
    return this.management.clusterStep(
      this.roleOf(role),
      { step: CLAIM_STEPS["cluster-owned"], actions: ["remove"], args: { ...this.stepArgs(), deletesCluster } },
      { ...opts, deletedWith: this.retains ? this.step : undefined },
    );
  }

  private roleOf(role: string): string {
    return `${controlPlaneNamespace(this.settings.namespace, this.settings.name)}-${role}`;
  }

  private stepArgs(): { readonly [K in keyof ClusterStepArgs]: pulumi.Input<ClusterStepArgs[K]> } {
    const { access, identity, owner, stackId } = this.management;
    const { namespace, name, onRemove } = this.settings;
    return { access, identity, owner, stackId, namespace, name, onRemove };
  }
}
