import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { untilObject } from "../changes/until-object";
import { OperatorCrds } from "../crds/operator-crds";
import type { PlacedCluster } from "../hypershift/namespaces";
import { messageOf } from "../input/invalid";
import { HOSTED_CLUSTER, type KubeObject, type Manifest, POD, qualifiedName, toBase64 } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { isOwnedBy, ownerOf, stackIdOf } from "../management/marks";
import { markedObject } from "../management/ownership";
import { assessRollout } from "../management/rollout";
import { namesOf } from "../run/aliases";
import { allReady, CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import { reportConcerns } from "../run/concerns";
import { failure, gate } from "../run/failure";
import { logWarning } from "../run/messages";
import { appliesChanges } from "../run/operation";
import type { Report } from "../run/scope";
import { step } from "../run/step";
import { type OperatorAddition, withAdditions } from "./additions";
import {
  checkClusterAdmin,
  checkMonitoringApi,
  checkObjects,
  findObjects,
  isLeftToOthers,
  type LiveObjects,
  ownOperatorNamespace,
  runningOperator,
  unmetNeed,
  unusableOperator,
} from "./checks";
import { CLUSTER_PROXY, type ClusterProxy, isExternalDns, withClusterProxy } from "./cluster-proxy";
import { operatorNamespaceConcerns } from "./concerns";
import { crdDigest, storeCrds } from "./crd-store";
import { missingCrd } from "./missing-crds";
import { type Operator, releasesOfRendered, releasesOfRunning, type SupportedReleases } from "./operator";
import { operatorContainer, parseRendering, renderedText, type Rendering, withPullSecret } from "./rendering";
import {
  type CrdPlatform,
  DEFAULT_OPERATOR_NAMESPACE,
  isPinned,
  operatorSchema,
  type OperatorSettings,
} from "./settings";
import { OPERATOR_STEPS } from "./step-list";

export interface HyperShiftOperatorArgs extends Readonly<z.input<typeof operatorSchema>>, ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The platform that the hosted clusters will use. The checks refuse an operator that cannot run it.
   * @default any
   */
  readonly platform?: CrdPlatform;
  /**
   * Features to install with it, such as an `ExternalDns`. They have no effect with `source: existing`.
   * @default none
   */
  readonly additions?: readonly OperatorAddition[];
}

/** What the checks found out for an installation. */
interface Findings {
  readonly objects?: LiveObjects;
  readonly proxy?: ClusterProxy["status"];
  readonly missingCrd?: string;
}

interface Installation {
  readonly resources: pulumi.Resource[];
  readonly deployments: KubernetesObject[];
  /** The objects that were missing from this stack's existing installation when the run began. */
  readonly absent: KubernetesObject[];
}

/** Installs and upgrades the HyperShift operator, or checks the one that runs already. */
export class HyperShiftOperator extends CheckedComponent implements Operator {
  readonly ready: Ready;
  readonly releases: Promise<SupportedReleases | undefined>;
  readonly crds?: OperatorCrds;
  private readonly management: Management;
  private readonly key: string;
  private readonly settings: OperatorSettings & { platform?: CrdPlatform };
  private readonly additions: readonly OperatorAddition[];
  /** The operator's namespace, if a stack installs it there. */
  private readonly namespaceOfStack: Promise<string | undefined>;

  constructor(
    private readonly name: string,
    { management, configKey = name, platform, additions = [], ...args }: HyperShiftOperatorArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(operatorSchema, args, configKey);
    super("HyperShiftOperator", name, management, opts);
    this.management = management;
    this.key = configKey;
    this.additions = additions;
    this.settings = { ...settings, platform };

    if (settings.source === "existing") {
      const running = this.checkExisting();
      this.releases = running.then((found) => found?.releases);
      this.namespaceOfStack = running.then((found) => found?.namespaceOfStack);
      this.ready = management.checked().then(() => []);
    } else {
      const rendering = management.check(configKey, "the operator's manifests", (report) => this.render(report));
      this.namespaceOfStack = rendering.then((found) => found?.deployment.metadata.namespace);
      const objects = this.checkInstallation(rendering);
      const proxy = this.findProxy(rendering);
      const crd = management.inspect(configKey, "its CRDs", async (live) =>
        missingCrd(live, (await rendering)?.crds ?? []),
      );
      const installed = management.checked().then(async () => {
        const findings = { objects: await objects, proxy: await proxy, missingCrd: await crd };
        return this.install(await rendering, findings, await management.sharedOptions);
      });
      this.crds = new OperatorCrds(
        management,
        rendering.then((found) => found && { from: "rendering", documents: found.crds }),
      );
      management.guard(installed.then(({ resources }) => resources));
      this.releases = this.findReleases(rendering);
      this.ready = installed.then((installation) => this.waitForRollout(installation));
    }
    this.registerOutputs();
  }

