import { relative } from "node:path";
import { NamespacePatch } from "@pulumi/kubernetes/core/v1/namespacePatch";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { messageOf } from "../input/invalid";
import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { type AnyObject, HOSTED_CLUSTER, type KubeObject, type ObjectRef } from "../kubernetes/objects";
import { Snapshot } from "../kubernetes/snapshot";
import { Watches } from "../kubernetes/watch";
import { MIRROR_CHECKS } from "../mirror/management-checks";
import { type Mirror, mirrorOf } from "../mirror/mirror";
import { recordNames } from "../run/aliases";
import { afterChecks, parseSettings, type Ready } from "../run/component";
import { apartFromParent, watchForDeadlock } from "../run/deadlocks";
import { failure, type WaitResult } from "../run/failure";
import { FirstPlace, FORGET_HINT } from "../run/first-place";
import { Guards } from "../run/guards";
import { hasStatus } from "../run/http";
import { passiveOperation } from "../run/operation";
import { mergeOptions } from "../run/options";
import { Preflight, type Report } from "../run/scope";
import { step, type StepOptions } from "../run/step";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";
import { Declarations } from "./declarations";
import { checkStackMarks, hasLetGo, warnOfLittleRoom } from "./fleet-checks";
import type { Management } from "./management";
import type { Writer } from "./ownership-problems";
import { checkRemovals } from "./removals";
import { managementSchema, type Timeouts } from "./settings";
import { rememberStackId } from "./stack-id";
import { MANAGEMENT_STEPS } from "./step-list";
import { clusterIdentity, differentCluster } from "./steps";
import { Summary } from "./summary";
import { follow, type Wait } from "./wait";

export interface ManagementClusterArgs extends Readonly<z.input<typeof managementSchema>> {
  /**
   * The kubeconfig of a cluster that this same program creates. The checks then run once it exists.
   * @default the caller's own `KUBECONFIG`
   */
  readonly kubeconfig?: pulumi.Input<string>;
}

interface Connection {
  readonly snapshot: Snapshot;
  readonly watches: Watches;
  readonly identity: string;
}

const EMPTY_KUBECONFIG =
  "is given, but its value is empty, as a stack reference gives for an output that does not exist. " +
  "Correct its source, or leave the argument out to use KUBECONFIG.";

const RETAINED_LATE =
  "the cluster is declared after an `await`, so what it shares, such as the operator, is kept for it only after a second `up`.";

/** The cluster that runs the control planes. Every other component takes it as `management`. */
export class ManagementCluster extends pulumi.ComponentResource implements Management {
  readonly owner: string;
  readonly provider: pulumi.ProviderResource;
  readonly access: pulumi.Input<ClusterAccess>;
  readonly identity: pulumi.Output<string>;
  readonly timeouts: Timeouts;
  readonly mirror?: Mirror;
  readonly stackId: pulumi.Output<string>;
  readonly recovers: boolean;
  readonly writer: Promise<Writer>;
  readonly sharedOptions: Promise<pulumi.ResourceOptions>;
  readonly summary = pulumi.runtime.isDryRun() && !passiveOperation() ? new Summary() : undefined;
  private readonly preflight: Preflight;
  private readonly connection: Promise<Connection | undefined>;
  private readonly namespaces = new Map<string, pulumi.Resource>();
  private readonly declarations = new Declarations();
  private readonly guards: Record<"guard" | "late-guard", Guards>;
  private readonly lastGuard: pulumi.Resource;
  private retainsCluster = false;

