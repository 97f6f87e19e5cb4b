import type { Resource } from "@pulumi/pulumi";
import type { PoolChange } from "../changes/forecast";
import type { AnyObject, ObjectRef } from "../kubernetes/objects";
import type { Ready } from "../run/component";
import type { WaitResult } from "../run/failure";

/** How a pool differs from the stack, as the checks found it. */
export interface PoolFindings {
  readonly change: PoolChange;
  /** What was wrong with the pool before this run. */
  readonly trouble?: string;
}

/** What a cluster needs to know of a pool. */
export interface Member {
  /** Its NodePool. */
  readonly ref: ObjectRef;
  /** The component that holds the NodePool and its ConfigMaps. */
  readonly component: Resource;
  readonly uses: Ready;
  readonly wantsNodes: boolean;
  readonly waitResult: Promise<WaitResult>;
  readonly findings: Promise<PoolFindings | undefined>;
  /** Whether the stack has a change that rolls its nodes. Unlike `findings`, this waits for the outputs in its spec. */
  rolls(): Promise<boolean>;
  /** What this run does to the pool. It resolves once the engine has dealt with the pool. */
  outlook(): Promise<PoolChange | undefined>;
  /** What is wrong with this copy of its NodePool, if anything is. */
  troubleOf(pool: AnyObject): string | undefined;
}
