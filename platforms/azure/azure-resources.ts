import * as pulumi from "@pulumi/pulumi";
import type { ClusterClaim } from "../../components/hosted-cluster/claim";
import { sha256 } from "../../components/input/digest";
import type { Problem } from "../../components/input/invalid";
import { adoptedFrom } from "../../components/management/ownership-problems";
import { firstNameOf } from "../../components/run/aliases";
import type { Report } from "../../components/run/scope";
import type { AzureCloud, Found } from "./azure-cloud";
import { type ArmRef, sameId, subscriptionOf } from "./ids";
import { LeftOutParts } from "./left-out";
import { confirmCreated, type MissingPart } from "./missing-parts";
import { REPORTED_INPUTS } from "./reported-inputs";
import { sdk } from "./sdk";
import { MARK_TAG } from "./settings";

/** What a resource's constructor is given. */
export interface ResourceArgs<Names> {
  readonly name: string;
  readonly names: Names;
  readonly tags: Record<string, string>;
  readonly opts: pulumi.CustomResourceOptions;
}

export interface CreateOptions {
  /** The resources that must exist first. Ids are plain text and not outputs, so Pulumi cannot infer the order. */
  readonly after?: readonly (Promise<pulumi.Resource> | undefined)[];
  /** For a kind that has no tags: whether the resource that was found is ours. Its parent's mark usually shows that. */
  isOurs?(found: Found): boolean;
  /** Inputs that others write, or that must never cause an update. */
  readonly ignoreChanges?: readonly string[];
  /** The error message for a resource that exists and belongs to somebody else. */
  readonly ifForeign?: string;
}

/** One of Azure's built-in roles, on one scope. */
export interface Grant {
  /** The part of the resource's name that says what it is for. */
  readonly role: string;
  readonly roleId: string;
  readonly scope: string;
}

/** The provider would try to change a role in place, so the role is part of the resource's name. */
function assignmentRole({ role, roleId }: Grant): string {
  return `${role}-${roleId.slice(0, 8)}`;
}

function markOf({ tags, metadata }: Found): string | undefined {
  return (tags ?? metadata)?.[MARK_TAG];
}

/** The component that an `AzureResources` belongs to. */
interface Owner {
  readonly name: string;
  readonly key: string;
  readonly parent: pulumi.Resource;
  /** Whether the HostedCluster or the External DNS that uses these resources exists already. */
  readonly inUse: Promise<boolean | undefined>;
  /** Whether this state wrote that object, and so must hold all these resources. If not, they are imported. */
  readonly isInState: Promise<boolean | undefined>;
  /** The cluster's claim, if the component serves one cluster. */
  readonly claim?: ClusterClaim;
  /** The management cluster's `sharedOptions`, if the component serves all clusters. */
  readonly shared?: Promise<pulumi.ResourceOptions>;
}

/** The resources that one component has in a subscription: those that it makes, and those that it is given. */
export class AzureResources {
  private readonly declared: Promise<pulumi.Resource>[] = [];
  private readonly missing: MissingPart[] = [];
  private readonly madeBy: string;
  private leftOutParts?: LeftOutParts;

  constructor(
    readonly cloud: AzureCloud,
    private readonly owner: Owner,
  ) {
    this.madeBy = owner.claim?.madeBy ?? cloud.scope.owner;
  }

  get inUse(): Promise<boolean | undefined> {
    return this.owner.inUse;
  }

  get isInState(): Promise<boolean | undefined> {
    return this.owner.isInState;
  }

  /** The resources declared so far. Fails the run if one in use was deleted outside Pulumi and is still missing. */
  async ready(): Promise<pulumi.Resource[]> {
    const [resources] = await Promise.all([Promise.all(this.declared), this.leftOutParts?.cleared]);
    await confirmCreated(this.owner.key, this.missing);
    return resources;
  }

