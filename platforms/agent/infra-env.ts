import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { trackObjects } from "../../components/changes/confirm-written";
import { untilObject } from "../../components/changes/until-object";
import { sha256 } from "../../components/input/digest";
import { durationSeconds } from "../../components/input/units";
import { refOf } from "../../components/kubernetes/objects";
import type { KubernetesObject } from "../../components/kubernetes/resource";
import type { Management } from "../../components/management/management";
import { isOwnedBy } from "../../components/management/marks";
import { ownedObject } from "../../components/management/ownership";
import { waiting } from "../../components/management/progress";
import { withCa } from "../../components/mirror/trust";
import type { Architecture } from "../../components/node-pool/settings";
import { firstNameOf, namesOf } from "../../components/run/aliases";
import {
  allReady,
  CheckedComponent,
  type ComponentArgs,
  parseSettings,
  type Ready,
} from "../../components/run/component";
import { reportConcerns } from "../../components/run/concerns";
import { failure, gate, type WaitResult } from "../../components/run/failure";
import { RESOURCE_ANNOTATION } from "../../components/run/mark";
import { step } from "../../components/run/step";
import { fromWaitResult, unknownInPreview } from "../../components/run/values";
import type { AgentNamespace } from "./agent-namespace";
import type { AgentService } from "./agent-service";
import { awaitsNewImage, ignoredRemovals } from "./infra-env-changes";
import { infraEnvConcerns, placed } from "./infra-env-concerns";
import {
  appendedArguments,
  assessInfraEnv,
  infraEnvManifest,
  infraEnvSchema,
  type LiveInfraEnv,
  nmStateManifests,
} from "./infra-env-manifest";
import { INFRA_ENV } from "./kinds";
import { AGENT_STEPS } from "./step-list";

export interface InfraEnvArgs extends Readonly<z.input<typeof infraEnvSchema>>, ComponentArgs {
  /** The namespace, which must have a pull secret. The InfraEnv and its hosts inherit its `claim`. */
  readonly agentNamespace: AgentNamespace;
  /**
   * The assisted service to wait for. It then lists this architecture's OS image, and is deleted after the InfraEnv.
   * @default one that runs already, unchecked
   */
  readonly service?: AgentService;
  /**
   * The keys by which messages name single arguments, such as `{ proxy: "clusters.web.proxy" }`. For one host, use
   * `staticHosts.<name>`.
   * @default their names below `configKey`
   */
  readonly configKeys?: Readonly<Record<string, string>>;
}

/** The discovery image of one architecture. The object has the resource's name, or that of its oldest alias. */
export class InfraEnv extends CheckedComponent {
  readonly management: Management;
  /** The name of the object. */
  readonly name: string;
  readonly agentNamespace: AgentNamespace;
  readonly namespace: string;
  readonly arch: Architecture;
  readonly object: KubernetesObject;
  /** Blocks deleting the InfraEnv while it has running nodes. Resources that must be deleted first depend on it. */
  readonly guard: pulumi.Resource;
  /** Succeeds once the image can be downloaded. The InfraEnv in the result holds the download token. */
  readonly image: Promise<WaitResult<LiveInfraEnv>>;
  readonly ready: Ready;
  /** The URL is a secret, because its token never expires and the ISO holds the pull secret. */
  readonly isoUrl: pulumi.Output<string | undefined>;
  /** The arguments that the spec appends to the kernel's command line, if any. */
  readonly kernelArguments?: string[];
  /** The boot methods of the hosts that are declared for this InfraEnv. */
  readonly bootMethods = new Set<string>();

