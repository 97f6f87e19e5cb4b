import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../common/json";
import {
  type AnyObject,
  apiPath,
  type Collection,
  CONFIG_MAP,
  type Kind,
  type KubeApi,
  type KubeObject,
  type Manifest,
  type ObjectRef,
  refOf,
  unlessMissing,
  Watches,
} from "../common/kubernetes";

/** Its entries steer the simulator: `seconds` for the length of each stage, and `<name>.<fault>` for a fault. */
export const CONTROLS = { ...CONFIG_MAP, namespace: "kube-system", name: "simulator" };

const API_SERVICE = { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService" };
const FIELD_MANAGER = "hypershift-operator-manager";
const DEFAULT_SECONDS = 1;

/** Each condition's status, reason and message, by type. */
export type Conditions = Record<
  string,
  [status: boolean | "" | "Unknown", reason?: string, message?: string] | undefined
>;

export function conditions(object: AnyObject, values: Conditions): { type: string }[] {
  return Object.entries(values).flatMap(([type, value]) => {
    if (!value) return [];
    const [status, reason = "AsExpected", message = ""] = value;
    const { generation: observedGeneration } = object.metadata;
    const written = typeof status === "string" ? status : status ? "True" : "False";
    return [
      {
        type,
        status: written,
        reason: reason || undefined,
        message,
        observedGeneration,
        lastTransitionTime: STARTED_AT,
      },
    ];
  });
}

/** One time for every timestamp, so that an unchanged status is not written again. */
export const STARTED_AT = new Date().toISOString().replace(/\.\d+/, "");

/** What the simulated controllers see and do. */
export class World {
  private readonly watches: Watches;
  private readonly clocks = new Map<string, number>();
  private readonly imposed = new Map<string, string | undefined>();
  private readonly followed = new Set<unknown>();
  private controls: Record<string, string> = {};
  private noteActivity = (): void => undefined;

  constructor(readonly api: KubeApi) {
    this.watches = new Watches(api);
  }

  async all<T extends AnyObject = KubeObject>(collection: Collection): Promise<T[]> {
    if (!(await this.isServed(collection))) return [];
    return (await this.watch(collection)).select(collection) as T[];
  }

  /** Calls the listener whenever a watched object changes, or a stage is found to need more time. */
  onActivity(listener: () => void): void {
    this.noteActivity = listener;
  }

  private async watch(collection: Collection): ReturnType<Watches["covering"]> {
    const watch = await this.watches.covering(collection);
    if (!this.followed.has(watch)) watch.subscribe({ ...collection, name: undefined }, () => this.noteActivity());
    this.followed.add(watch);
    return watch;
  }

  /**
   * A watch on a kind that is not installed asks again each second, and most kinds never are. The API server keeps an
   * APIService for each version of each group that it serves, so one watch on those says when to begin.
   */
  private async isServed({ apiVersion }: Collection): Promise<boolean> {
    const [group, version] = apiVersion.split("/");
    if (!version) return true;
    const services = await this.watch(API_SERVICE);
    return services.select({ ...API_SERVICE, name: `${version}.${group}` }).length > 0;
  }

  /** One watch serves all namespaces, as the operator's cache does. */
  async get<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    return ref.name ? (await this.all<T>({ ...ref, acrossNamespaces: true }))[0] : undefined;
  }

  async readControls(): Promise<void> {
    this.controls = (await this.all(CONTROLS))[0]?.data ?? {};
  }

  fault(name: string, fault: string): string | undefined {
    return this.controls[`${name}.${fault}`] ?? this.imposed.get(`${name}.${fault}`);
  }

  /** A fault that a cloud's controller has found. Without a value it is lifted. */
  impose(name: string, fault: string, value?: string): void {
    this.imposed.set(`${name}.${fault}`, value);
  }

  /** Whether a stage of an object has had its time. Its clock starts at the first asking. */
  elapsed({ metadata }: AnyObject, stage: string, share = 1): boolean {
    const key = `${metadata.uid} ${stage}`;
    if (!this.clocks.has(key)) this.clocks.set(key, Date.now());
    const length = Number(this.controls.seconds ?? DEFAULT_SECONDS) * share * 1000;
    const isOver = Date.now() - (this.clocks.get(key) ?? 0) >= length;
    if (!isOver) this.noteActivity();
    return isOver;
  }

  /** Fails on a stale copy, which the next round then sees afresh. */
  async patch(kind: Kind, object: AnyObject, change: JsonObject): Promise<void> {
    await this.patched(kind, object, change);
  }

  /** `patch`, for a controller that goes on to write the status. */
  patched<T extends AnyObject>(kind: Kind, object: T, change: JsonObject): Promise<T> {
    const metadata = { ...(change.metadata as object), resourceVersion: object.metadata.resourceVersion };
    return this.send(kind, object, "", "merge-patch", { ...change, metadata });
  }

  /** Writes these fields of the status, if any differs. One that is `undefined` is removed. */
  async setStatus(kind: Kind, object: AnyObject, fields: JsonObject): Promise<void> {
    const status: unknown = JSON.parse(JSON.stringify({ ...object.status, ...fields }));
    if (isDeepStrictEqual(status, object.status)) return;
    // Not a merge patch, which would drop the nulls that upstream's schema requires.
    await this.send(kind, object, "/status", "json-patch", [
      { op: "replace", path: "/metadata/resourceVersion", value: object.metadata.resourceVersion },
      { op: "add", path: "/status", value: status },
    ]);
  }

  private send<T extends AnyObject>(
    kind: Kind,
    { metadata }: T,
    subresource: string,
    form: string,
    patch: object,
  ): Promise<T> {
    const path = `${apiPath({ ...kind, ...metadata })}${subresource}?fieldManager=${FIELD_MANAGER}`;
    return this.api.request<T>(path, {
      method: "PATCH",
      contentType: `application/${form}+json`,
      body: JSON.stringify(patch),
    });
  }

  /** Fails if the object exists. */
  async create({ apiVersion, kind, metadata, spec, data }: Manifest): Promise<void> {
    const path = `${apiPath({ apiVersion, kind, namespace: metadata.namespace })}?fieldManager=${FIELD_MANAGER}`;
    await this.api.request(path, { method: "POST", body: JSON.stringify({ apiVersion, kind, metadata, spec, data }) });
  }

  async apply(object: Manifest): Promise<void> {
    await this.api.apply(refOf(object), JSON.stringify(object), FIELD_MANAGER);
  }

  async remove(kind: Kind, { name, namespace }: { name: string; namespace?: string }): Promise<void> {
    await unlessMissing(
      this.api.request(`${apiPath({ ...kind, namespace, name })}?gracePeriodSeconds=0`, { method: "DELETE" }),
    );
  }
}

export function ownedBy({ apiVersion, kind }: Kind, { metadata: { name, uid } }: AnyObject): object {
  return { ownerReferences: [{ apiVersion, kind, name, uid }] };
}

/** Reconciles every object of one kind, over and over. */
export interface Controller<T extends AnyObject = never> {
  readonly kind: Kind;
  reconcile(object: T, world: World): Promise<void>;
  /** Gets all objects once they have been reconciled, for a controller that must notice one that has gone. */
  afterRound?(objects: readonly T[]): void;
}
