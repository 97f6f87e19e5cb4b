import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../input/digest";
import { listProblems, messageOf } from "../input/invalid";
import { type AnyObject, type Manifest, type Metadata, qualifiedName, refOf } from "../kubernetes/objects";
import { KubernetesObject, typeTokenOf } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { annotated, marked } from "../management/ownership";
import type { Adoption } from "../management/ownership-problems";
import { follow, type Wait } from "../management/wait";
import { namesOf } from "../run/aliases";
import { failure, gate, type WaitResult } from "../run/failure";
import { CLUSTER_ANNOTATION } from "../run/mark";
import { appliesChanges, isWholeRun } from "../run/operation";
import { resolveInputs, unknownInPreview } from "../run/values";
import { connect, type Connection, type Limit } from "./connection";
import { holdsData, identityOf, type PlannedObject } from "./plan";
import { followedBy, type Stage, together } from "./stage";
import { type Finding, survey } from "./survey";
import { FIELD_MANAGER, whyNotWritable } from "./writable";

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

/** A digest of the manifest that was last written. */
const DIGEST_ANNOTATION = "pulumi-hypershift/digest";

/** The type of the object's resource, so that a new API version can take that resource over instead of deleting it. */
const TYPE_ANNOTATION = "pulumi-hypershift/resource-type";

/** With an empty kubeconfig the provider would use the caller's own, and so write to the management cluster. */
const NO_CLUSTER = JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": "none" });

/** A Secret's digest is secret too, since it would let a short password be guessed. */
function digestOf(manifest: Manifest): pulumi.Output<string> {
  const digest = pulumi.jsonStringify(manifest).apply((text) => sha256(text).slice(0, 16));
  return manifest.kind === "Secret" ? pulumi.secret(digest) : digest;
}

async function hasDigest(live: AnyObject | undefined, digest: pulumi.Input<string | undefined>): Promise<boolean> {
  return live !== undefined && live.metadata.annotations?.[DIGEST_ANNOTATION] === (await resolveInputs(digest));
}

/** Writes objects to a cluster other than the management cluster, and waits for them. Declare them all before any `await`. */
export class RemoteCluster {
  /** Done once the cluster answers, and none of the declared objects is somebody else's. */
  readonly reached: Stage;
  private readonly connection: Promise<WaitResult<Connection>>;
  private readonly provider: Provider;
  private readonly declared = new Set<string>();
  private readonly findings: Promise<Finding>[] = [];
  private readonly comparisons: (() => Promise<boolean>)[] = [];

  constructor(
    private readonly name: string,
    private readonly args: RemoteClusterArgs,
    private readonly parent: pulumi.Resource,
  ) {
    const { kubeconfig, subject, patience } = args;
    this.connection = kubeconfig.then(async ({ seen, ...result }) =>
      result.ok && seen ? connect(seen, subject, await patience, parent) : result,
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
  write(planned: PlannedObject, after: Stage, limit: Limit, role?: string): Stage {
    const name = `${this.name}-${role ?? identityOf(planned.manifest)}`;
    // An object has room for one digest, so a further patch of it, which has a `role`, gets none.
    const digest = role || planned.mode === "ensured" ? undefined : digestOf(planned.manifest);
    const finding = this.find(planned, name);
    this.findings.push(finding);
    if (digest) this.comparisons.push(async () => hasDigest((await finding).live, digest));
    this.declared.add(identityOf(planned.manifest));
    const permission = followedBy(together(this.reached, after), async () =>
      this.prepare(planned, name, await finding, digest, limit),
    );
    const manifest = annotated(planned.manifest, digest ? { [DIGEST_ANNOTATION]: digest } : {});
    const resource = this.register(
      name,
      { ...planned, manifest },
      finding,
      gate(permission.done, [...after.resources]),
    );
    const done = permission.done.then(async (allowed): Promise<WaitResult<boolean>> => {
      if (!allowed.ok) return allowed;
      const written = await resource.written();
      return written && allowed.seen
        ? this.confirm(planned, written, await finding, digest)
        : { ok: true, seen: false };
    });
    return { resources: [resource], done };
  }

  /** How many of the declared objects are new or changed. It is 0 if the cluster was not reached. */
  async countWrites(): Promise<number> {
    const same = (await this.link()) ? await Promise.all(this.comparisons.map((compare) => compare())) : [];
    return same.filter((isSame) => !isSame).length;
  }

  /** The program's own link to the cluster. It is absent if the cluster was not reached. */
  async link(): Promise<Connection | undefined> {
    return (await this.connection).seen;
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
    return Promise.all([this.connection, management.writer])
      .then(([{ seen }, writer]) =>
        seen ? survey(seen, { ...planned, key }, { ...writer, adopt }, names, this.declared) : {},
      )
      .catch((error: unknown) => ({
        problem: { key, message: `could not read its ${planned.manifest.kind}: ${messageOf(error)}` },
      }));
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

  /** Waits until the server would take a new or changed object. */
  private async prepare(
    planned: PlannedObject,
    name: string,
    { live }: Finding,
    digest: pulumi.Input<string | undefined>,
    limit: Limit,
  ): Promise<WaitResult> {
    const { key, manifest, mode } = planned;
    const { seen: connection } = await this.connection;
    const isUnchanged = await hasDigest(live, digest);
    if (!connection || isUnchanged || mode === "ensured") return { ok: true };
    const subject = `${key}: the ${manifest.kind} ${qualifiedName(manifest.metadata)}`;
    const problem = await whyNotWritable(connection, {
      manifest: (await resolveInputs(manifest)) as Manifest,
      isPatch: mode === "patch",
      limit,
      show: (obstacle) => void pulumi.log.info(`${subject}: ${obstacle}`, this.parent, undefined, true),
    });
    if (problem) return this.failed(`${subject} ${problem}`);
    // An operator may have made this very object since the survey.
    const late = live ? undefined : (await this.find(planned, name)).problem;
    return late ? this.failed(`${late.key}: ${late.message}`) : { ok: true };
  }

  /** The provider does not notice a deletion. And if the cluster did not answer a refresh, it drops edits and succeeds. */
  private async confirm(
    { manifest }: PlannedObject,
    written: Metadata,
    { live }: Finding,
    digest: pulumi.Input<string | undefined>,
  ): Promise<WaitResult<boolean>> {
    const subject = `its ${manifest.kind} ${qualifiedName(manifest.metadata)}`;
    const exists = live ?? (await (await this.connection).seen?.read(refOf(manifest)).then(Boolean, () => true));
    if (!exists) return this.failed(`${subject} is missing. Run \`pulumi up --refresh\` to create it again.`);
    const wanted = await resolveInputs(digest);
    if (!wanted || written.annotations?.[DIGEST_ANNOTATION] === wanted) return { ok: true, seen: true };
    return isWholeRun()
      ? this.failed(
          `${subject} was not written, since the cluster did not answer at first. Run the same command again.`,
        )
      : { ok: true, seen: false };
  }
}