  constructor(
    resourceName: string,
    { agentNamespace, service, configKey: key = resourceName, configKeys = {}, ...args }: InfraEnvArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(infraEnvSchema, args, key);
    const { management, namespace, claim } = agentNamespace;
    if (!agentNamespace.pullSecretName) throw failure(`${key}: its AgentNamespace has no pullSecret. Give it one.`);
    super("InfraEnv", resourceName, management, claim?.serve(opts) ?? opts);
    const name = firstNameOf(resourceName, opts);
    this.name = name;
    this.agentNamespace = agentNamespace;
    this.management = management;
    this.namespace = namespace;
    this.arch = settings.arch;
    service?.addImage({ arch: settings.arch, release: settings.osImageVersion }, { namespace, name });

    this.checkKeepsName(key, namesOf(resourceName, opts));
    trackObjects(management, this, key);
    const ownership = agentNamespace.ownership(key);
    const below = allReady(agentNamespace.ready, service?.ready);
    const networks = nmStateManifests(name, namespace, settings).map((config) =>
      ownedObject(management, `${config.metadata.name}-network`, config, ownership, { parent: this, dependsOn: below }),
    );
    const additionalTrustBundle = withCa(settings.additionalTrustBundle, management.mirror?.caCert);
    const manifest = infraEnvManifest(name, agentNamespace, { ...settings, additionalTrustBundle }, pulumi.secret);
    this.kernelArguments = appendedArguments(manifest);
    this.object = ownedObject(management, resourceName, manifest, ownership, {
      parent: this,
      dependsOn: allReady(below, ...networks),
      additionalSecretOutputs: ["status"],
    });
    const { access, identity } = management;
    this.guard = step(
      `${resourceName}-guard`,
      { step: AGENT_STEPS["infra-env-unused"], actions: ["remove"], args: { access, identity, namespace, name } },
      { parent: this, dependsOn: this.object },
    );
    const before = management.inspect(key, "the live InfraEnv", async (live, report) => {
      const existing = await live.find<LiveInfraEnv>(refOf(manifest));
      const concerns = [...infraEnvConcerns(settings), ...ignoredRemovals(existing?.spec, manifest.spec)];
      reportConcerns(placed(concerns, key, configKeys), !existing, report);
      return existing;
    });
    this.image = this.waitForImage(before);
    this.ready = gate(this.image, [this.guard]);
    this.isoUrl = pulumi.secret(unknownInPreview(this.image.then(({ seen }) => seen?.status?.isoDownloadURL)));
    this.registerOutputs();
  }

  /**
   * A digest of the ISO's URL, which does not reveal the token. Steps that copy the image take it to notice changes.
   */
  get imageDigest(): pulumi.Output<string> {
    return fromWaitResult(this.image, ({ status }) => status?.isoDownloadURL && sha256(status.isoDownloadURL));
  }

  /**
   * `isoUrl`, read again after `event`. The first `bmc` host gives the image a new URL, which would otherwise show only
   * in the next run.
   */
  isoUrlAfter(event: Promise<unknown>): pulumi.Output<string | undefined> {
    const latest = Promise.all([this.image, event]).then(([image]) => (image.ok ? this.waitForImage() : image));
    return pulumi.secret(unknownInPreview(latest.then(({ seen }) => seen?.status?.isoDownloadURL)));
  }

  /** The command that prints the ISO's URL, for messages, which must not hold the URL itself. */
  get urlCommand(): string {
    return `kubectl get infraenv ${this.name} --namespace ${this.namespace} --output jsonpath='{.status.isoDownloadURL}'`;
  }

  /** Refuses a rename, because it would replace the InfraEnv and so delete its Agents. */
  private checkKeepsName(key: string, resourceNames: readonly string[]): void {
    const { management, namespace, name } = this;
    void management.inspect(key, "the InfraEnv's name", async (live, report) => {
      const [all, writer] = await Promise.all([live.list({ ...INFRA_ENV, namespace }), management.writer]);
      for (const { metadata } of all.filter((object) => isOwnedBy(object, writer))) {
        if (metadata.name === name || !resourceNames.includes(metadata.annotations?.[RESOURCE_ANNOTATION] ?? ""))
          continue;
        report.error(
          key,
          `the InfraEnv ${metadata.name} would be made anew as ${name}, and lose its Agents. Keep ${metadata.name} as the component's name or as its last alias.`,
        );
      }
    });
  }

  /** The status has no observed generation, so after a change the old image looks current until it is replaced. */
  private async waitForImage(found?: Promise<LiveInfraEnv | undefined>): Promise<WaitResult<LiveInfraEnv>> {
    const { timeouts } = this.management;
    const [before, around] = await Promise.all([found, this.agentNamespace.present, this.object.written()]);
    if (!around.ok) return { ok: false, error: around.error };
    const dueBy = Date.now() + durationSeconds(timeouts.grace) * 1000;
    return untilObject<LiveInfraEnv>(this.management, this.object, {
      subject: `InfraEnv ${this.name}`,
      timeout: { key: "timeouts.operator", duration: timeouts.operator },
      assess: (live) =>
        before && Date.now() < dueBy && awaitsNewImage(before, live)
          ? waiting("waiting for its new image")
          : assessInfraEnv(live),
    });
  }
}
