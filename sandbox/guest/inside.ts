import { isDeepStrictEqual } from "node:util";
import { valueAt } from "../common/json";
import { type AnyObject, type Manifest, refOf } from "../common/kubernetes";
import type { Layout } from "../layout";
import type { GuestReport } from "../simulator/guest-reports";
import type { Cluster } from "../simulator/objects";
import type { World } from "../simulator/world";

/** What a guest's controllers see in one round. */
export interface Inside {
  /** The guest's own objects. */
  readonly world: World;
  readonly layout: Layout;
  readonly cluster: Cluster;
  /** The number of ready nodes. Without one, no pod runs. */
  readonly nodes: number;
  readonly report: GuestReport;
  fault(name: string): string | undefined;
  /** As `World.elapsed`, at the pace that the management cluster's simulator has. */
  elapsed(object: AnyObject, stage: string, share?: number): boolean;
}

/** Creates the object unless it exists, and never changes it afterwards. */
export async function createOnce(world: World, object: Manifest): Promise<void> {
  if (!(await world.get(refOf(object)))) await world.create(object);
}

/** Creates the object, and writes it again whenever the value at one of these paths differs. */
export async function enforce(world: World, object: Manifest, ...paths: string[]): Promise<void> {
  const live = await world.get(refOf(object));
  if (!live || paths.some((path) => !isDeepStrictEqual(valueAt(live, path), valueAt(object, path))))
    await world.apply(object);
}