  addCluster(cluster: PlacedCluster): void {
    const { key, namespace, name } = cluster;
    void this.management.inspect(key, "its namespace", async (live, report) => {
      const own = await this.namespaceOfStack;
      const concerns = own ? operatorNamespaceConcerns(cluster, own) : [];
      if (concerns.length > 0)
        reportConcerns(concerns, !(await live.find({ ...HOSTED_CLUSTER, namespace, name })), report);
    });
  }

  private checkExisting(): Promise<{ releases?: SupportedReleases; namespaceOfStack?: string } | undefined> {
    const { management, key, settings } = this;
    const { namespace = DEFAULT_OPERATOR_NAMESPACE } = settings;
    return management.inspect(key, "the running operator", async (live, report) => {
      const [deployment, writer] = await Promise.all([runningOperator(live, namespace), management.writer]);
      // The stack id also detects a renamed stack. An operator left by an earlier state of this name may be used.
      if (isOwnedBy(deployment, writer) || (writer.stackId && stackIdOf(deployment) === writer.stackId)) {
        report.error(
          `${key}.source`,
          "this stack installed that operator, and with `existing` would uninstall it. Restore the old source.",
        );
      }
      const problem = await unusableOperator(live, namespace, settings, key);
      if (problem) report.error(`${key}.source`, problem);
      return { releases: await releasesOfRunning(live, namespace), namespaceOfStack: ownerOf(deployment) && namespace };
    });
  }

  private async render(report: Report): Promise<Rendering | undefined> {
    const { settings, key } = this;
    const sourceKey = `${key}.${settings.file ? "file" : "command"}`;
    let rendering: Rendering;
    try {
      const extraArgs = [...this.additions.flatMap(({ args }) => args), ...(settings.extraArgs ?? [])];
      rendering = parseRendering(await renderedText({ ...settings, extraArgs }), settings.image);
    } catch (error) {
      const hint = settings.file
        ? ""
        : " Where there is no `hypershift` binary, set it to `podman run --rm <operator image>`.";
      report.error(sourceKey, messageOf(error) + hint);
      return undefined;
    }
    const { deployment } = rendering;
    const image = operatorContainer(deployment)?.image ?? "";
    if (!isPinned(image))
      report.error(`${key}.image`, `the manifests name ${image}, which is not pinned. Set a pinned image.`);
    if (settings.namespace && settings.namespace !== deployment.metadata.namespace) {
      report.error(
        `${key}.namespace`,
        `the manifests were rendered for ${deployment.metadata.namespace}. Remove this key.`,
      );
    }
    const unmet = unmetNeed(deployment, settings);
    if (unmet) report.error(key, unmet);
    const added = withAdditions(rendering, this.additions, report);
    const { pullSecret } = settings;
    return pullSecret ? { ...added, objects: withPullSecret(added, pulumi.secret(pullSecret).apply(toBase64)) } : added;
  }

  private checkInstallation(rendering: Promise<Rendering | undefined>): Promise<LiveObjects | undefined> {
    const { management, key } = this;
    void management.inspect(key, "its rights", (live, report) => checkClusterAdmin(live, key, report));
    void management.inspect(key, "its namespace", async (live, report) => {
      const [wanted, present] = [
        (await rendering)?.deployment.metadata.namespace,
        await ownOperatorNamespace(live, management.owner),
      ];
      if (!wanted || !present || wanted === present) return;
      report.error(
        `${key}.namespace`,
        `cannot change from ${present} to ${wanted}: two operators would run at once. Restore the old value.`,
      );
    });
    return management.inspect(key, "who owns the operator", async (live, report) => {
      const wanted = await rendering;
      if (!wanted) return undefined;
      await checkMonitoringApi(live, wanted.objects, report);
      const found = await findObjects(live, wanted.objects);
      const names = (object: Manifest): string[] => namesOf(this.resourceName(object, wanted), { parent: this });
      checkObjects(found, { key, writer: await management.writer, namesOf: names }, report);
      return found;
    });
  }

  /** If this run changes the operator's image, the supported releases come from the manifests, not the old operator. */
  private findReleases(rendering: Promise<Rendering | undefined>): Promise<SupportedReleases | undefined> {
    return this.management.inspect(this.key, "the operator's releases", async (live) => {
      const wanted = (await rendering)?.deployment;
      if (!wanted) return undefined;
      const { namespace = "" } = wanted.metadata;
      const running = await runningOperator(live, namespace);
      const unchanged = running && operatorContainer(running)?.image === operatorContainer(wanted)?.image;
      return (unchanged ? await releasesOfRunning(live, namespace) : undefined) ?? releasesOfRendered(wanted.metadata);
    });
  }

  /** Gives nothing if the manifests need no proxy added. Manifests from a file keep their author's proxy settings. */
  private findProxy(rendering: Promise<Rendering | undefined>): Promise<ClusterProxy["status"]> {
    return this.management.inspect(this.key, "the proxy for External DNS", async (live) => {
      if (this.settings.file || !(await rendering)?.objects.some(isExternalDns)) return undefined;
      return (await live.get<ClusterProxy>(CLUSTER_PROXY))?.status ?? {};
    });
  }

