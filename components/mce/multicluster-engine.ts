import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { confirmPresent } from "../changes/confirm-present";
import { type CrdSource, OperatorCrds } from "../crds/operator-crds";
import type { PlacedCluster } from "../hypershift/namespaces";
import { type AnyObject, CONFIG_MAP, DEPLOYMENT, type Manifest, NAMESPACE, POD } from "../kubernetes/objects";
import { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { checkSameState, marked, neverSkipped } from "../management/ownership";
import { DONE, waiting } from "../management/progress";
import type { Deployment } from "../management/rollout";
import type { Wait } from "../management/wait";
import type { Catalog } from "../mirror/catalogs";
import { assessSubscription, CSV, type LiveSubscription, SUBSCRIPTION } from "../olm/subscription";
import { checkClusterAdmin, type OperatorNeeds } from "../operator/checks";
import { type Operator, releasesOfRunning, type SupportedReleases } from "../operator/operator";
import { type CrdPlatform, DEFAULT_OPERATOR_NAMESPACE } from "../operator/settings";
import { CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import { gate, type WaitResult } from "../run/failure";
import { step } from "../run/step";
import { channelChange, type ChannelChange, followChannel } from "./channel-change";
import { checkImports } from "./import-checks";
import * as manifests from "./manifests";
import { engineCatalogs, surveyCatalog } from "./mirror";
import { operatorWillChange } from "./operator-change";
import { mceSchema, type MceSettings, newestReleaseOf } from "./settings";
import { assessAddOn, assessMce, assessOperator, type LiveMce } from "./status";
import { MCE_STEPS } from "./step-list";
import { type ForeignParts, localClusterOf, lostCrds, surveyMce } from "./survey";

export interface MulticlusterEngineArgs extends ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The settings of the Subscription and of the MultiClusterEngine object.
   * @default the catalog's default channel, and MCE's default components
   */
  readonly mce?: z.input<typeof mceSchema>;
  /**
   * The platform that the hosted clusters will use, which decides the operator's flags.
   * @default any
   */
  readonly platform?: CrdPlatform;
  /**
   * Whether the operator has tech-preview features.
   * @default on if the platform needs them
   */
  readonly techPreview?: boolean;
  /**
   * The components that must be on in an MCE that somebody else installed, besides those that host clusters.
   * @default those that the platform needs
   */
  readonly neededComponents?: readonly string[];
  /**
   * More flags for the operator's installation.
   * @default none
   */
  readonly extraArgs?: readonly string[];
}

/** Installs the multicluster engine (MCE), which installs the HyperShift operator, or uses the MCE that is there. */
export class MulticlusterEngine extends CheckedComponent implements Operator {
  readonly ready: Ready;
  readonly releases: Promise<SupportedReleases | undefined>;
  readonly crds: OperatorCrds;
  /** The namespace of the engine, if this component installs it. */
  readonly targetNamespace: string;
  private readonly management: Management;
  private readonly settings: MceSettings;
  private readonly needs: OperatorNeeds;
  private readonly flags: string[];
  private readonly key: string;
  /** The mirror's catalog, unless the management cluster has it from somebody else. */
  private readonly ownCatalog: Promise<Catalog | undefined>;
  /** Options that make `destroy` keep these resources for a retained cluster. They are set once the checks pass. */
  private shared: pulumi.ResourceOptions = {};
  /** The clusters whose names the next round of checks will look at. */
  private readonly unchecked: PlacedCluster[] = [];

  constructor(
    private readonly name: string,
    {
      management,
      mce = {},
      platform,
      techPreview,
      neededComponents,
      extraArgs = [],
      configKey: key = name,
    }: MulticlusterEngineArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const given = parseSettings(mceSchema, mce, `${key}.mce`);
    const catalogs = engineCatalogs(management.mirror, given);
    const settings = { ...given, source: catalogs[0]?.name ?? given.source };
    super("MulticlusterEngine", name, management, opts);
    this.management = management;
    this.settings = settings;
    this.targetNamespace = settings.targetNamespace;
    this.key = key;
    this.needs = { platform, techPreview, mceComponents: neededComponents };
    this.flags = [...(this.needs.techPreview ? ["--tech-preview-no-upgrade"] : []), ...extraArgs];

    const survey = { key, owner: management.owner, settings, needs: this.needs, flags: this.flags };
    const foreign = management.inspect(key, "who owns the engine", (live, report) =>
      neverSkipped(surveyMce(live, survey, report)),
    );
    const isCatalogForeign = management.inspect(key, "the engine's catalog", async (live, report) => {
      const parts = await foreign;
      return !parts?.mceObject && !parts?.subscription && neverSkipped(surveyCatalog(live, catalogs, survey, report));
    });
    this.ownCatalog = isCatalogForeign.then((isForeign) => (isForeign ? undefined : catalogs[0]));
    const mceObject = management.inspect(key, "the engine", async (live, report) => {
      const [found] = await live.list<LiveMce>(manifests.MCE);
      const problem = await lostCrds(live, found);
      if (problem) report.error(key, problem);
      return found;
    });
    checkSameState(management, key, mceObject);
    void management.inspect(key, "who may install the engine", async (live, report) => {
      if (!(await foreign)?.mceObject) await checkClusterAdmin(live, key, report);
    });
    this.releases = management.inspect(key, "the operator's releases", async (live) => {
      const running = await releasesOfRunning(live, DEFAULT_OPERATOR_NAMESPACE);
      const parts = await foreign;
      const newest = parts && !parts.mceObject && !parts.subscription && newestReleaseOf(settings.channel);
      return running ?? (newest ? { newest } : undefined);
    });
    const change = management.inspect(key, "whether the channel changes", (live) => channelChange(live, survey));
    this.ready = management.checked().then(async () => {
      this.shared = await management.sharedOptions;
      const parts = (await foreign) ?? {};
      const resources = parts.mceObject ? await this.use(parts.mceObject) : await this.install(parts, await change);
      await this.waitForOperator();
      return resources;
    });
    const crdSource = management.inspect(key, "whether the operator changes", async (live): Promise<CrdSource> => ({
      from: (await operatorWillChange(live, survey)) ? "installation" : "cluster",
    }));
    this.crds = new OperatorCrds(management, crdSource);
    management.addLateCheck?.(this.crds.checkedAfter(this.ready));
    management.guard(this.ready);
    this.registerOutputs();
  }

  /** MCE imports every hosted cluster, so one check compares the names of all clusters that are declared together. */
  addCluster(cluster: PlacedCluster): void {
    if (this.unchecked.push(cluster) > 1) return;
    void this.management.inspect(this.key, "the names of the clusters", (live, report) =>
      checkImports(live, this.unchecked.splice(0), this.settings, report),
    );
  }

  private async use(mceObject: LiveMce): Ready {
    await this.waitForMce(mceObject.metadata.name);
    await this.waitForAddOn(localClusterOf(mceObject));
    return [];
  }

  private async install(foreign: ForeignParts, change: ChannelChange | undefined): Ready {
    const { access, identity, timeouts } = this.management;
    const { localClusterName } = this.settings;
    const subscribed = await this.subscribe(foreign);
    if (change) await this.waitForUpgrade(change);

    const manifest = manifests.mceManifest(this.settings);
    const accepted = step(
      `${this.name}-accepted`,
      {
        step: MCE_STEPS["object-accepted"],
        actions: ["apply"],
        args: { access, manifest, timeout: timeouts.operator },
      },
      { parent: this, dependsOn: subscribed },
    );
    const mceObject = this.create("engine", manifest, {
      dependsOn: [accepted, ...subscribed],
      customTimeouts: { delete: timeouts.delete },
    });
    const guard = step(
      `${this.name}-guard`,
      {
        step: MCE_STEPS["engine-unused"],
        actions: ["remove"],
        args: { access, identity, localClusterName, timeout: timeouts.operator },
      },
      { ...this.shared, parent: this, dependsOn: mceObject },
    );
    await this.confirm(mceObject);
    await this.waitForMce(manifest.metadata.name);

    // MCE makes the namespace of the flags' ConfigMap, and deletes it with all that it holds.
    if (this.flags.length > 0) {
      const flags = manifests.flagsManifest(localClusterName, this.flags);
      await this.confirm(this.create("flags", flags, { dependsOn: mceObject, deletedWith: mceObject }));
    }
    await this.waitForAddOn(localClusterName);
    return [guard];
  }

  /** Each part depends on the one before, so they are deleted in reverse: Subscription, CSV, group, namespace. */
  private async subscribe(foreign: ForeignParts): Ready {
    const { settings } = this;
    const { access, identity } = this.management;
    const namespace = settings.targetNamespace;
    const made: KubernetesObject[] = [];
    if (!foreign.subscription) {
      if (!foreign.namespace) made.push(this.create("namespace", { ...NAMESPACE, metadata: { name: namespace } }, {}));
      if (!foreign.operatorGroup)
        made.push(this.create("operator-group", manifests.operatorGroupManifest(settings), { dependsOn: [...made] }));
      const csv = step(
        `${this.name}-csv`,
        { step: MCE_STEPS["engine-operator"], actions: ["remove"], args: { access, identity, namespace } },
        { ...this.shared, parent: this, dependsOn: [...made] },
      );
      const catalog = await this.ownCatalog;
      const sources = catalog ? [this.create(`catalog-${catalog.name}`, catalog.manifest, {})] : [];
      const dependsOn = [csv, ...sources];
      made.push(...sources, this.create("subscription", manifests.subscriptionManifest(settings), { dependsOn }));
      await this.confirm(...made);
    }
    await this.waitFor<LiveSubscription>({
      of: { ...SUBSCRIPTION, namespace, name: foreign.subscription?.metadata.name ?? manifests.PACKAGE },
      related: { ...CSV, namespace },
      assess: ([subscription], csvs) => assessSubscription(subscription, csvs),
    });
    return made;
  }

  /** Only warns if the upgrade does not finish, since the old MCE still works and the clusters can go on. */
  private async waitForUpgrade(change: ChannelChange): Promise<void> {
    const waitResult = await followChannel(change, (stage) => this.until(stage));
    if (waitResult.ok) return;
    const effect = `the run goes on with the operator and the CRDs from before ${change.channel}`;
    void pulumi.log.warn(`${this.key}.mce.channel: ${effect}. It waited for ${waitResult.error.message}`, this);
  }

  private waitForMce(name: string): Promise<void> {
    return this.waitFor<LiveMce>({ of: { ...manifests.MCE, name }, assess: ([mceObject]) => assessMce(mceObject) });
  }

  private waitForAddOn(namespace: string): Promise<void> {
    return this.waitFor({
      of: { ...manifests.ADD_ON, namespace, name: manifests.ADD_ON_NAME },
      assess: ([addOn]) => assessAddOn(addOn),
    });
  }

  private async waitForOperator(): Promise<void> {
    const namespace = DEFAULT_OPERATOR_NAMESPACE;
    await this.waitFor<Deployment>({
      of: { ...DEPLOYMENT, namespace, name: "operator" },
      related: { ...POD, namespace },
      assess: ([deployment], pods) => assessOperator(deployment, pods, this.needs),
    });
    await this.waitFor({
      of: { ...CONFIG_MAP, namespace, name: "supported-versions" },
      assess: ([listing]) => (listing ? DONE : waiting("the HyperShift operator is starting")),
    });
  }

  /** Resolves once the objects are written. Fails if one was deleted by hand, since a wait for it would time out. */
  private confirm(...objects: KubernetesObject[]): Promise<void> {
    return gate(confirmPresent(this.management, objects, "the multicluster engine"), undefined);
  }

  private waitFor<T extends AnyObject>(wait: Pick<Wait<T>, "of" | "related" | "assess">): Promise<void> {
    return gate(this.until(wait), undefined);
  }

  private until<T extends AnyObject>(wait: Pick<Wait<T>, "of" | "related" | "assess">): Promise<WaitResult> {
    const { management } = this;
    const timeout = { key: "timeouts.operator", duration: management.timeouts.operator };
    return management.until({ ...wait, subject: "the multicluster engine", shownOn: this, timeout });
  }

  private create(role: string, manifest: Manifest, opts: pulumi.CustomResourceOptions): KubernetesObject {
    const { provider } = this.management;
    const name = `${this.name}-${role}`;
    return new KubernetesObject(name, marked(manifest, this.management, name), {
      ...this.shared,
      ...opts,
      parent: this,
      provider,
    });
  }
}
