import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../input/digest";
import type { Report } from "../run/scope";
import type { AzureCloud, Found } from "./azure-cloud";
import { type Place, sameId, subscriptionOf } from "./ids";
import { REPORTED_INPUTS } from "./reported-inputs";
import { sdk } from "./sdk";
import { MARK_TAG } from "./settings";

/** What a resource's constructor is given. */
export interface Blueprint<Names> {
  readonly name: string;
  readonly names: Names;
  readonly tags: Record<string, string>;
  readonly opts: pulumi.CustomResourceOptions;
}

export interface Making {
  /** What must exist first. Ids are plain text, so nothing else gives the order. */
  readonly after?: readonly (Promise<pulumi.Resource> | undefined)[];
  /** For a kind that has no tags: whether the one found is ours. Its parent's mark usually says so. */
  isOurs?(found: Found): boolean;
  /** Inputs that others write, or that must never cause an update. */
  readonly ignoreChanges?: readonly string[];
  /** What to say of one that is somebody else's. */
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

/** The resources that one component has in a subscription: those that it makes, and those that it is given. */
export class Estate {
  private readonly declared: Promise<pulumi.Resource>[] = [];

  constructor(
    readonly cloud: AzureCloud,
    private readonly owner: {
      readonly name: string;
      readonly key: string;
      readonly parent: pulumi.Resource;
      /** Whether what depends on all of it exists, which proves that all of it is in the state. */
      readonly inUse: Promise<boolean | undefined>;
    },
  ) {}

  get inUse(): Promise<boolean | undefined> {
    return this.owner.inUse;
  }

  /** All that has been declared so far. */
  ready(): Promise<pulumi.Resource[]> {
    return Promise.all(this.declared);
  }

  /** Makes a resource once the checks have passed. One that a killed run left behind is imported. */
  make<Names extends object, R extends pulumi.Resource>(
    role: string,
    place: Place<Names>,
    making: Making,
    build: (blueprint: Blueprint<Names>) => R | Promise<R>,
  ): Promise<R> {
    const { cloud, owner } = this;
    const name = this.nameOf(role);
    const leftBehind = cloud.inspect(owner.key, "who owns its Azure resources", (report) =>
      this.findOwn(name, place, making, report),
    );
    return this.add(async () => {
      const dependsOn = (await Promise.all(making.after ?? [])).flatMap((resource) => resource ?? []);
      const ignoreChanges = [...(making.ignoreChanges ?? []), ...(REPORTED_INPUTS[place.kind] ?? [])];
      const opts = pulumi.mergeOptions(this.options(), { dependsOn, ignoreChanges, import: await leftBehind });
      return build({ name, names: place.names, tags: { [MARK_TAG]: cloud.mark(name) }, opts });
    });
  }

  /** Adds a resource that no lookup can find. */
  add<R extends pulumi.Resource>(build: () => Promise<R>): Promise<R> {
    const resource = this.cloud.scope.checked().then(build);
    this.declared.push(resource);
    return resource;
  }

  /** Whether this component made what a lookup has found. */
  made(found: Found): boolean {
    return markOf(found)?.startsWith(this.cloud.mark(`${this.owner.name}-`)) ?? false;
  }

  nameOf(role: string): string {
    return role ? `${this.owner.name}-${role}` : this.owner.name;
  }

  options(): pulumi.CustomResourceOptions {
    return { parent: this.owner.parent, provider: this.cloud.provider, dependsOn: this.cloud.dependsOn };
  }

  /** Checks something that must exist, and that is never changed or deleted. `role` is what it stands in for. */
  given(key: string, place: Place, role?: string): Promise<Found | undefined> {
    const { cloud } = this;
    if (!sameId(subscriptionOf(place.id), cloud.subscriptionID)) return Promise.resolve(undefined);
    if (role) this.leftOut(key, place, role);
    return cloud.inspect(key, "that it exists", async (report) => {
      const found = await cloud.find(place);
      // What a running cluster has lost must not keep it from being changed.
      if (!found)
        report[(await this.inUse) ? "warn" : "error"](
          key,
          `${place.id} does not exist. Create it, or correct this key.`,
        );
      return found;
    });
  }

  /** Refuses to leave out, in favour of `key`, what an earlier run made: Pulumi would delete it. */
  leftOut(key: string, place: Place, role: string, fix = "Remove this key."): void {
    void this.cloud.inspect(key, "who made it", async (report) => {
      const found = await this.cloud.find(place);
      if (found && markOf(found) === this.cloud.mark(this.nameOf(role)))
        report.error(key, `this stack made ${place.id}, and would now delete it. ${fix}`);
    });
  }

  /** Grants a built-in role. */
  grant(grant: Grant, principalId: pulumi.Input<string>, after: Making["after"]): void {
    void this.make(assignmentRole(grant), this.assignmentOf(grant), { after, isOurs: () => true }, ({ opts }) =>
      this.assign(grant, principalId, opts),
    );
  }

  /**
   * Grants a role on something supplied, unless that is in use without this grant. Its owner has then granted the role,
   * and Azure would refuse it a second time.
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
      return { isLeftAlone: used && !own, leftBehind: used ? undefined : own?.id };
    });
    await cloud.scope.checked();
    // A deployer who may not read the roles there cannot grant one. A preview may just have fewer rights than `up`.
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

  /** Refuses to take from what is in use a role that an earlier run granted. */
  notGranted(key: string, grant: Grant): void {
    void this.cloud.inspect(key, "the roles that it has granted", async (report) => {
      if ((await this.inUse) && (await this.cloud.find(this.assignmentOf(grant))))
        report.error(key, "this stack granted the cluster's roles, and would now take them away. Set this to true.");
    });
  }

  /** Its name is a UUID that only this stack would choose. */
  private assignmentOf({ role, roleId, scope }: Grant): Place<{ scope: string; roleAssignmentName: string }> {
    const digest = sha256(JSON.stringify([this.cloud.mark(this.nameOf(role)), roleId, scope.toLowerCase()]));
    const roleAssignmentName = digest.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
    return {
      kind: "authorization:RoleAssignment",
      id: `${scope}/providers/Microsoft.Authorization/roleAssignments/${roleAssignmentName}`,
      names: { scope, roleAssignmentName },
    };
  }

  /**
   * The id to import. An import under an id that differs from the state's, if only in letter case, is a
   * replacement, so nothing that is in use is ever imported.
   */
  private async findOwn(name: string, place: Place, making: Making, report: Report): Promise<string | undefined> {
    const inUse = await this.inUse;
    const found = inUse && making.isOurs ? undefined : await this.cloud.find(place);
    if (!found) return undefined;
    if (making.isOurs?.(found) ?? markOf(found) === this.cloud.mark(name)) return inUse ? undefined : found.id;
    const [stack] = markOf(found)?.split(" ") ?? [];
    const maker = !stack
      ? "no stack made it"
      : stack === this.cloud.scope.owner
        ? "it serves another part of this stack"
        : `it belongs to the stack ${stack}`;
    report.error(
      this.owner.key,
      making.ifForeign ??
        `${place.id} exists, and ${maker}. Supply it in the config, or choose another name or infraID.`,
    );
    return undefined;
  }
}