  constructor(
    private readonly name: string,
    given: ManagementClusterArgs = {},
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const { kubeconfig, ...args } = given;
    const { owner, recoverFrom, server, kubeconfigFile, context, timeouts, mirror } = parseSettings(
      managementSchema,
      args,
      name,
    );
    super("hypershift:index:ManagementCluster", name, {}, opts);
    recordNames(this, name, opts);
    watchForDeadlock(this, (opts?.dependsOn ?? opts?.parent) && name);
    this.preflight = new Preflight(owner, async (errors) =>
      this.summary?.printRefused(errors, Boolean(await this.connection)),
    );
    this.owner = this.preflight.owner;
    this.timeouts = timeouts;
    this.mirror = mirrorOf(mirror);
    const file = kubeconfigFile && relative(process.cwd(), kubeconfigFile);
    const text = kubeconfig && pulumi.secret(kubeconfig);
    this.access = pulumi.output({ kubeconfigFile: file, kubeconfig: text, context });
    const takesText = kubeconfig !== undefined || ("kubeconfig" in given && !file);

    const reached = this.check(name, "the management cluster", async (report) => {
      // In `access`, an unknown or empty kubeconfig looks like none, and the caller's KUBECONFIG would then be used.
      const value = await resolveInputs(text);
      if (value === UNKNOWN) return undefined;
      if (!takesText || value) return this.connect(server, report);
      report.error(`${name}.kubeconfig`, EMPTY_KUBECONFIG);
      return undefined;
    });
    const identity = reached.then((connection) => connection?.identity);
    const place = new FirstPlace(`${name}-identity`, this, identity, { parent: this });
    this.identity = place.value;
    this.connection = this.check(name, "its identity", async (report) => {
      const connection = await reached;
      if (!connection || !(await place.moved())) return connection;
      report.error(name, `${differentCluster(connection.snapshot.api.server)} ${FORGET_HINT}`);
      return undefined;
    });
    this.provider = this.createProvider(text ?? file, context);

    const { id, known, memory } = rememberStackId(`${name}-stack-id`, this);
    this.stackId = id;
    this.recovers = recoverFrom !== undefined;
    this.writer = known.then((stackId) => ({ owner: this.owner, stackId, recoverFrom: recoverFrom?.split(",") ?? [] }));
    this.sharedOptions = this.findSharedOptions(memory);
    this.guards = { guard: this.createGuards("guard"), "late-guard": this.createGuards("late-guard") };
    this.lastGuard = this.createLastGuard();

    void this.inspect(name, "whose its clusters are", async (live, report) =>
      checkStackMarks(await live.list(HOSTED_CLUSTER), await this.writer, report),
    );
    void this.inspect(name, "what this run deletes", async (live, report) =>
      checkRemovals(live, await this.writer, this.declarations, report, this.summary),
    );
    void this.inspect(name, "the free CPU and memory", (live, report) =>
      warnOfLittleRoom(live, this.declarations.of(HOSTED_CLUSTER), report).catch((error: unknown) =>
        report.note(name, `skipped the check of the free CPU and memory: ${messageOf(error)}`),
      ),
    );
    // A cluster that this program makes, such as a lab, may get the mirror in this very run.
    if (this.mirror && !(takesText && pulumi.runtime.isDryRun())) this.checkMirror(this.mirror);
    void this.summary?.printOncePassed(this.checked());
    this.registerOutputs();
  }

  check<T>(key: string, subject: string, run: (report: Report) => Promise<T>): Promise<T | undefined> {
    return this.preflight.check(key, subject, run);
  }

  checked(): Promise<void> {
    return this.preflight.checked();
  }

  addLateCheck(passed: Promise<void>): void {
    this.preflight.addLateCheck(passed);
  }

  inspect<T>(
    key: string,
    subject: string,
    run: (live: Snapshot, report: Report) => Promise<T>,
  ): Promise<T | undefined> {
    return this.check(key, subject, async (report) => {
      const connection = await this.connection;
      return connection && run(connection.snapshot, report);
    });
  }