  /** Makes a resource once the checks have passed. One that has our mark and may be missing from the state is imported. */
  make<Names extends object, R extends pulumi.Resource>(
    role: string,
    place: ArmRef<Names>,
    createOptions: CreateOptions,
    build: (args: ResourceArgs<Names>) => R | Promise<R>,
  ): Promise<R> {
    const { cloud, owner } = this;
    const before = cloud.inspect(owner.key, "who owns its Azure resources", (report) =>
      this.findOwn(role, place, createOptions, report),
    );
    return this.add(async (shared) => {
      const dependsOn = (await Promise.all(createOptions.after ?? [])).flatMap((resource) => resource ?? []);
      const ignoreChanges = [...(createOptions.ignoreChanges ?? []), ...(REPORTED_INPUTS[place.kind] ?? [])];
      const { toImport, isMissing } = (await before) ?? {};
      const opts = pulumi.mergeOptions(this.options(), { ...shared, dependsOn, ignoreChanges, import: toImport });
      const tags = { [MARK_TAG]: this.markFor(role) };
      const resource = await build({ name: this.nameOf(role), names: place.names, tags, opts });
      if (isMissing)
        this.expectCreated({ id: place.id, resource, isMissing: async () => !(await cloud.findNow(place)) });
      return resource;
    });
  }

  /** Adds a resource that no lookup can find. `build` gets the options that keep it while other stacks need it. */
  add<R extends pulumi.Resource>(build: (shared: pulumi.ResourceOptions) => Promise<R>): Promise<R> {
    const resource = this.cloud.scope.checked().then(async () => {
      await this.leftOutParts?.cleared;
      return build((await this.owner.shared) ?? {});
    });
    this.declared.push(resource);
    return resource;
  }

  /** Makes `ready` confirm that this run has created a part. */
  expectCreated(part: MissingPart): void {
    this.missing.push(part);
  }

  /** Whether this component made what a lookup has found. */
  made(found: Found): boolean {
    return markOf(found)?.startsWith(`${this.markFor("")}-`) ?? false;
  }

  nameOf(role: string): string {
    return role ? `${this.owner.name}-${role}` : this.owner.name;
  }

  /** A resource's mark. Other names derive from it, so it stays the same through renames and moves between stacks. */
  markFor(role: string): string {
    return this.cloud.mark(firstNameOf(this.nameOf(role), { parent: this.owner.parent }), this.madeBy);
  }

  options(): pulumi.CustomResourceOptions {
    return { parent: this.owner.parent, provider: this.cloud.provider, dependsOn: this.cloud.dependsOn };
  }

  /**
   * Checks that a supplied resource exists. The stack never changes or deletes it. `role` is the role of the resource
   * that the stack would otherwise make.
   */
  given(key: string, place: ArmRef, role?: string): Promise<Found | undefined> {
    const { cloud } = this;
    if (!sameId(subscriptionOf(place.id), cloud.subscriptionID)) return Promise.resolve(undefined);
    if (role) this.leftOut(key, place, role);
    return cloud.inspect(key, "that it exists", async (report) => {
      const found = await cloud.find(place);
      // For a running cluster this only warns, so that a lost resource does not block every other change.
      if (!found)
        report[(await this.inUse) ? "warn" : "error"](
          key,
          `${place.id} does not exist. Create it, or correct this key.`,
        );
      return found;
    });
  }

  /** Refuses the setting at `key` if it drops a resource that an earlier run made, since Pulumi would delete that. */
  leftOut(key: string, place: ArmRef, role: string, fix = "Remove this key."): void {
    const message = `this stack made ${place.id}, and would now delete it. ${fix}`;
    this.refuseDeleting(role, { key, message }, "who made it", async () => {
      const found = await this.cloud.find(place);
      return found && markOf(found) === this.markFor(role);
    });
  }

  /** Like `leftOut`, but `wasMade` tells whether an earlier run made the resource. */
  refuseDeleting(role: string, problem: Problem, subject: string, wasMade: () => Promise<unknown>): void {
    const parts = this.watchLeftOut();
    void this.cloud.inspect(problem.key, subject, async (report) => {
      if (await wasMade()) parts.report(role, problem, report);
    });
  }

  /** A component whose resources can be supplied calls this first, so that the state also records when none is. */
  watchLeftOut(): LeftOutParts {
    const { cloud, owner, madeBy } = this;
    const hasChangedHands = madeBy !== cloud.scope.owner || Boolean(adoptedFrom(owner.claim?.settings.adopt));
    return (this.leftOutParts ??= new LeftOutParts(cloud.scope, { ...owner, hasChangedHands }));
  }

  /** Grants a built-in role. */
  grant(grant: Grant, principalId: pulumi.Input<string>, after: CreateOptions["after"]): void {
    void this.make(assignmentRole(grant), this.assignmentOf(grant), { after, isOurs: () => true }, ({ opts }) =>
      this.assign(grant, principalId, opts),
    );
  }

