import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../input/invalid";
import { durationSeconds } from "../input/units";
import { KubeApi } from "../kubernetes/api";
import { type AnyObject, type ObjectRef, versionPath } from "../kubernetes/objects";
import { Snapshot } from "../kubernetes/snapshot";
import { Watches } from "../kubernetes/watch";
import { failure, type WaitResult } from "../run/failure";
import { unlessMissing } from "../run/http";
import { logWarning } from "../run/messages";
import { appliesChanges } from "../run/operation";
import { poll } from "../run/poll";

const ANSWER_WITHIN_MS = 20_000;

/** How long to wait for something, and the key that sets that. */
export interface Limit {
  readonly key: string;
  readonly duration: string;
}

/** The program's own link to a cluster other than the management cluster. */
export class Connection {
  readonly watches: Watches;
  /** The cluster as it was before this run wrote to it. */
  readonly before: Snapshot;

  constructor(readonly api: KubeApi) {
    this.watches = new Watches(api);
    this.before = new Snapshot(api);
  }

  /** The object's place as the server sees it, which adds or drops the namespace. It is absent if the kind is unknown. */
  async locate(ref: ObjectRef): Promise<ObjectRef | undefined> {
    type Listed = { resources?: { name: string; kind: string; namespaced: boolean }[] };
    const listed = await unlessMissing(this.api.request<Listed>(versionPath(ref.apiVersion)));
    const known = listed?.resources?.find(({ kind, name }) => kind === ref.kind && !name.includes("/"));
    return known && { ...ref, namespace: known.namespaced ? (ref.namespace ?? "default") : undefined };
  }

  /** Finds the object under another version of its API too, since this run may be the one that brings its own. */
  async read<T extends AnyObject>(ref: ObjectRef): Promise<T | undefined> {
    const own = await this.locate(ref);
    if (own) return this.api.get<T>(own);
    const group = ref.apiVersion.split("/").at(-2);
    const { versions = [] } =
      (group && (await unlessMissing(this.api.request<{ versions?: { groupVersion: string }[] }>(`/apis/${group}`)))) ||
      {};
    for (const { groupVersion: apiVersion } of versions) {
      const other = await this.locate({ ...ref, apiVersion });
      if (other) return this.api.get<T>(other);
    }
    return undefined;
  }
}

/**
 * Makes sure that a cluster answers. The provider cannot be left to find out: it is set to skip a cluster that does not,
 * and would then report success. Only `up` fails, since a failed preview would hold back all other clusters too.
 */
export async function connect(
  kubeconfig: string,
  subject: string,
  limit: Limit,
  shownOn: pulumi.Resource,
): Promise<WaitResult<Connection>> {
  let api: KubeApi | undefined;
  const problem = await poll(appliesChanges() ? durationSeconds(limit.duration) : 0, async () => {
    try {
      api ??= await KubeApi.connect({ kubeconfig });
      return void (await api.request("/api", { once: true, timeout: ANSWER_WITHIN_MS }));
    } catch (error) {
      void pulumi.log.info(`waiting for ${api?.server}: ${messageOf(error)}`, shownOn, undefined, true);
      return messageOf(error);
    }
  });
  if (api && !problem) return { ok: true, seen: new Connection(api) };
  const message = `${subject}: ${api?.server ?? "its API"} cannot be reached from here (${problem})`;
  if (appliesChanges())
    return {
      ok: false,
      error: failure(
        `${message}, so nothing in it was changed. Check its DNS name and the route to it, or raise ${limit.key}.`,
      ),
    };
  logWarning(`${message}, so changes inside it are not shown, and \`pulumi up\` will fail for this cluster.`);
  return { ok: true };
}
