import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { listProblems, messageOf } from "../input/invalid";
import { durationSeconds } from "../input/units";
import { type AnyObject, type Manifest, qualifiedName, refOf } from "../kubernetes/objects";
import { KubernetesObject, typeTokenOf } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { annotated, marked } from "../management/ownership";
import type { Adoption } from "../management/ownership-problems";
import { follow, type Wait } from "../management/wait";
import { namesOf } from "../run/aliases";
import { failure, gate, type WaitResult } from "../run/failure";
import { hasStatus, HttpError } from "../run/http";
import { CLUSTER_ANNOTATION } from "../run/mark";
import { appliesChanges } from "../run/operation";
import { poll } from "../run/poll";
import { resolveInputs, unknownInPreview } from "../run/values";
import { connect, type Connection, type Limit } from "./connection";
import { holdsData, identityOf, type PlannedObject } from "./plan";
import { followedBy, type Stage, together } from "./stage";
import { type Finding, survey } from "./survey";

export interface RemoteClusterArgs {
  readonly management: Management;
  /** The hosted cluster's key, such as `clusters.web`. */
  readonly key: string;
  /** Starts each message, such as `cluster web`. */
  readonly subject: string;
  /** What `render` calls this cluster. */
  readonly title: string;
  /** `seen` is absent if this run cannot know it, as in the first preview. */
  readonly kubeconfig: Promise<WaitResult<string>>;
  /** How long the cluster may take to answer. */
  readonly patience: Promise<Limit>;
  readonly adopt?: Adoption;
  /** With this resource, all objects go without being deleted one by one. */
  readonly deletedWith?: pulumi.Resource;
}

const FIELD_MANAGER = "pulumi-hypershift";

/** The type of the object's resource, so that a new API version can take that resource over instead of deleting it. */
const TYPE_ANNOTATION = "pulumi-hypershift/resource-type";

/** With an empty kubeconfig the provider would use the caller's own, and so write to the management cluster. */
const NO_CLUSTER = JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": "none" });

/** Writes objects to a cluster other than the management cluster, and waits for them. Declare them all before any `await`. */
export class RemoteCluster {
  /** Done once the cluster answers, and none of the declared objects is somebody else's. */
  readonly reached: Stage;
  private readonly connection: Promise<WaitResult<Connection>>;
  private readonly provider: Provider;
  private readonly findings: Promise<Finding>[] = [];

  constructor(
    private readonly name: string,
    private readonly args: RemoteClusterArgs,
    private readonly parent: pulumi.Resource,
  ) {
    const { kubeconfig, subject, patience } = args;
    this.connection = kubeconfig.then(async ({ seen, ...result }) =>
      result.ok && seen ? connect(seen, subject, await patience) : result,
    );
    this.reached = { resources: [], done: this.surveyed() };
    const text = unknownInPreview(kubeconfig.then(({ seen }) => seen)).apply((known) => known ?? NO_CLUSTER);
    this.provider = new Provider(
      `${name}-provider`,
      {
        kubeconfig: pulumi.secret(text),
        // With a constant identifier, a new kubeconfig never replaces the provider, and with it every object.
        clusterIdentifier: "remote",
        // One failed read would end a whole refresh, and deleting from the state would forget live objects.
        skipUpdateUnreachable: true,
        deleteUnreachable: false,
        enableServerSideApply: true,
        enableSecretMutable: true,
        enableConfigMapMutable: true,
        upsertExistingObjects: true,
      },
      { parent, dependsOn: gate(this.connection, []) },
    );
  }

  /** An object as it is now, or as soon as the cluster answers. It is absent if the cluster was not reached. */
  async read<T extends AnyObject>(manifest: Manifest): Promise<T | undefined> {
    return (await this.connection).seen?.read<T>(refOf(manifest)).catch(() => undefined);
  }

  /** Writes one object after `after`. `limit` is how long its kind, its namespace or its webhook may take to appear. */
  write(planned: PlannedObject, after: Stage, limit: Limit, role = identityOf(planned.manifest)): Stage {
    const name = `${this.name}-${role}`;
    const finding = this.find(planned, name);
    const permission = followedBy(together(this.reached, after), async () =>
      (await finding).live || planned.mode === "ensured" ? { ok: true } : this.untilWritable(planned, limit),
    );
    const resource = this.register(name, planned, finding, gate(permission.done, [...after.resources]));
    const done = permission.done.then(async (allowed): Promise<WaitResult<boolean>> => {
      if (!allowed.ok) return allowed;
      const isWritten = Boolean(await resource.written()) && appliesChanges();
      return isWritten && allowed.seen && !(await finding).live
        ? this.confirmExists(planned)
        : { ok: true, seen: isWritten && allowed.seen };
    });
    return { resources: [resource], done };
  }

