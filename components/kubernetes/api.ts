import type { IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import { json, text } from "node:stream/consumers";
import { hasStatus, HttpError, send, unlessMissing, withRetries } from "../run/http";
import { ClusterAccess, type Endpoint, loadKubeconfig } from "./kubeconfig";
import type { AnyObject, Collection, KubeObject, ObjectRef } from "./objects";
import { Plurals } from "./plurals";

export type { ClusterAccess };

export interface Listing<T> {
  readonly items: T[];
  readonly metadata: { readonly resourceVersion: string };
}

interface RequestDetails {
  readonly method?: string;
  readonly contentType?: string;
  readonly body?: string;
  readonly timeout?: number;
}

const WATCH_SECONDS = 30;

/** A small Kubernetes API client that sends and receives plain JSON, and signs in as the kubeconfig says. */
export class KubeApi {
  private readonly plurals = new Plurals(this);

  private constructor(
    readonly server: string,
    private readonly access: ClusterAccess,
    private endpoint: Promise<Endpoint>,
  ) {}

  static async connect(access: ClusterAccess): Promise<KubeApi> {
    const endpoint = await loadKubeconfig(access);
    return new KubeApi(endpoint.server, access, Promise.resolve(endpoint));
  }

  /** `once` turns off retries, for a caller that has its own retry loop. */
  request<T>(path: string, { once, ...details }: RequestDetails & { readonly once?: boolean } = {}): Promise<T> {
    const attempt = async (): Promise<T> => (await json(await this.open(path, details))) as T;
    return once ? attempt() : withRetries(attempt, { idempotent: details.method !== "POST" });
  }

  /** A request for an object or a collection. `suffix` is a subresource or a query. */
  requestFor<T>(
    target: Collection & { readonly name?: string },
    suffix = "",
    details: RequestDetails & { readonly once?: boolean } = {},
  ): Promise<T> {
    return this.plurals.send(target, (path) => this.request<T>(path + suffix, details), details.once);
  }

  /** For the paths that answer in plain text, such as `/readyz`. */
  async text(path: string): Promise<string> {
    return text(await this.open(path, {}));
  }

  get<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    return unlessMissing(this.requestFor<T>(ref));
  }

  /** Gives an empty list for a kind that the cluster does not serve. */
  async list<T extends AnyObject = KubeObject>(collection: Collection, query = ""): Promise<T[]> {
    return (await unlessMissing(this.requestFor<Listing<T>>(collection, query)))?.items ?? [];
  }

  mergePatch<T extends AnyObject = KubeObject>(ref: ObjectRef, patch: object, subresource = ""): Promise<T> {
    const body = JSON.stringify(patch);
    return this.requestFor(ref, subresource && `/${subresource}`, {
      method: "PATCH",
      contentType: "application/merge-patch+json",
      body,
    });
  }

  /** Succeeds if the object is already gone. */
  async delete(ref: ObjectRef): Promise<void> {
    await unlessMissing(this.requestFor(ref, "", { method: "DELETE" }));
  }

  /** A forced server-side apply of YAML or JSON text. */
  async apply(ref: ObjectRef, body: string, manager: string, dryRun = false): Promise<void> {
    const query = `?force=true&fieldManager=${manager}${dryRun ? "&dryRun=All" : ""}`;
    await this.requestFor(ref, query, { method: "PATCH", contentType: "application/apply-patch+yaml", body });
  }

  /** Streams one JSON event per line. The server ends it after a while, so a longer silence means a dead connection. */
  watch(collection: Collection, resourceVersion: string): Promise<IncomingMessage> {
    const query = `?watch=true&allowWatchBookmarks=true&resourceVersion=${resourceVersion}&timeoutSeconds=${WATCH_SECONDS}`;
    return this.plurals.send(
      collection,
      (path) => this.open(path + query, { timeout: (WATCH_SECONDS + 15) * 1000 }),
      true,
    );
  }

  /**
   * Reloads the kubeconfig and retries after a 401, since a token may expire during a long run. By then the user may
   * have signed in again, or a credential plugin can issue a new token.
   */
  private async open(path: string, details: RequestDetails): Promise<IncomingMessage> {
    const used = this.endpoint;
    try {
      return await this.openAt(await used, path, details);
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      if (this.endpoint === used) this.endpoint = used.then((old) => this.reload(old));
      return this.openAt(await this.endpoint, path, details);
    }
  }

  /** Keeps the old endpoint if the kubeconfig has been switched to another cluster since the run began. */
  private async reload(old: Endpoint): Promise<Endpoint> {
    for (const context of new Set([this.access.context, old.context])) {
      const fresh = await loadKubeconfig({ ...this.access, context }).catch(() => undefined);
      if (fresh?.server === this.server) return fresh;
    }
    return old;
  }

  private async openAt(endpoint: Endpoint, path: string, details: RequestDetails): Promise<IncomingMessage> {
    const { contentType = "application/json", body, ...rest } = details;
    const options: RequestOptions = { ...rest, headers: { accept: "application/json", "content-type": contentType } };
    await endpoint.signIn(options);
    const response = await send(new URL(this.server + path), options, body);
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    const answer = await text(response);
    const isJson = response.headers["content-type"] === "application/json";
    const message = isJson ? (JSON.parse(answer) as Error).message : `HTTP ${status} for ${path}`;
    throw new HttpError(status, message, response.headers["retry-after"]);
  }
}