  /**
   * Grants a role on a supplied resource, unless that resource is already in use without the stack's grant. The user
   * has then granted the role, and Azure would refuse a second assignment.
   */
  async grantUnlessInUse(
    grant: Grant,
    principalId: pulumi.Input<string>,
    { key, inUse, otherwise }: { key: string; inUse: Promise<boolean | undefined>; otherwise: string },
  ): Promise<pulumi.Resource[]> {
    const { cloud } = this;
    const found = cloud.inspect(key, "the roles on what is supplied", async (report) => {
      const [own, used] = await Promise.all([cloud.find(this.assignmentOf(grant)), inUse]);
      if (used && !own) report.warn(key, otherwise);
      return { isLeftAlone: used && !own, leftBehind: used && (await this.isInState) ? undefined : own?.id };
    });
    await Promise.all([cloud.scope.checked(), this.leftOutParts?.cleared]);
    // A deployer who may not read the roles there cannot grant one either. A preview still plans the grant, since it
    // may just have fewer rights than `up`.
    const { isLeftAlone, leftBehind } = (await found) ?? { isLeftAlone: !pulumi.runtime.isDryRun() && (await inUse) };
    return isLeftAlone ? [] : [this.assign(grant, principalId, { ...this.options(), import: leftBehind })];
  }

  private assign(grant: Grant, principalId: pulumi.Input<string>, opts: pulumi.CustomResourceOptions): pulumi.Resource {
    const roleDefinitionId = `/subscriptions/${subscriptionOf(grant.scope)}/providers/Microsoft.Authorization/roleDefinitions/${grant.roleId}`;
    // With the type stated, Azure does not look for a principal that has yet to replicate.
    const args = {
      ...this.assignmentOf(grant).names,
      principalId,
      principalType: "ServicePrincipal",
      roleDefinitionId,
    };
    return new (sdk.authorization().RoleAssignment)(this.nameOf(assignmentRole(grant)), args, opts);
  }

  /** Refuses to take a role that an earlier run granted away from a running cluster. */
  notGranted(key: string, grant: Grant): void {
    const message = "this stack granted the cluster's roles, and would now take them away. Set this to true.";
    this.refuseDeleting(
      assignmentRole(grant),
      { key, message },
      "the roles that it has granted",
      async () => (await this.inUse) && this.cloud.find(this.assignmentOf(grant)),
    );
  }

  /** A grant's role assignment. Its name is a UUID derived from the mark, so only this stack would choose it. */
  private assignmentOf({ role, roleId, scope }: Grant): ArmRef<{ scope: string; roleAssignmentName: string }> {
    const digest = sha256(JSON.stringify([this.markFor(role), roleId, scope.toLowerCase()]));
    const roleAssignmentName = digest.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
    return {
      kind: "authorization:RoleAssignment",
      id: `${scope}/providers/Microsoft.Authorization/roleAssignments/${roleAssignmentName}`,
      names: { scope, roleAssignmentName },
    };
  }

  /**
   * Checks who owns a resource, and tells whether to import it. Nothing that is known to be in the state is imported,
   * because an id that differs from the state's, if only in letter case, would replace the resource. Repeating an
   * import changes nothing while Azure reports the same id.
   */
  private async findOwn(
    role: string,
    place: ArmRef,
    createOptions: CreateOptions,
    report: Report,
  ): Promise<{ toImport?: string; isMissing?: boolean }> {
    const [inUse, isInState, found] = await Promise.all([this.inUse, this.isInState, this.cloud.find(place)]);
    if (!found) return { isMissing: inUse };
    // A resource of a kind without tags is ours if it has our name and is in use, whatever was changed in it since.
    const isOurs = createOptions.isOurs ? inUse || createOptions.isOurs(found) : markOf(found) === this.markFor(role);
    if (isOurs) return isInState ? {} : { toImport: found.id };
    const [stack] = markOf(found)?.split(" ") ?? [];
    const maker = !stack
      ? "no stack made it"
      : stack === this.madeBy
        ? "it serves another part of this stack, or a component that was renamed without an alias"
        : `it belongs to the stack ${stack}`;
    report.error(
      this.owner.key,
      createOptions.ifForeign ??
        `${place.id} exists, and ${maker}. Supply it in the config, or choose another name or infraID.`,
    );
    return {};
  }
}
