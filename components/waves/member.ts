import type { Resource } from "@pulumi/pulumi";
import type { AnyObject, ObjectRef } from "../kubernetes/objects";
import type { Selection } from "../kubernetes/watch";
import type { Look } from "../management/wait";
import type { WaitResult } from "../run/failure";

/** What a run means for one cluster, as far as its wave is concerned. */
export interface PendingWork {
  /** The HostedCluster as the checks found it. It is absent for a new cluster. */
  readonly live?: AnyObject;
  /** The stack has a release, or a change that rolls nodes, that the cluster does not have yet. */
  readonly isDisruptive: boolean;
  /** An upgrade or a roll began before this run, and has not ended. */
  readonly isUnderWay: boolean;
  readonly pools: readonly ObjectRef[];
}

/** What a rollout needs to know of a cluster. */
export interface WaveMember {
  /** What `waves` calls it. */
  readonly name: string;
  readonly ref: ObjectRef;
  /** The resource whose row in Pulumi's display shows the progress. */
  readonly shownOn: Resource;
  /** A paused cluster changes nothing, so it is neither waited for nor soaked. */
  readonly paused: boolean;
  /** Further objects that `troubleOf` looks at. */
  readonly alsoWatched?: Selection;
  readonly work: Promise<PendingWork>;
  /** Succeeds once the cluster and its pools have all that the stack says. */
  finished(): Promise<WaitResult>;
  /** Why the cluster is not healthy, if it is not. `look` gives the objects of its `pools`. */
  troubleOf(cluster: AnyObject, look: Look): string | undefined;
}

/** A member whose work is known. */
export interface Participant extends PendingWork {
  readonly member: WaveMember;
}

export function listClusters(participants: readonly Participant[]): string {
  return participants.map(({ member }) => member.name).join(", ");
}
