import { groupBy } from "../input/lists";
import { hasStatus, unlessMissing } from "../run/http";
import type { KubeApi } from "./api";
import {
  type AnyObject,
  apiPath,
  type Collection,
  type KubeObject,
  NODE_POOL,
  type ObjectRef,
  qualifiedName,
} from "./objects";

/** The cluster as it was before this run changed it. Each collection is read once, however many clusters ask. */
export class Snapshot {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(readonly api: KubeApi) {}

  /** Runs `read` once per `key`, for all callers. */
  once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.answers.has(key)) this.answers.set(key, read());
    return this.answers.get(key) as Promise<T>;
  }

  async serves(apiVersion: string): Promise<boolean> {
    const path = `/apis/${apiVersion}`;
    return (await this.once(path, () => unlessMissing(this.api.request(path)))) !== undefined;
  }

  /** Reads one object with a request of its own. */
  get<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    return this.once(apiPath(ref), () => this.api.get<T>(ref));
  }

  /** Finds one object in the cached list of its kind. Use it for kinds that every hosted cluster has objects of. */
  async find<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    try {
      return (await this.index(ref)).get(qualifiedName(ref)) as T | undefined;
    } catch (error) {
      // An identity that may write an object may also `get` it, so a run that writes skips no check for lack of `list`.
      if (!hasStatus(error, 403)) throw error;
      return this.get<T>(ref);
    }
  }

  async list<T extends AnyObject = KubeObject>(collection: Collection): Promise<T[]> {
    const objects = [...(await this.index(collection)).values()] as T[];
    return objects.filter(({ metadata }) => !collection.namespace || metadata.namespace === collection.namespace);
  }

  /**
   * The objects of a collection by a key of each, which `name` names. It is worked out once, so a check that runs for
   * each cluster need not search all objects.
   */
  grouped<T extends AnyObject = KubeObject>(
    collection: Collection,
    name: string,
    keyOf: (object: T) => unknown,
  ): Promise<ReadonlyMap<unknown, readonly T[]>> {
    return this.once(`${apiPath(collection)} by ${name}`, async () => groupBy(await this.list<T>(collection), keyOf));
  }

  /** The NodePools of one hosted cluster. */
  async poolsOf<T extends AnyObject = KubeObject>(namespace: string, clusterName: string): Promise<readonly T[]> {
    const byCluster = await this.grouped({ ...NODE_POOL, namespace }, "cluster", ({ spec }) => spec?.clusterName);
    return (byCluster.get(clusterName) ?? []) as readonly AnyObject[] as readonly T[];
  }

  private async index({ apiVersion, kind, namespace, acrossNamespaces }: Collection): Promise<Map<string, AnyObject>> {
    const read = (collection: Collection): Promise<Map<string, AnyObject>> =>
      this.once(apiPath(collection), async () => {
        const objects = await this.api.list(collection);
        return new Map(objects.map((object) => [qualifiedName(object.metadata), object]));
      });
    try {
      return await read({ apiVersion, kind, namespace: acrossNamespaces ? undefined : namespace });
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      return read({ apiVersion, kind, namespace });
    }
  }
}
