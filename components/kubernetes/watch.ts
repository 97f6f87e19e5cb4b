import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../input/invalid";
import { hasStatus, unlessMissing } from "../run/http";
import type { KubeApi, Listing } from "./api";
import { type AnyObject, apiPath, type Collection, qualifiedName } from "./objects";
import { Plurals } from "./plurals";

const RETRY_MS = 1000;

/** One object by name, or all of a collection. */
export type Selection = Collection & { readonly name?: string };

interface WatchEvent {
  readonly type: string;
  readonly object: AnyObject & { readonly metadata: { readonly resourceVersion?: string } };
}

/** A live copy of one collection, which reconnects when a connection drops. It never keeps the process alive. */
export class Watch {
  /** Why the copy may be out of date. */
  trouble?: string;
  /** Whether `trouble` is that the server no longer accepts the caller's credentials. */
  isSignedOut = false;
  private objects = new Map<string, AnyObject>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly plurals: Plurals;

  constructor(
    private readonly api: KubeApi,
    private readonly collection: Collection,
  ) {
    this.plurals = new Plurals(api);
  }

  /** Resolves once the first listing has ended. Rejects only if this identity may not list. */
  async start(): Promise<this> {
    const version = await this.relist({ once: false }).catch((error: unknown) => {
      if (hasStatus(error, 403)) throw error;
      this.noteTrouble(error);
      return undefined;
    });
    void this.follow(version);
    return this;
  }

  select({ namespace, name }: Selection): AnyObject[] {
    if (name) return [this.objects.get(qualifiedName({ namespace, name }))].filter((object) => object !== undefined);
    return [...this.objects.values()].filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  }

  /** Gives the function that ends the subscription. */
  subscribe({ namespace, name }: Selection, listener: () => void): () => void {
    const topic = name ? `object ${qualifiedName({ namespace, name })}` : "any";
    this.events.on(topic, listener);
    return () => this.events.off(topic, listener);
  }

  private noteTrouble(error: unknown): void {
    this.isSignedOut = hasStatus(error, 401);
    this.trouble = this.isSignedOut ? "the sign-in has expired or was revoked. Sign in again" : messageOf(error);
  }

  /** Lists the collection again and returns its resource version, or nothing while the kind is not installed. */
  private async relist(details: { once: boolean }): Promise<string | undefined> {
    const list = (path: string): Promise<Listing<AnyObject>> => this.api.request(path, details);
    const listing = await unlessMissing(this.plurals.send(this.collection, list, details.once));
    this.objects = new Map(listing?.items.map((object) => [qualifiedName(object.metadata), object]));
    this.trouble = undefined;
    this.isSignedOut = false;
    this.events.eventNames().forEach((topic) => this.events.emit(topic));
    return listing?.metadata.resourceVersion;
  }

  private async follow(firstVersion: string | undefined): Promise<void> {
    for (let version = firstVersion; ;) {
      try {
        // The request must not retry by itself, because its pauses would keep the process alive.
        version ??= await this.relist({ once: true });
        if (version) version = await this.readEvents(version);
      } catch (error) {
        version = undefined;
        this.noteTrouble(error);
      }
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }

  /** Returns the resource version to resume from, or nothing if the server wants a new listing. */
  private async readEvents(from: string): Promise<string | undefined> {
    let version: string | undefined = from;
    const stream = await this.api.watch(this.collection, from);
    stream.socket.unref();
    try {
      for await (const line of createInterface({ input: stream })) {
        const { type, object } = JSON.parse(line) as WatchEvent;
        if (type === "ERROR") return undefined;
        version = object.metadata.resourceVersion;
        if (type === "BOOKMARK") continue;
        const name = qualifiedName(object.metadata);
        if (type === "DELETED") this.objects.delete(name);
        else this.objects.set(name, object);
        this.events.emit(`object ${name}`);
        this.events.emit("any");
      }
      return version;
    } finally {
      stream.destroy();
    }
  }
}

/** Shares one watch per kind, or one per kind and namespace if the identity may not watch all namespaces. */
export class Watches {
  private readonly started = new Map<string, Promise<Watch>>();

  constructor(private readonly api: KubeApi) {}

  async covering({ apiVersion, kind, namespace, acrossNamespaces }: Collection): Promise<Watch> {
    try {
      return await this.watch({ apiVersion, kind, namespace: acrossNamespaces ? undefined : namespace });
    } catch {
      return this.watch({ apiVersion, kind, namespace });
    }
  }

  private watch(collection: Collection): Promise<Watch> {
    const watch = this.started.get(apiPath(collection)) ?? new Watch(this.api, collection).start();
    this.started.set(apiPath(collection), watch);
    return watch;
  }
}
