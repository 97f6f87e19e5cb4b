import { MACHINE } from "../hypershift/cluster-api";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import { messageOf } from "../input/invalid";
import type { KubeApi } from "../kubernetes/api";
import { type AnyObject, type Collection, type KubeObject, POD } from "../kubernetes/objects";
import { hasStatus } from "../run/http";
import { type Details, namespaceOfControlPlane, type PlatformDiagnosis } from "./facts";
import { printable } from "./finding";

/** Reads what a diagnosis can do without. It never fails, and keeps a note of each thing that it could not read. */
export class Reader {
  readonly notes = new Set<string>();

  constructor(readonly api: KubeApi) {}

  /** Gives nothing if the objects cannot be read, and an empty list if the cluster does not serve their kind. */
  async list<T extends AnyObject = KubeObject>(collection: Collection, query = ""): Promise<T[] | undefined> {
    try {
      return await this.api.list<T>(collection, query);
    } catch (error) {
      this.couldNotRead(collection, error);
      return undefined;
    }
  }

  couldNotRead({ kind, namespace }: Collection, error: unknown): void {
    const what = `${kind}s in ${namespace ? `the namespace ${namespace}` : "all namespaces"}`;
    const cause = hasStatus(error, 403) ? "this identity may not list them" : messageOf(error).replace(/\.$/, "");
    this.notes.add(printable(`Could not read the ${what}: ${cause}.`));
  }

  /** At most three lists, whatever the size of the cluster. */
  async details(cluster: LiveCluster, pools: readonly LivePool[], platform?: PlatformDiagnosis): Promise<Details> {
    const namespace = namespaceOfControlPlane(cluster.metadata);
    const collection = platform?.objectsOf(cluster);
    const [pods, machines, objects] = await Promise.all([
      this.list({ ...POD, namespace }),
      this.list({ ...MACHINE, namespace }),
      collection && this.list(collection),
    ]);
    return { pods, machines, ofPlatform: objects && platform?.explain(objects, cluster, pools) };
  }
}
