import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { ClusterClaim } from "../../components/hosted-cluster/claim";
import { controlPlaneNamespace } from "../../components/hypershift/names";
import { listProblems } from "../../components/input/invalid";
import { ownerShape } from "../../components/management/settings";
import { rememberStackId } from "../../components/management/stack-id";
import { firstNameOf } from "../../components/run/aliases";
import {
  allReady,
  CheckedComponent,
  type ComponentArgs,
  parseSettings,
  type Ready,
} from "../../components/run/component";
import { DeclaredSet } from "../../components/run/declaration-window";
import { failure } from "../../components/run/failure";
import { FirstPlace } from "../../components/run/first-place";
import { Guards } from "../../components/run/guards";
import type { Scope } from "../../components/run/scope";
import { step } from "../../components/run/step";
import { holdsUnknown, UNKNOWN } from "../../components/run/unknown";
import { resolveInputs } from "../../components/run/values";
import { checkCapacity, checkPlace, checkPool, checkSystem, type Inspection, type WantedMachine } from "./checks";
import type { HostChange } from "./host-changes";
import { hostStateProblem } from "./ownership";
import { freshUuid } from "./plan";
import { keptOnDestroy } from "./retention";
import { hostSchema, type HostSettings } from "./settings";
import type { HostAccess } from "./shell";
import { LIBVIRT_STEPS } from "./step-list";
import { type Program, PROGRAMS, type Survey, surveyHost } from "./survey";

export interface LibvirtHostArgs extends Readonly<z.input<typeof hostSchema>>, ComponentArgs {
  /**
   * The scope whose checks gate all that is made on the host. With a lab it is not the management cluster, which is
   * declared later.
   */
  readonly scope: Scope;
  /**
   * Whether `destroy` keeps the host's network, storage pool and lab. Set it while a cluster on the host is retained.
   * @default false: a `destroy` then stops at the host for as long as such a cluster is on it
   */
  readonly retain?: boolean;
  /**
   * The id of a lost Pulumi state, as the error gives it. It lets this stack take back what that state has on the host.
   * @default none
   */
  readonly recoverFrom?: string;
}

/** A KVM host, checked and prepared, with the stack's storage pool. */
export class LibvirtHost extends CheckedComponent {
  readonly scope: Scope;
  readonly settings: HostSettings;
  /** How steps reach the host. */
  readonly access: pulumi.Output<HostAccess>;
  /** The step that makes the stack's folder, after any packages. Depend on it to wait until the host is prepared. */
  readonly prepared: pulumi.Resource;
  readonly pool: pulumi.Resource;
  private readonly key: string;
  private readonly survey: Promise<Survey | undefined>;
  private readonly programs = new DeclaredSet<Program>(
    this.declarations,
    (program) => `What needs ${program}`,
    "its packages are already settled",
  );
  private readonly machines: WantedMachine[] = [];
  private readonly kept: pulumi.ComponentResourceOptions;
  /**
   * Options that make a step a sibling of this host. A child step that waits for the lab would deadlock if the lab's
   * `dependsOn` names this host.
   */
  private readonly beside: pulumi.ResourceOptions;
  private readonly guards: Guards;
  private readonly claims = new Set<ClusterClaim>();
  private hasLab = false;

  constructor(
    name: string,
    { scope, retain = false, recoverFrom, configKey: key = name, ...args }: LibvirtHostArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(hostSchema, args, key);
    const lostStates = parseSettings(ownerShape.recoverFrom, recoverFrom, `${key}.recoverFrom`)?.split(",") ?? [];
    const kept = retain ? keptOnDestroy(name, scope, opts) : {};
    super("LibvirtHost", name, scope, pulumi.mergeOptions(opts, kept));
    this.kept = kept;
    this.beside = { parent: opts?.parent };
    this.scope = scope;
    this.settings = settings;
    this.key = key;
    for (const program of PROGRAMS) this.need(program);
    const { ssh, sudo, imageDirectory } = settings;
    const login = pulumi.output({
      ssh: ssh && { ...ssh, privateKey: ssh.privateKey && pulumi.secret(ssh.privateKey) },
      sudo,
      owner: scope.owner,
      name: settings.name,
      imageDirectory,
    }) as pulumi.Output<HostAccess>;

    this.survey = scope.check(key, "the KVM host", async (report) => {
      if (holdsUnknown(await resolveInputs(ssh))) return undefined;
      const known = await resolveInputs(login);
      if (known === UNKNOWN) return undefined;
      const live = await surveyHost(known);
      return checkPlace({ live, report, owner: scope.owner, settings, hostKey: key }) ? live : undefined;
    });
    const livePool = this.inspect(key, (inspection) => this.check(inspection));
    const machine = this.survey.then((live) => live?.machine ?? "");
    const host = pulumi.all([login, machine]).apply(([known, id]) => ({ ...known, machine: id }));
    this.access = host;

    // A lab is made before its `ManagementCluster`, or has none, so the host keeps a state id of its own.
    const { id: stackId, known: knownId } = rememberStackId(`${name}-stack-id`, this);
    const allowed = allReady(this.refuseMove(name, machine), this.refuseOtherState(knownId, lostStates));
    const programs = this.declarations.closed.then(() => [...this.programs].sort());
    const packages =
      settings.installPackages &&
      step(
        `${name}-packages`,
        { step: LIBVIRT_STEPS["libvirt-packages"], actions: ["apply"], args: { host, programs } },
        { parent: this, dependsOn: allowed },
      );
    this.prepared = step(
      `${name}-folder`,
      { step: LIBVIRT_STEPS["libvirt-folder"], actions: ["apply", "remove"], args: { host, stackId } },
      { parent: this, dependsOn: packages || allowed },
    );
    this.pool = step(
      `${name}-pool`,
      {
        step: LIBVIRT_STEPS["libvirt-pool"],
        actions: ["apply", "remove"],
        args: { host, uuid: livePool.then((uuid) => uuid ?? freshUuid(scope.owner)) },
      },
      { parent: this, dependsOn: this.prepared },
    );
    this.guards = new Guards(`${firstNameOf(name, opts)}-unused`, (guardName, dependsOn) =>
      step(
        guardName,
        { step: LIBVIRT_STEPS["libvirt-unused"], actions: ["remove"], args: { host, stackId } },
        pulumi.mergeOptions(this.share(this.beside), { dependsOn }),
      ),
    );
    if (settings.configure.forwarding) this.change(name, "forwarding", { kind: "forwarding" }, this);
    this.guard(this.pool);
    this.registerOutputs();
  }