  async read<T extends AnyObject = KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    const snapshot = (await this.connection)?.snapshot;
    try {
      return await (pulumi.runtime.isDryRun() ? snapshot?.find<T>(ref) : snapshot?.api.get<T>(ref));
    } catch (error) {
      if (hasStatus(error, 403)) return undefined;
      throw failure(`Could not read ${ref.kind} ${ref.name}: ${messageOf(error)}. Run the same command again.`);
    }
  }

  async until<T extends AnyObject>(wait: Wait<T>): Promise<WaitResult<T[]>> {
    const connection = await this.connection;
    if (!connection) return { ok: true };
    if (pulumi.runtime.isDryRun()) {
      const { snapshot } = connection;
      const { name } = wait.of;
      const look = name
        ? snapshot.find<T>({ ...wait.of, name }).then((one) => (one ? [one] : []))
        : snapshot.list<T>(wait.of);
      return { ok: true, seen: await look.catch(() => undefined) };
    }
    try {
      return await follow(connection.watches, wait, this.timeouts.grace, connection.snapshot.api);
    } catch (error) {
      return { ok: false, error: failure(`${wait.subject}: cannot follow its progress: ${messageOf(error)}`) };
    }
  }

  sharedNamespace(name: string): pulumi.Resource {
    const namespace =
      this.namespaces.get(name) ??
      new NamespacePatch(
        `${this.name}-namespace-${name}`,
        { metadata: { name } },
        {
          parent: this,
          provider: this.provider,
          retainOnDelete: true,
          dependsOn: afterChecks(this),
        },
      );
    this.namespaces.set(name, apartFromParent(namespace));
    return namespace;
  }

  guard(resources: Ready | pulumi.Resource, group: "guard" | "late-guard" = "guard"): void {
    this.guards[group].cover(resources);
  }

  declare(ref: ObjectRef, key = ref.name): string | undefined {
    return this.declarations.add(ref, key);
  }

  declareRetained(key: string): void {
    this.retainsCluster = true;
    void this.check(key, "what it shares with other clusters", async (report) => {
      if (!(await this.sharedOptions).deletedWith) report.warn(`${key}.onRemove`, RETAINED_LATE);
    });
  }

  /**
   * Says that the program declares nothing after its next `await`. A cluster that is no longer declared is then
   * reported before the run changes anything, and not only as the program ends.
   */
  declaresAtOnce(): this {
    if (!this.declarations.atOnce) this.summary?.comeFirst();
    this.declarations.atOnce = true;
    return this;
  }

  clusterStep<Args>(role: string, options: StepOptions<Args>, opts: pulumi.CustomResourceOptions): pulumi.Resource {
    const placed = mergeOptions(opts, { parent: this, dependsOn: [this.lastGuard] });
    return apartFromParent(
      step(`${this.name}-${role}`, options, mergeOptions(placed, { dependsOn: afterChecks(this) })),
    );
  }

  private checkMirror(mirror: Mirror): void {
    for (const [subject, check] of Object.entries(MIRROR_CHECKS))
      void this.inspect("mirror", subject, (live, report) => check(live, mirror, report));
  }

  private createGuards(group: string): Guards {
    const args = { access: this.access, identity: this.identity };
    return new Guards(`${this.name}-${group}`, (name, dependsOn) =>
      step(name, { step: MANAGEMENT_STEPS["same-cluster"], actions: ["remove"], args }, { parent: this, dependsOn }),
    );
  }

  /** Every cluster depends on this guard, so its `remove` runs after all clusters in the state have been deleted. */
  private createLastGuard(): pulumi.Resource {
    const { access, identity, owner, stackId } = this;
    return step(
      `${this.name}-clusters-gone`,
      { step: MANAGEMENT_STEPS["clusters-gone"], actions: ["remove"], args: { access, identity, owner, stackId } },
      { parent: this, dependsOn: afterChecks(this) },
    );
  }

  /** `deletedWith` skips a shared resource's delete only if the stack's id is deleted too, as in a `destroy`. */
  private async findSharedOptions(stackMemory: pulumi.Resource): Promise<pulumi.ResourceOptions> {
    const runsOn = await this.inspect(this.name, "the clusters that it has let go of", async (live) =>
      hasLetGo(await live.list(HOSTED_CLUSTER), await this.writer, ({ metadata }) =>
        this.declarations.has({ ...HOSTED_CLUSTER, ...metadata }),
      ),
    );
    return runsOn || this.retainsCluster ? { deletedWith: stackMemory } : {};
  }

  private createProvider(kubeconfig: pulumi.Input<string> | undefined, context: string | undefined): Provider {
    // If a run reaches the wrong cluster, the provider must not be saved with it, or a later `destroy` would use it.
    const checked = this.checked();
    const dependsOn = this.connection.then((connection) => (connection ? undefined : checked)).then(() => []);
    return new Provider(
      `${this.name}-provider`,
      {
        // If this were undefined, the SDK would store the caller's own KUBECONFIG path in the state.
        kubeconfig: kubeconfig ?? "",
        context,
        // With a constant identifier, changing another setting never replaces the provider, and with it every cluster.
        clusterIdentifier: "management",
        deleteUnreachable: false,
        enableServerSideApply: true,
        enableSecretMutable: true,
        enableConfigMapMutable: true,
        // Lets a run finish a create that was cut short. The ownership checks make it safe.
        upsertExistingObjects: true,
      },
      { parent: this, dependsOn },
    );
  }

  private async connect(server: string | undefined, report: Report): Promise<Connection | undefined> {
    const access = await resolveInputs(this.access);
    if (access === UNKNOWN) return undefined;
    let api: KubeApi | undefined;
    try {
      api = await KubeApi.connect(access);
      if (server && new URL(server).href.replace(/\/+$/, "") !== new URL(api.server).href.replace(/\/+$/, "")) {
        report.error(
          `${this.name}.server`,
          `is ${server}, but the kubeconfig points at ${api.server}. Switch the kubeconfig.`,
        );
        return undefined;
      }
      return { snapshot: new Snapshot(api), watches: new Watches(api), identity: await clusterIdentity(api) };
    } catch (error) {
      const cause = api ? `${api.server} did not let us in: ${messageOf(error)}.` : messageOf(error);
      const key = access.kubeconfigFile ? `${this.name}.kubeconfigFile` : "KUBECONFIG";
      const fix = access.kubeconfig
        ? "Make sure that the cluster runs and that this machine reaches it, then run this again."
        : `Point ${key} at the management cluster, and sign in.`;
      report.error(this.name, `${cause} ${fix}`);
      return undefined;
    }
  }
}
