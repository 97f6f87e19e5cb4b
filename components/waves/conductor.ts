import { durationSeconds } from "../input/units";
import type { KubeApi } from "../kubernetes/api";
import type { Management } from "../management/management";
import { listClusters, type WaveMember } from "./member";
import { isChanging, RolloutRecord } from "./record";
import type { RolloutSettings } from "./settings";
import { Soak, type Soaking } from "./soak";

export interface ConductorArgs {
  readonly settings: RolloutSettings;
  readonly waves: readonly WaveMember[][];
  readonly management: Pick<Management, "until" | "timeouts">;
  readonly api: Pick<KubeApi, "mergePatch">;
  /** Lets a cluster's disruptive changes be written. */
  release(member: WaveMember): void;
  announce(news: string): void;
}

/** Takes one `up` through the waves. Each step gives the reason to halt, if there is one. */
export class Conductor {
  /** The clusters of the waves that have begun, each with the reason why it did not finish. */
  private readonly earlier = new Map<Soaking, Promise<string | undefined>>();

  constructor(private readonly args: ConductorArgs) {}

  async run(): Promise<string | undefined> {
    const { waves, api, announce } = this.args;
    for (const [index, members] of waves.entries()) {
      const wave = await Promise.all(
        members.map(async (member): Promise<Soaking> => {
          const work = await member.work;
          return { ...work, member, record: new RolloutRecord(api, member.ref, work.live) };
        }),
      );
      const due = wave.filter(({ isDisruptive }) => isDisruptive);
      const obstacle = due.length > 0 && (await this.waitForEarlierWaves());
      if (obstacle) return obstacle;
      if (due.length > 0) announce(`wave ${index + 1} begins: ${listClusters(due)}`);
      const halt = await this.runWave(wave, index === waves.length - 1);
      if (halt) return halt;
    }
    return undefined;
  }

  /** The earlier clusters that this run did not change count too, since an earlier run may have broken them. */
  private async waitForEarlierWaves(): Promise<string | undefined> {
    const unfinished = (await Promise.all(this.earlier.values())).find(Boolean);
    if (unfinished) return unfinished;
    const { settings, management } = this.args;
    return (await new Soak([...this.earlier.keys()], settings.soak, management).run())?.message;
  }

  /**
   * What an earlier run began must finish before anything else in its wave begins. Otherwise each new `up` after a
   * failure would start more clusters, in the time that it takes to see the failure again.
   */
  private async runWave(wave: readonly Soaking[], isLast: boolean): Promise<string | undefined> {
    const isBegun = ({ isUnderWay, live }: Soaking): boolean => isUnderWay || isChanging(live);
    const idle = wave.filter((cluster) => !cluster.isDisruptive && !isBegun(cluster));
    for (const cluster of idle) void this.finish(cluster, isLast);
    const begun = wave.filter(isBegun);
    const fresh = wave.filter((cluster) => cluster.isDisruptive && !isBegun(cluster));
    return (await this.runInParallel(begun, isLast)) ?? this.runInParallel(fresh, isLast);
  }

  /** After a failure no further cluster begins, and those that have begun go on. */
  private async runInParallel(clusters: readonly Soaking[], isLast: boolean): Promise<string | undefined> {
    const queue = clusters.values();
    let halt: string | undefined;
    const work = async (): Promise<void> => {
      for (const cluster of queue) {
        if (halt) return;
        const failure = (await this.begin(cluster)) ?? (await this.finish(cluster, isLast));
        halt ??= failure;
      }
    };
    const lanes = Math.min(this.args.settings.maxParallel ?? Infinity, clusters.length);
    await Promise.all(Array.from({ length: lanes }, work));
    return halt;
  }

  private async begin({ member, record, isDisruptive }: Soaking): Promise<string | undefined> {
    const problem = (isDisruptive || !member.paused) && (await record.changing());
    if (problem) return `the progress of ${member.name} could not be recorded on its HostedCluster: ${problem}`;
    this.args.release(member);
    return undefined;
  }

  private finish(cluster: Soaking, isLast: boolean): Promise<string | undefined> {
    const { member, record } = cluster;
    if (member.paused) return Promise.resolve(undefined);
    const needsSoak = !isLast && durationSeconds(this.args.settings.soak) > 0;
    const failure = member.finished().then(async (result) => {
      // If one of these writes fails, the next run only soaks for longer than it had to.
      if (record.owesSoak && !result.ok) await record.changing();
      else if (record.owesSoak) await (needsSoak ? record.healthy(record.healthySince ?? Date.now()) : record.soaked());
      return result.ok ? undefined : `${member.name} did not finish: ${result.error.message.split("\n")[0]}`;
    });
    this.earlier.set(cluster, failure);
    return failure;
  }
}
