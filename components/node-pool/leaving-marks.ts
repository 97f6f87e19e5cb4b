import { machinesOfPool } from "../hypershift/cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import type { KubeApi } from "../kubernetes/api";
import type { Collection, ObjectRef } from "../kubernetes/objects";
import { unlessMissing } from "../run/http";
import { DELETE_MACHINE, hasOurDeleteMark, setDeleteMark } from "./delete-mark";
import { isStaying, type Machine } from "./leaving";

/**
 * A NodePool has this annotation from before its first Machine is marked until after the last mark is gone. So the run
 * after a killed one knows that it must look for marks, even if the stack no longer has `removeNodes`, and no other run
 * has to read the Machines.
 */
const MARKS_ANNOTATION = "pulumi-hypershift/marks-machines";

export function mayHaveMarks(pool: LivePool | undefined): boolean {
  return pool?.metadata.annotations?.[MARKS_ANNOTATION] !== undefined;
}

export interface PoolNow {
  readonly live?: LivePool;
  readonly machines: readonly Machine[];
}

/** Puts the delete mark on a pool's Machines, and takes it off again. */
export class LeavingMarks {
  constructor(
    private readonly api: Pick<KubeApi, "get" | "list" | "mergePatch">,
    private readonly pool: ObjectRef,
    private readonly machines: Collection,
  ) {}

  async read(): Promise<PoolNow> {
    const [live, all] = await Promise.all([this.api.get<LivePool>(this.pool), this.api.list<Machine>(this.machines)]);
    return { live, machines: machinesOfPool(all, this.pool) };
  }

  /** Afterwards `leaving` are marked, and no other of `machines` has a mark of ours. */
  async set(machines: readonly Machine[], leaving: readonly Machine[]): Promise<void> {
    await this.annotatePool("true");
    await this.unmark(machines.filter((machine) => !leaving.includes(machine)));
    for (const machine of leaving.filter(isStaying))
      if (machine.metadata.annotations?.[DELETE_MACHINE] === undefined) await setDeleteMark(this.api, machine, true);
  }

  /** Removes our marks, unless the live pool has been told to shrink and Cluster API has yet to act on them. */
  async tidy(): Promise<void> {
    const { live, machines } = await this.read();
    if (!mayHaveMarks(live)) return;
    const staying = machines.filter(isStaying);
    if (staying.length > (live?.spec?.replicas ?? Infinity) && staying.some(hasOurDeleteMark)) return;
    await this.unmark(machines);
    await this.annotatePool(null);
  }

  private async unmark(machines: readonly Machine[]): Promise<void> {
    for (const machine of machines.filter(isStaying).filter(hasOurDeleteMark))
      await unlessMissing(setDeleteMark(this.api, machine, false));
  }

  private annotatePool(value: string | null): Promise<unknown> {
    return this.api.mergePatch(this.pool, { metadata: { annotations: { [MARKS_ANNOTATION]: value } } });
  }
}
