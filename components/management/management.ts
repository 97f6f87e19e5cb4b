import type * as pulumi from "@pulumi/pulumi";
import type { ClusterAccess } from "../kubernetes/api";
import type { AnyObject, KubeObject, ObjectRef } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Mirror } from "../mirror/mirror";
import type { Ready } from "../run/component";
import type { WaitResult } from "../run/failure";
import type { Report, Scope } from "../run/scope";
import type { StepOptions } from "../run/step";
import type { Writer } from "./ownership-problems";
import type { Timeouts } from "./settings";
import type { Summary } from "./summary";
import type { Wait } from "./wait";

/** The one way in which components reach the management cluster. */
export interface Management extends Scope {
  readonly provider: pulumi.ProviderResource;
  /** How to reach the cluster, to be passed in the arguments of steps. */
  readonly access: pulumi.Input<ClusterAccess>;
  /** The identity of the cluster that the stack was first deployed to. Steps compare it before they delete. */
  readonly identity: pulumi.Input<string>;
  readonly timeouts: Timeouts;
  /** The registry that this cluster, and all that it hosts, pulls from. */
  readonly mirror?: Mirror;
  /** The random id of this stack's state, for use in resource inputs. It is absent in `render`, which has no state. */
  readonly stackId?: pulumi.Output<string>;
  /** Whether `recoverFrom` is set. */
  readonly recovers?: boolean;
  /** The owner, the stack id and `recoverFrom` as plain values, for the checks. */
  readonly writer: Promise<Writer>;
  /**
   * The resource options for things that clusters share, such as the operator. While a cluster is retained, or still
   * runs after this stack released it, they make `destroy` leave those things in place.
   */
  readonly sharedOptions: Promise<pulumi.ResourceOptions>;
  /** What a preview prints first. It is absent in every other kind of run. */
  readonly summary?: Summary;
  /** A `check` that reads the cluster. It does not run if the cluster does not answer, or does not exist yet. */
  inspect<T>(key: string, subject: string, run: (live: Snapshot, report: Report) => Promise<T>): Promise<T | undefined>;
  /** Holds back every component that is declared after this call, until a check that needs a resource has passed. */
  addLateCheck?(passed: Promise<void>): void;
  /** An object as it is now, or nothing if it is absent or this identity may not read it. */
  read<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined>;
  /** In `up`, follows the objects until the wait ends. In a preview, reads them once and always succeeds. */
  until<T extends AnyObject>(wait: Wait<T>): Promise<WaitResult<T[]>>;
  /** A namespace that stacks share: made if absent, never deleted. */
  sharedNamespace(name: string): pulumi.Resource;
  /**
   * Covers these resources with a guard, so that `destroy` confirms it has the right cluster before deleting them. A
   * guard is created only after all that it covers, so resources made after a long wait go in the group `late-guard`.
   */
  guard(resources: Ready | pulumi.Resource, group?: "guard" | "late-guard"): void;
  /**
   * Records that the program declares this object, so that a preview can tell which live objects are no longer
   * declared. If the same object was declared before, returns the key of that declaration.
   */
  declare(ref: ObjectRef, key?: string): string | undefined;
  /** Records that a cluster has `onRemove: retain`. */
  declareRetained(key: string): void;
  /** Declares a step for one hosted cluster. It is named after the HostedCluster, so it survives a component rename. */
  clusterStep<Args>(role: string, options: StepOptions<Args>, opts: pulumi.CustomResourceOptions): pulumi.Resource;
}
