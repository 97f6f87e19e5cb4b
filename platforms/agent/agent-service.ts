import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { confirmPresent } from "../../components/changes/confirm-present";
import { messageOf } from "../../components/input/invalid";
import { withoutEmpty } from "../../components/input/json";
import { DEPLOYMENT, type Manifest, type Metadata, qualifiedName } from "../../components/kubernetes/objects";
import { KubernetesObject } from "../../components/kubernetes/resource";
import type { Management } from "../../components/management/management";
import { ownerOf } from "../../components/management/marks";
import { checkSameState, marked, neverSkipped } from "../../components/management/ownership";
import { DONE, waiting } from "../../components/management/progress";
import { MulticlusterEngine } from "../../components/mce/multicluster-engine";
import { MCE_STEPS } from "../../components/mce/step-list";
import type { Operator } from "../../components/operator/operator";
import {
  allReady,
  CheckedComponent,
  type ComponentArgs,
  parseSettings,
  type Ready,
} from "../../components/run/component";
import { download } from "../../components/run/dispatcher";
import { gate, type WaitResult } from "../../components/run/failure";
import { HttpError } from "../../components/run/http";
import type { Report } from "../../components/run/scope";
import { step } from "../../components/run/step";
import { AGENT_SERVICE_CONFIG, STATEFUL_SET } from "./kinds";
import { type ImageNeed, missingImages, type OsImage, osImageOf, planImages } from "./os-images";
import { assessService, checkForeignService, checkOwnService, imagesToKeep, type LiveService } from "./service-checks";
import { checkServiceMirror, lacksMirror, mirrorConfigMap, serviceNamespace, USUAL_NAMESPACE } from "./service-mirror";
import { assessImageService, hasRolledOut, IMAGE_SERVICE, type Workload } from "./service-rollout";
import { serviceSchema, type ServiceSettings } from "./service-settings";
import { AGENT_STEPS } from "./step-list";

export interface AgentServiceArgs extends Readonly<z.input<typeof serviceSchema>>, ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The component that installs the assisted service's operator, such as a `MulticlusterEngine`. It is deleted only
   * after the service.
   * @default one that runs already
   */
  readonly operator?: Operator;
}

/** The assisted service ignores an AgentServiceConfig with any other name. */
const SERVICE = { ...AGENT_SERVICE_CONFIG, name: "agent" };

const DOWNLOAD_SECONDS = 60;

async function downloadStream(url: string): Promise<string> {
  const response = await download(url, { signal: AbortSignal.timeout(DOWNLOAD_SECONDS * 1000) }).catch(
    (error: unknown) => {
      throw error instanceof HttpError ? new Error(`its streamUrl answered ${error.status}. Correct the URL.`) : error;
    },
  );
  return response.text();
}

function serviceManifest(settings: ServiceSettings, osImages: OsImage[], mirror: Manifest | undefined): Manifest {
  const { storageClassName } = settings;
  const claim = (storage: string | undefined): object | undefined =>
    storage ? { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } } : undefined;
  return {
    ...AGENT_SERVICE_CONFIG,
    metadata: { name: SERVICE.name },
    spec: withoutEmpty({
      databaseStorage: claim(settings.databaseStorage),
      filesystemStorage: claim(settings.filesystemStorage),
      imageStorage: claim(settings.imageStorage),
      osImages,
      mirrorRegistryRef: mirror && { name: mirror.metadata.name },
    }),
  };
}

/** The assisted service. A management cluster has only one, so one that somebody else made is checked and used. */
export class AgentService extends CheckedComponent {
  /** Resolves when the service runs. */
  readonly ready: Ready;
  private readonly management: Management;
  private readonly needs: ImageNeed[] = [];
  /** The InfraEnvs that this program declares, as `namespace/name`. */
  private readonly infraEnvs = new Set<string>();

  constructor(
    private readonly name: string,
    { management, operator, configKey: key = name, ...args }: AgentServiceArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(serviceSchema, args, key);
    super("AgentService", name, management, opts);
    this.management = management;
    const { needs } = this;
    const images = management.check(`${key}.osImages`, "the OS images", (report) =>
      this.findImages(settings, `${key}.osImages`, report),
    );
    const found = management.inspect(key, "the assisted service", async (live, report) => {
      const existing = await neverSkipped(live.find<LiveService>(SERVICE));
      if (!(operator instanceof MulticlusterEngine) && !(await live.serves(SERVICE.apiVersion))) {
        report.error(
          key,
          "the management cluster has no assisted service's operator. Install one with `management.operator.source: mce`.",
        );
      }
      const foreign = existing && ownerOf(existing) !== management.owner;
      const wanted = (await images) ?? [];
      // Without `osImages`, the service uses its built-in images of every release, so none has to be kept.
      const all =
        foreign || !settings.osImages?.length
          ? wanted
          : [
              ...wanted,
              ...(await imagesToKeep(live, existing, { wanted, owner: management.owner, declared: this.infraEnvs })),
            ];
      if (foreign) checkForeignService(existing, { key, needs }, report);
      else await checkOwnService(live, existing, { key, needs, settings, images: all, management }, report);
      return { existing, foreign, all };
    });
    checkSameState(
      management,
      key,
      found.then((result) => result?.existing),
    );
    const mirrorConfig = this.planMirror(key, settings, operator);
    this.ready = management.checked().then(async () => {
      const below = await allReady(operator?.ready);
      const { existing, foreign, all = (await images) ?? [] } = (await found) ?? {};
      const mirror = foreign ? undefined : await mirrorConfig;
      const made = foreign ? [] : await this.create(serviceManifest(settings, all, mirror), mirror, below);
      return gate(this.waitForService(existing?.spec?.osImages, mirror !== undefined), [...below, ...made]);
    });
    management.guard(this.ready);
    this.registerOutputs();
  }

