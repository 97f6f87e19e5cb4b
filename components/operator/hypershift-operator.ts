import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { OperatorCrds } from "../crds/operator-crds";
import { messageOf } from "../input/invalid";
import { type Manifest, POD, toBase64 } from "../kubernetes/objects";
import { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { ownerOf } from "../management/marks";
import { marked } from "../management/ownership";
import { assessRollout } from "../management/rollout";
import { untilObject } from "../management/wait";
import { allReady, CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import { gate } from "../run/failure";
import type { Report } from "../run/scope";
import { step } from "../run/step";
import { type OperatorAddition, withAdditions } from "./additions";
import {
  checkClusterAdmin,
  checkMonitoringApi,
  findForeignObjects,
  ownOperatorNamespace,
  runningOperator,
  unmetNeed,
} from "./checks";
import { CLUSTER_PROXY, type ClusterProxy, isExternalDns, withClusterProxy } from "./cluster-proxy";
import { crdDigest, storeCrds } from "./crd-store";
import { type Operator, releasesOfRendered, releasesOfRunning, type SupportedReleases } from "./operator";
import { operatorContainer, parseRendering, renderedText, type Rendering, withPullSecret } from "./rendering";
import {
  type CrdPlatform,
  DEFAULT_OPERATOR_NAMESPACE,
  isPinned,
  operatorSchema,
  type OperatorSettings,
} from "./settings";

export interface HyperShiftOperatorArgs extends Readonly<z.input<typeof operatorSchema>>, ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The platform of the clusters to come. The checks refuse an operator that cannot run it.
   * @default any
   */
  readonly platform?: CrdPlatform;
  /**
   * Features to install with it, such as an `ExternalDns`. They have no effect with `source: existing`.
   * @default none
   */
  readonly additions?: readonly OperatorAddition[];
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
    this.settings = { ...settings, platform, techPreview: settings.techPreview || platform === "OpenStack" };

    if (settings.source === "existing") {
      this.releases = this.checkExisting();
      this.ready = management.checked().then(() => []);
    } else {
      const rendering = management.check(configKey, "the operator's manifests", (report) => this.render(report));
      const foreign = this.checkInstallation(rendering);
      const proxy = this.findProxy(rendering);
      const installed = management
        .checked()
        .then(async () => this.install(await rendering, await foreign, await proxy));
      this.crds = new OperatorCrds(
        management,
        rendering.then((found) => found && { from: "rendering", documents: found.crds }),
      );
      management.guard(installed.then(({ resources }) => resources));
      this.releases = this.findReleases(rendering);
      this.ready = installed.then(({ resources, deployments }) => this.waitForRollout(deployments, resources));
    }
    this.registerOutputs();
  }

  private checkExisting(): Promise<SupportedReleases | undefined> {
    const { namespace = DEFAULT_OPERATOR_NAMESPACE } = this.settings;
    return this.management.inspect(this.key, "the running operator", async (live, report) => {
      const deployment = await runningOperator(live, namespace);
      if (ownerOf(deployment) === this.management.owner) {
        report.error(
          `${this.key}.source`,
          "this stack installed that operator, and with `existing` would uninstall it. Restore the old source.",
        );
      }
      const problem = !deployment
        ? `no operator runs in the namespace ${namespace}. Set ${this.key}.namespace, or install one with \`source: cli\`.`
        : !deployment.status?.availableReplicas
          ? `the operator in the namespace ${namespace} has no ready pod. Repair it first.`
          : unmetNeed(deployment, this.settings);
      if (problem) report.error(`${this.key}.source`, problem);
      return releasesOfRunning(live, namespace);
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
    return withAdditions(rendering, this.additions, report);
  }

  private checkInstallation(rendering: Promise<Rendering | undefined>): Promise<Manifest[] | undefined> {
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
      const objects = (await rendering)?.objects ?? [];
      await checkMonitoringApi(live, objects, report);
      return findForeignObjects(live, objects, { key, owner: management.owner }, report);
    });
  }

  /** What runs now says nothing about an operator that this run replaces. */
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

  /** Gives nothing where the manifests stay as they are. A file's own proxy settings are its author's choice. */
  private findProxy(rendering: Promise<Rendering | undefined>): Promise<ClusterProxy["status"]> {
    return this.management.inspect(this.key, "the proxy for External DNS", async (live) => {
      if (this.settings.file || !(await rendering)?.objects.some(isExternalDns)) return undefined;
      return (await live.get<ClusterProxy>(CLUSTER_PROXY))?.status ?? {};
    });
  }

  private install(
    rendering: Rendering | undefined,
    foreign: Manifest[] = [],
    proxy?: ClusterProxy["status"],
  ): { resources: pulumi.Resource[]; deployments: KubernetesObject[] } {
    if (!rendering) return { resources: [], deployments: [] };
    const { access, identity } = this.management;
    const { pullSecret } = this.settings;
    const wanted = pullSecret
      ? withPullSecret(rendering, pulumi.secret(pullSecret).apply(toBase64))
      : rendering.objects;
    const create = (belongs: (kind: string) => boolean, dependsOn: pulumi.Resource[] | Ready): KubernetesObject[] =>
      wanted
        .filter((object) => belongs(object.kind) && !foreign.includes(object))
        .map((object) => (proxy && isExternalDns(object) ? withClusterProxy(object, proxy) : object))
        .map((object) => this.createObject(object, rendering, dependsOn));

    const crds = this.applyCrds(rendering.crds);
    const namespaces = create((kind) => kind === "Namespace", []);
    const supporting = create((kind) => kind !== "Namespace" && kind !== "Deployment", namespaces);
    const needs = allReady(crds, ...namespaces, ...supporting, ...this.additions.map((addition) => addition.needs));
    const deployments = create((kind) => kind === "Deployment", needs);
    const guard = step(
      `${this.name}-guard`,
      { step: "operator-unused", actions: ["remove"], args: { access, identity } },
      { parent: this, dependsOn: deployments },
    );
    return { resources: [guard], deployments };
  }

  private applyCrds(crds: string[]): pulumi.Resource {
    if (!pulumi.runtime.isDryRun()) storeCrds(crds);
    return step(
      `${this.name}-crds`,
      { step: "operator-crds", actions: ["apply"], args: { access: this.management.access, digest: crdDigest(crds) } },
      { parent: this },
    );
  }

  private createObject(
    object: Manifest,
    { deployment }: Rendering,
    dependsOn: pulumi.Resource[] | Ready,
  ): KubernetesObject {
    const { provider } = this.management;
    const { namespace, name, annotations } = object.metadata;
    const elsewhere = namespace && namespace !== deployment.metadata.namespace ? `${namespace}-` : "";
    const resourceName = `${this.name}-${object.kind.toLowerCase()}-${elsewhere}${name.replaceAll(":", "-")}`;
    // The provider's own wait knows nothing of the timeout, and a Service would wait for pods that come after it.
    const skipsWait = object.kind === "Deployment" || object.kind === "Service";
    const metadata = {
      ...object.metadata,
      annotations: { ...annotations, ...(skipsWait && { "pulumi.com/skipAwait": "true" }) },
    };
    return new KubernetesObject(resourceName, marked({ ...object, metadata }, this.management, resourceName), {
      parent: this,
      provider,
      dependsOn,
    });
  }

  private async waitForRollout(deployments: KubernetesObject[], resources: pulumi.Resource[]): Ready {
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
