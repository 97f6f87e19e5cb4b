import type * as pulumi from "@pulumi/pulumi";
import type { ClusterAccess } from "../kubernetes/api";
import type { AnyObject, KubeObject, ObjectRef } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Ready } from "../run/component";
import type { WaitResult } from "../run/failure";
import type { Report, Scope } from "../run/scope";
import type { StepOptions } from "../run/step";
import type { Writer } from "./ownership-problems";
import type { Timeouts } from "./settings";
import type { Wait } from "./wait";

/** The one way in which components reach the management cluster. */
export interface Management extends Scope {
  readonly provider: pulumi.ProviderResource;
  /** For the arguments of steps. */
  readonly access: pulumi.Input<ClusterAccess>;
  /** The identity of the cluster that the stack was first deployed to, for steps that delete. */
  readonly identity: pulumi.Input<string>;
  readonly timeouts: Timeouts;
  /** The random id of this stack's state, for the inputs of resources. `render` has no state, and so none. */
  readonly stackId?: pulumi.Output<string>;
  /** Whether `recoverFrom` is set. */
  readonly recovers?: boolean;
  /** The owner, the id and `recoverFrom`, for the checks. */
  readonly writer: Promise<Writer>;
  /**
   * The options of what clusters share, such as the operator. While a cluster is retained, or runs on after this stack
   * let go of it, they make `destroy` leave those things in place.
   */
  readonly sharedOptions: Promise<pulumi.ResourceOptions>;
  /** A `check` that reads the cluster. It does not run if the cluster does not answer, or does not exist yet. */
  inspect<T>(key: string, subject: string, run: (live: Snapshot, report: Report) => Promise<T>): Promise<T | undefined>;
  /** Holds back every component that is declared after this call, until a check that needs a resource has passed. */
  addLateCheck?(passed: Promise<void>): void;
  /** An object as it is now, or nothing if it is absent or this identity may not read it. */
  read<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined>;
  /** Waits in `up`. In a preview it looks once, and always passes. */
  until<T extends AnyObject>(wait: Wait<T>): Promise<WaitResult<T[]>>;
  /** A namespace that stacks share: made if absent, never deleted. */
  sharedNamespace(name: string): pulumi.Resource;
  /**
   * Makes `destroy` confirm which cluster it is talking to before it deletes these. A guard is written only once all
   * that it covers exists, so what is made after a long wait goes in the group `late-guard`.
   */
  guard(resources: Ready | pulumi.Resource, group?: "guard" | "late-guard"): void;
  /**
   * Records that the program declares this object, so that the preview can tell which ones it no longer does. Gives the
   * key of an earlier declaration of the same object.
   */
  declare(ref: ObjectRef, key?: string): string | undefined;
  /** Records that a cluster has `onRemove: retain`. */
  declareRetained(key: string): void;
  /** A step about one cluster. It is named after the cluster's object, so that it stays when components are renamed. */
  clusterStep<Args>(role: string, options: StepOptions<Args>, opts: pulumi.CustomResourceOptions): pulumi.Resource;
}
