import { durationSeconds, formatDuration } from "../input/units";
import { type AnyObject, condition } from "../kubernetes/objects";
import type { Management } from "../management/management";
import { DONE, failing, type Progress, waiting } from "../management/progress";
import type { Look } from "../management/wait";
import type { Participant } from "./member";
import type { RolloutRecord } from "./record";

export interface Soaking extends Participant {
  readonly record: RolloutRecord;
}

/** The conditions of a HostedCluster or a NodePool whose last change shows a fault that no run was watching. */
const SIGNS_OF_HEALTH = ["Available", "Degraded", "ClusterVersionSucceeding", "Ready"];

function lastChangeOfHealth(objects: readonly AnyObject[]): number {
  const times = objects.flatMap((object) =>
    SIGNS_OF_HEALTH.map((type) => Date.parse(condition(object, type)?.lastTransitionTime ?? "") || 0),
  );
  return Math.max(0, ...times);
}

/** Watches the clusters of the earlier waves, until all are healthy and each changed one has been so for long enough. */
export class Soak {
  private readonly unsoaked: Set<Soaking>;
  private error?: Error;

  constructor(
    private readonly clusters: readonly Soaking[],
    private readonly soak: string,
  ) {
    this.unsoaked = new Set(clusters);
  }

  /** Gives the error of the first cluster that did not stay healthy. */
  async run(management: Pick<Management, "until" | "timeouts">): Promise<Error | undefined> {
    // Each short fault starts a cluster's time again, so without a limit the soak might never end.
    const limit = formatDuration(durationSeconds(this.soak) + durationSeconds(management.timeouts.version));
    await Promise.all(
      this.clusters.map(async (cluster) => {
        const { name, ref, shownOn } = cluster.member;
        const result = await management.until({
          subject: `the soak of ${name}`,
          shownOn,
          timeout: { key: "timeouts.version", duration: limit },
          of: ref,
          optional: cluster.pools,
          assess: ([live], _related, look) => this.assess(cluster, live, look),
        });
        if (!result.ok) this.error ??= result.error;
      }),
    );
    await Promise.all(this.clusters.map(({ record }) => (this.error ? record.written : record.soaked())));
    return this.error;
  }

  assess(cluster: Soaking, live: AnyObject | undefined, look: Look, now = Date.now()): Progress {
    if (this.error) return DONE;
    const { member, record, pools } = cluster;
    const trouble = live ? member.troubleOf(live, look) : "its HostedCluster is gone";
    if (!live || trouble) {
      this.unsoaked.add(cluster);
      if (record.owesSoak) void record.changing();
      return failing(`it is not healthy: ${trouble}`);
    }
    if (record.owesSoak && !record.healthySince) void record.healthy(now);
    const objects = [live, ...pools.flatMap((pool) => look(pool) ?? [])];
    const since = record.healthySince && Math.max(record.healthySince, lastChangeOfHealth(objects));
    const end = since ? since + durationSeconds(this.soak) * 1000 : now;
    if (end > now) {
      this.unsoaked.add(cluster);
      return waiting(`soaking until ${new Date(end).toISOString().slice(0, 19)}Z`);
    }
    this.unsoaked.delete(cluster);
    return this.unsoaked.size === 0 ? DONE : waiting("healthy, and watched while other clusters soak");
  }
}
