import { valueAt } from "../input/json";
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

/**
 * When the cluster last recovered from a fault, which no run may have been watching. `Degraded`, and `Ready` of an
 * autoscaled pool, also change on a healthy cluster, so they are left out.
 */
function lastRecovery(cluster: AnyObject, pools: readonly AnyObject[]): number {
  const signs = [
    condition(cluster, "Available"),
    condition(cluster, "ClusterVersionSucceeding"),
    ...pools.filter(({ spec }) => !valueAt(spec, "autoScaling")).map((pool) => condition(pool, "Ready")),
  ];
  return Math.max(...signs.map((sign) => Date.parse(sign?.lastTransitionTime ?? "") || 0));
}

/** A pod that moves or a node that reboots takes minutes. While its API answers, a cluster gets this many grace periods. */
const GRACE_PERIODS = 5;

/** Watches the clusters of the earlier waves, until all are healthy and each changed one has been so for long enough. */
export class Soak {
  private readonly unsoaked: Set<Soaking>;
  private readonly troubledSince = new Map<Soaking, number>();
  private error?: Error;

  constructor(
    private readonly clusters: readonly Soaking[],
    private readonly soak: string,
    private readonly management: Pick<Management, "until" | "timeouts">,
  ) {
    this.unsoaked = new Set(clusters);
  }

  /** Gives the error of the first cluster that did not stay healthy. */
  async run(): Promise<Error | undefined> {
    const { management } = this;
    // Each short fault starts a cluster's time again, so without a limit the soak might never end.
    const limit = formatDuration(durationSeconds(this.soak) + durationSeconds(management.timeouts.version));
    await Promise.all(
      this.clusters.map(async (cluster) => {
        const { name, ref, shownOn, alsoWatched } = cluster.member;
        const result = await management.until({
          subject: `the soak of ${name}`,
          shownOn,
          timeout: { key: "timeouts.version", duration: limit },
          of: ref,
          optional: [...cluster.pools, ...(alsoWatched ? [alsoWatched] : [])],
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
      const began = this.troubledSince.get(cluster) ?? now;
      this.troubledSince.set(cluster, began);
      // The wait itself allows the last grace period.
      const patience = (GRACE_PERIODS - 1) * durationSeconds(this.management.timeouts.grace) * 1000;
      const mayPass = condition(live, "Available")?.status === "True" && now - began < patience;
      return (mayPass ? waiting : failing)(`it is not healthy: ${trouble}`);
    }
    this.troubledSince.delete(cluster);
    if (record.owesSoak && !record.healthySince) void record.healthy(now);
    const livePools = pools.flatMap((pool) => look(pool) ?? []);
    const since = record.healthySince && Math.max(record.healthySince, lastRecovery(live, livePools));
    const end = since ? since + durationSeconds(this.soak) * 1000 : now;
    if (end > now) {
      this.unsoaked.add(cluster);
      return waiting(`soaking until ${new Date(end).toISOString().slice(0, 19)}Z`);
    }
    this.unsoaked.delete(cluster);
    return this.unsoaked.size === 0 ? DONE : waiting("healthy, and watched while other clusters soak");
  }
}