  /** Follows objects of this cluster. Call it only after a stage whose work has really been done. */
  async until<T extends AnyObject>(wait: Omit<Wait<T>, "shownOn" | "where">): Promise<WaitResult<T[]>> {
    const { seen: connection } = await this.connection;
    if (!connection) return { ok: true };
    const subject = `${this.args.subject}: ${wait.subject}`;
    const whole = { ...wait, subject, shownOn: this.parent, where: "the cluster" };
    return follow(connection.watches, whole, this.args.management.timeouts.grace).catch((error: unknown) => ({
      ok: false,
      error: failure(`${subject}: cannot follow its progress: ${messageOf(error)}`),
    }));
  }

  private failed(message: string): WaitResult<never> {
    return { ok: false, error: failure(`${this.args.subject}: ${message}`) };
  }

  private find(planned: PlannedObject, name: string): Promise<Finding> {
    const { management, adopt } = this.args;
    const key = `${this.args.key}.${planned.key}`;
    const names = namesOf(name, { parent: this.parent });
    const finding = Promise.all([this.connection, management.writer])
      .then(([{ seen }, writer]) => (seen ? survey(seen, planned, key, { ...writer, adopt }, names) : {}))
      .catch((error: unknown) => ({
        problem: { key, message: `could not read its ${planned.manifest.kind}: ${messageOf(error)}` },
      }));
    this.findings.push(finding);
    return finding;
  }

  private async surveyed(): Promise<WaitResult<boolean>> {
    const connection = await this.connection;
    if (!connection.ok) return { ok: false, error: connection.error };
    const problems = (await Promise.all(this.findings)).flatMap(({ problem }) => problem ?? []);
    if (problems.length > 0) return this.failed(listProblems("nothing in it was changed. It has", problems));
    return { ok: true, seen: connection.seen !== undefined && appliesChanges() };
  }

  private register(
    name: string,
    { manifest, mode }: PlannedObject,
    finding: Promise<Finding>,
    dependsOn: Promise<pulumi.Resource[]>,
  ): KubernetesObject {
    const { management, title, deletedWith } = this.args;
    const opts = { parent: this.parent, provider: this.provider, dependsOn, deletedWith };
    // The provider would wait for pods and addresses, which may need nodes, and its failure would stop every cluster.
    const common = { "pulumi.com/skipAwait": "true", [CLUSTER_ANNOTATION]: title };
    if (mode !== "own") {
      const patch = annotated(manifest, { ...common, "pulumi.com/patchForce": "true" });
      return new KubernetesObject(name, patch, { ...opts, retainOnDelete: mode === "ensured" || undefined }, "patch");
    }
    const type = typeTokenOf(manifest);
    const formerType = finding.then(({ live }) => ({ type: live?.metadata.annotations?.[TYPE_ANNOTATION] ?? type }));
    const annotations = { ...common, [TYPE_ANNOTATION]: type, "pulumi.com/patchFieldManager": FIELD_MANAGER };
    return new KubernetesObject(name, annotated(marked(manifest, management, name), annotations), {
      ...opts,
      aliases: [formerType],
      retainOnDelete: holdsData(manifest) || undefined,
    });
  }

  /**
   * Waits until a patch has its object, or until the server accepts a new object in a dry run. The provider gives up on a
   * missing kind after a minute, and on a webhook that is still starting at once.
   */
  private async untilWritable({ key, manifest, mode }: PlannedObject, limit: Limit): Promise<WaitResult> {
    const connection = (await this.connection).seen;
    const subject = `${key}: the ${manifest.kind} ${qualifiedName(manifest.metadata)}`;
    const body = mode === "own" && ((await resolveInputs(manifest)) as Manifest);
    let refusal: string | undefined;
    const obstacle = await poll(durationSeconds(limit.duration), async () => {
      try {
        const place = await connection?.locate(refOf(manifest));
        if (!connection || !place) return `the cluster has no kind ${manifest.kind} in ${manifest.apiVersion}`;
        if (!body) return (await connection.api.get(place)) ? undefined : "it does not exist";
        const placed = { ...body, metadata: { ...body.metadata, namespace: place.namespace } };
        return void (await connection.api.apply(place, JSON.stringify(placed), FIELD_MANAGER, true));
      } catch (error) {
        // A 403 may pass too: a new namespace refuses pods until it has its service account.
        if (!(error instanceof HttpError) || hasStatus(error, 403, 404, 429, 500, 502, 503, 504))
          return messageOf(error);
        return void (refusal = messageOf(error));
      }
    });
    if (refusal) return this.failed(`${subject} is refused: ${refusal}. Correct it.`);
    return obstacle
      ? this.failed(
          `${subject} cannot be written after ${limit.duration}: ${obstacle}. Correct it, or raise ${limit.key}.`,
        )
      : { ok: true };
  }

  /** The provider writes an object only if the program differs from the state, so it does not notice a deletion. */
  private async confirmExists({ manifest }: PlannedObject): Promise<WaitResult<boolean>> {
    const exists = await (await this.connection).seen?.read(refOf(manifest)).then(Boolean, () => true);
    if (exists) return { ok: true, seen: true };
    return this.failed(
      `its ${manifest.kind} ${qualifiedName(manifest.metadata)} is missing. Run \`pulumi up --refresh\` to create it again.`,
    );
  }
}
