import type { Resource } from "@pulumi/pulumi";
import type { AnnotationRule } from "../changes/annotations";
import type { PoolSize } from "../changes/forecast";
import type { ChangeRule } from "../changes/rule";
import type { NewerFields } from "../crds/newer-fields";
import type { ClusterClaim } from "../hosted-cluster/claim";
import type { AnyHostedCluster } from "../hosted-cluster/hosted-cluster";
import type { LivePool } from "../hypershift/node-pool-api";
import type { Concern } from "../input/concerns";
import type { JsonObject } from "../input/json";
import type { AnyObject, ObjectRef } from "../kubernetes/objects";
import type { Selection } from "../kubernetes/watch";
import type { Ready } from "../run/component";
import type { WaitResult } from "../run/failure";
import type { Architecture, PoolLimits, PoolSettings } from "./settings";

/** The pool that a platform's `check` is about. */
export interface DeclaredPool {
  readonly ref: ObjectRef;
  readonly claim: ClusterClaim;
}

/** What a NodePool knows of itself before its manifest is built. */
export interface PoolFacts {
  readonly cluster: AnyHostedCluster;
  /** The name of the NodePool. */
  readonly name: string;
  readonly arch: Architecture;
  readonly size: PoolSize;
  readonly overrides?: JsonObject;
}

/** All that a platform adds to a NodePool. The component itself knows no platform. */
export interface PoolPlatform {
  /** The pool's `spec.platform`. Looked-up values may be promises, but values from resources must be outputs. */
  readonly spec: JsonObject;
  readonly limits: PoolLimits;
  readonly rules: readonly ChangeRule[];
  /** Annotations for the NodePool. */
  readonly annotations?: Readonly<Record<string, string>>;
  readonly annotationRules?: readonly AnnotationRule[];
  /** The resources that the nodes use, which must outlive the cluster. This promise must not wait for the cluster. */
  readonly uses?: Ready;
  /**
   * Work that must succeed before the pool is written. It may wait for the cluster. The pool depends on the resources
   * in the result's `seen`.
   */
  readonly prerequisites?: Promise<WaitResult<Resource[]>>;
  /** Objects that say why nodes are slow to come. The text is added to the wait's progress and to its timeout. */
  readonly explain?: { readonly of: Selection; describe(objects: AnyObject[]): string | undefined };
  /** The fields of its spec that not every operator has. */
  readonly newerFields?: NewerFields;
  /** Gives those members of this interface that depend on the pool. The pool calls it once, while it is declared. */
  forPool?(pool: PoolFacts): Partial<PoolPlatform>;
  /** What is wrong with these settings on this platform. The keys are relative to the pool. */
  concerns?(settings: PoolSettings): Concern[];
  /** Called while the pool is declared, so it may add checks. `existing` gives the live NodePool, if there is one. */
  check?(key: string, existing: Promise<LivePool | undefined>, pool: DeclaredPool): void;
}