  /** Adds the effect of `retain` to the options of a component that all clusters on the host share. */
  share(opts?: pulumi.ComponentResourceOptions): pulumi.ComponentResourceOptions {
    return pulumi.mergeOptions(opts, this.kept);
  }

  /** Puts these resources behind the guard that stops a `destroy` while a retained cluster is on the host. */
  guard(resources: Ready | pulumi.Resource): void {
    this.guards.cover(resources);
  }

  /** Records on the host whether a cluster is retained, since the management cluster may be unreachable later. */
  addCluster(claim: ClusterClaim): void {
    if (this.claims.has(claim)) return;
    this.claims.add(claim);
    const { key, madeBy, retains, settings } = claim;
    void this.scope.check(key, "whose its VMs are", async (report) => {
      if (madeBy === this.scope.owner) return;
      report.error(
        `${key}.${settings.madeBy ? "madeBy" : "adopt"}`,
        `a cluster on libvirt cannot change owners: its VMs lie in the network and pool of ${madeBy}, and cannot leave them while they run. ` +
          `Adopt it in that stack, or in one that takes over the whole host with \`hypershift:owner: ${madeBy}\`.`,
      );
    });
    const cluster = controlPlaneNamespace(settings.namespace, settings.name);
    step(
      `${cluster}-on-${this.settings.name}`,
      {
        step: LIBVIRT_STEPS["libvirt-cluster"],
        actions: ["apply", "remove"],
        args: { host: this.access, cluster, retains },
      },
      claim.serve({ ...this.beside, dependsOn: this.prepared }),
    );
  }

  /** Runs a check against the survey of the host. It returns undefined if the host did not answer. */
  inspect<T>(key: string, run: (inspection: Inspection) => T): Promise<T | undefined> {
    return this.scope.check(key, "the KVM host", async (report) => {
      const live = await this.survey;
      return live && run({ live, report, owner: this.scope.owner, settings: this.settings, hostKey: this.key });
    });
  }

  /** Makes the checks require this program on the host, and `installPackages` install it. */
  need(program: Program): void {
    this.programs.add(program);
  }

  /** Counts a VM in the checks of memory, CPUs and disk. */
  count(machine: WantedMachine): void {
    this.machines.push(machine);
    // A VM that is declared late has missed the host's own capacity check, so that check runs again.
    if (!this.declarations.isOpen)
      void this.inspect(this.key, (inspection) => checkCapacity(inspection, this.machines));
  }

  /**
   * Tells the checks that the program declares a lab. Otherwise they refuse the run, so as not to delete an installed
   * lab.
   */
  keepLab(): void {
    this.declarations.refuseLate("The LibvirtLab", "the checks take a lab that they do not know of for removed");
    this.hasLab = true;
  }

  /** Declares a change to the host outside libvirt. Deleting the step undoes it. A stack has one change per role. */
  change(
    owner: string,
    role: string,
    change: pulumi.Input<HostChange>,
    parent: pulumi.Resource,
    after: pulumi.Resource[] = [],
  ): Command {
    const made = step(
      `${owner}-${role}`,
      {
        step: LIBVIRT_STEPS["libvirt-host-change"],
        actions: ["apply", "remove"],
        args: { host: this.access, role, change },
      },
      { parent, dependsOn: [this.prepared, ...after] },
    );
    this.guard(made);
    return made;
  }

  /** Checks the host, and returns the storage pool's UUID if the pool exists. */
  private check(inspection: Inspection): string | undefined {
    checkSystem(inspection, this.programs);
    checkCapacity(inspection, this.machines);
    if (inspection.live.install && !this.hasLab)
      inspection.report.error(
        `${this.key}.lab`,
        "is missing, which would delete the installed lab. Restore it, or run `pulumi destroy`.",
      );
    return checkPool(inspection)?.uuid;
  }

  /** This cannot be a check, because the state id is known only once this component is registered, after the checks. */
  private async refuseOtherState(knownId: Promise<string>, recoverFrom: string[]): Ready {
    const [live, stackId] = await Promise.all([this.survey, knownId]);
    const problem = live && hostStateProblem(live, { owner: this.scope.owner, stackId, recoverFrom });
    if (problem) throw failure(listProblems("Nothing was changed on the KVM host. It shows", [problem]));
    return [];
  }

  private async refuseMove(name: string, machine: Promise<string>): Ready {
    const imageDirectory = Promise.resolve(this.settings.imageDirectory);
    const place = new FirstPlace(`${name}-identity`, this.scope, { machine, imageDirectory }, { parent: this });
    const move = await place.moved();
    if (!move) return [place.memory];
    const what =
      move.part === "machine"
        ? `${this.key}.ssh: this is another machine than the stack was deployed to`
        : `${this.key}.imageDirectory: it has changed from ${move.from}`;
    throw failure(
      `Nothing was changed. ${what}, which would abandon the VMs. Restore that, or run \`pulumi destroy\` first.`,
    );
  }
}