  /** Each `InfraEnv` calls this from its constructor, so that the service lists the OS image that it needs. */
  addImage(need: ImageNeed, infraEnv?: Pick<Metadata, "namespace" | "name">): void {
    if (infraEnv) this.infraEnvs.add(qualifiedName(infraEnv));
    if (!this.needs.some(({ arch, release }) => arch === need.arch && release === need.release))
      this.declarations.refuseLate(
        `An InfraEnv with a new ${need.arch} image`,
        "its list of OS images is already settled",
      );
    this.needs.push(need);
  }

  /** Adds the mirror's checks, and gives the ConfigMap that tells the service of the mirror. */
  private async planMirror(key: string, settings: ServiceSettings, operator?: Operator): Promise<Manifest | undefined> {
    const { mirror, owner } = this.management;
    if (!mirror) return undefined;
    const ofEngine = operator instanceof MulticlusterEngine ? operator.targetNamespace : undefined;
    const found = await this.management.inspect(key, "the assisted service's mirror", async (live, report) => {
      const [namespace, service] = await neverSkipped(
        Promise.all([serviceNamespace(live, ofEngine), live.find<LiveService>(SERVICE)]),
      );
      const checked = checkServiceMirror(live, service, { key, owner, namespace, mirror, settings }, report);
      await (service && ownerOf(service) !== owner ? checked : neverSkipped(checked));
      return namespace;
    });
    return mirrorConfigMap(mirror, found ?? ofEngine ?? USUAL_NAMESPACE);
  }

  private async findImages({ osImages = [] }: ServiceSettings, key: string, report: Report): Promise<OsImage[]> {
    const missing = missingImages(osImages, this.needs);
    if (missing) report.error(key, missing);
    const streams = new Map<string, Promise<string>>();
    const found = planImages(osImages, this.needs).map(async (image) => {
      const { streamUrl } = image.source;
      if (streamUrl && !streams.has(streamUrl)) streams.set(streamUrl, downloadStream(streamUrl));
      try {
        return [osImageOf(image, streamUrl ? await streams.get(streamUrl) : undefined)];
      } catch (error) {
        report.error(`${key}.${image.index}`, messageOf(error));
        return [];
      }
    });
    return (await Promise.all(found)).flat();
  }

  /** The conditions have no observed generation, so only the workloads show whether new OS images have rolled out. */
  private async waitForService(earlierImages: OsImage[] | undefined, hasMirror: boolean): Promise<WaitResult> {
    const { management } = this;
    const timeout = { key: "timeouts.operator", duration: management.timeouts.operator };
    const wait = { subject: "the assisted service", shownOn: this, timeout };
    let namespace: string | undefined;
    const waitResult = await management.until<LiveService>({
      ...wait,
      of: SERVICE,
      optional: [STATEFUL_SET],
      assess([service], _, look) {
        const imageService = look(STATEFUL_SET)?.find(({ metadata }) => metadata.name === IMAGE_SERVICE);
        namespace = imageService?.metadata.namespace;
        const progress = assessService(service);
        if (progress.state !== "done" || !imageService) return progress;
        return assessImageService(imageService as Workload, service?.spec?.osImages, earlierImages);
      },
    });
    if (!waitResult.ok || !namespace) return waitResult;
    return management.until<Workload>({
      ...wait,
      of: { ...DEPLOYMENT, namespace, name: "assisted-service" },
      assess: ([deployment]) =>
        !deployment || (hasRolledOut(deployment) && !(hasMirror && lacksMirror(deployment)))
          ? DONE
          : waiting("restarting"),
    });
  }

  private async create(manifest: Manifest, mirror: Manifest | undefined, below: pulumi.Resource[]): Ready {
    const { access, identity, provider, timeouts } = this.management;
    const shared = await this.management.sharedOptions;
    const mirrorName = `${this.name}-mirror`;
    const opts = { ...shared, parent: this, provider, dependsOn: below };
    const uses = mirror ? [new KubernetesObject(mirrorName, marked(mirror, this.management, mirrorName), opts)] : [];
    const accepted = step(
      `${this.name}-accepted`,
      {
        step: MCE_STEPS["object-accepted"],
        actions: ["apply"],
        args: { access, manifest, timeout: timeouts.operator },
      },
      { parent: this, dependsOn: below },
    );
    const config = new KubernetesObject(this.name, marked(manifest, this.management, this.name), {
      ...shared,
      parent: this,
      provider,
      dependsOn: [accepted, ...below, ...uses],
    });
    const guard = step(
      `${this.name}-guard`,
      { step: AGENT_STEPS["agent-service-unused"], actions: ["remove"], args: { access, identity } },
      { ...shared, parent: this, dependsOn: config },
    );
    return gate(confirmPresent(this.management, [...uses, config], "the assisted service"), [guard]);
  }
}