  private install(
    rendering: Rendering | undefined,
    { objects = new Map(), proxy, missingCrd }: Findings,
    shared: pulumi.ResourceOptions,
  ): Installation {
    if (!rendering) return { resources: [], deployments: [], absent: [] };
    const { access, identity, owner } = this.management;
    const wasInstalled = [...objects.values()].some((existing) => ownerOf(existing) === owner);
    const absent: KubernetesObject[] = [];
    const create = (belongs: (kind: string) => boolean, dependsOn: pulumi.Resource[] | Ready): KubernetesObject[] =>
      rendering.objects
        .filter((object) => belongs(object.kind) && !isLeftToOthers(object, objects.get(object), owner))
        .map((object) => {
          const wanted = proxy && isExternalDns(object) ? withClusterProxy(object, proxy) : object;
          const made = this.createObject(wanted, rendering, objects.get(object), { ...shared, dependsOn });
          if (wasInstalled && objects.has(object) && !objects.get(object)) absent.push(made);
          return made;
        });

    if (wasInstalled && missingCrd)
      logWarning(`${this.key}: the CRD ${missingCrd} is missing, so this run applies the operator's CRDs.`);
    const crds = this.applyCrds(rendering.crds, Boolean(missingCrd));
    const namespaces = create((kind) => kind === "Namespace", []);
    const supporting = create((kind) => kind !== "Namespace" && kind !== "Deployment", namespaces);
    const needs = allReady(crds, ...namespaces, ...supporting, ...this.additions.map((addition) => addition.needs));
    const deployments = create((kind) => kind === "Deployment", needs);
    const guard = step(
      `${this.name}-guard`,
      { step: OPERATOR_STEPS["operator-unused"], actions: ["remove"], args: { access, identity } },
      { ...shared, parent: this, dependsOn: deployments },
    );
    return { resources: [guard], deployments, absent };
  }

  private applyCrds(crds: string[], again: boolean): pulumi.Resource {
    if (!pulumi.runtime.isDryRun()) storeCrds(crds);
    return step(
      `${this.name}-crds`,
      {
        step: OPERATOR_STEPS["operator-crds"],
        actions: ["apply"],
        args: { access: this.management.access, digest: crdDigest(crds) },
        again,
      },
      { parent: this },
    );
  }

  private resourceName({ kind, metadata: { namespace, name } }: Manifest, { deployment }: Rendering): string {
    const elsewhere = namespace && namespace !== deployment.metadata.namespace ? `${namespace}-` : "";
    return `${this.name}-${kind.toLowerCase()}-${elsewhere}${name.replaceAll(":", "-")}`;
  }

  private createObject(
    object: Manifest,
    rendering: Rendering,
    existing: KubeObject | undefined,
    opts: pulumi.CustomResourceOptions,
  ): KubernetesObject {
    const { annotations } = object.metadata;
    // The provider's await ignores `timeouts.operator`, and on a Service it would wait for pods that are created later.
    const skipsWait = object.kind === "Deployment" || object.kind === "Service";
    const metadata = {
      ...object.metadata,
      annotations: { ...annotations, ...(skipsWait && { "pulumi.com/skipAwait": "true" }) },
    };
    const name = this.resourceName(object, rendering);
    return markedObject(this.management, name, { ...object, metadata }, Promise.resolve(existing), {
      ...opts,
      parent: this,
    });
  }

  /** Fails if an object was deleted by hand. Without a refresh, Pulumi does not recreate an object in its state. */
  private async confirmCreated(objects: KubernetesObject[]): Promise<void> {
    if (!appliesChanges()) return;
    const look = async (object: KubernetesObject): Promise<string[]> =>
      (await object.written()) && !(await this.management.read(object.ref))
        ? [`${object.ref.kind} ${qualifiedName(object.ref)}`]
        : [];
    const missing = (await Promise.all(objects.map(look))).flat();
    if (missing.length === 0) return;
    throw failure(
      `${this.key}: deleted outside Pulumi: ${missing.join(", ")}. Run \`pulumi up --refresh\` to create that again.`,
    );
  }

  private async waitForRollout({ deployments, resources, absent }: Installation): Ready {
    await this.confirmCreated(absent);
    const rollouts = deployments.map((deployment) =>
      untilObject(this.management, deployment, {
        subject: `Deployment ${deployment.ref.namespace}/${deployment.ref.name}`,
        timeout: { key: "timeouts.operator", duration: this.management.timeouts.operator },
        related: { ...POD, namespace: deployment.ref.namespace },
        assess: assessRollout,
      }),
    );
    await Promise.all(rollouts.map((rollout) => gate(rollout, undefined)));
    return resources;
  }
}
