import { valueAt } from "../../components/input/json";
import { minorOf } from "../../components/input/release";
import {
  condition,
  describeCondition,
  HOSTED_CLUSTER,
  type KubeObject,
  qualifiedName,
} from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import type { Management } from "../../components/management/management";
import { isReleased, isRetained, makerOf, ownerOf } from "../../components/management/marks";
import { DONE, failing, type Progress, waiting } from "../../components/management/progress";
import { lacksStorageClass, storageClass, workers } from "../../components/management/requirements";
import type { Report } from "../../components/run/scope";
import { architecture, INFRA_ENV } from "./kinds";
import { agentNamespaceOf } from "./namespace-concerns";
import { describeNeed, type ImageNeed, type OsImage, provides } from "./os-images";
import type { ServiceSettings } from "./service-settings";

export type LiveService = KubeObject<{ osImages?: OsImage[] }>;

interface Wanted {
  readonly key: string;
  readonly needs: readonly ImageNeed[];
}

export function assessService(service: LiveService | undefined): Progress {
  const [reconciled, healthy] = ["ReconcileCompleted", "DeploymentsHealthy"].map((type) => condition(service, type));
  if (reconciled?.status === "False") return failing(describeCondition(reconciled));
  if (reconciled?.status === "True" && healthy?.status === "True") return DONE;
  return waiting("starting, and downloading its OS images", healthy && describeCondition(healthy));
}

export function checkForeignService(service: LiveService, { key, needs }: Wanted, report: Report): void {
  const other = ownerOf(service);
  const whose = `the AgentServiceConfig, which ${other ? `belongs to the stack ${other}` : "no stack made"}`;
  report.note(key, `uses ${whose}. Its storage and images are left as they are.`);
  const listed = service.spec?.osImages ?? [];
  for (const need of needs.filter((one) => listed.length > 0 && !listed.some((image) => provides(image, one)))) {
    const fix = other
      ? `Add it to that stack's ${key}.osImages, with \`architectures: [${need.arch}]\``
      : "Add it there";
    report.error(`${key}.osImages`, `${whose}, has no image for ${describeNeed(need)}. ${fix}.`);
  }
}

type LiveInfraEnv = KubeObject<{ cpuArchitecture?: string; osImageVersion?: string }>;

function needOf({ spec: { cpuArchitecture = "x86_64", osImageVersion } = {} }: LiveInfraEnv): ImageNeed | undefined {
  const arch = architecture.safeParse(cpuArchitecture).data;
  return arch && { arch, release: osImageVersion && minorOf(osImageVersion) };
}

/** The listed OS images that this stack no longer needs, but that a cluster it retained or released still boots. */
export async function imagesToKeep(
  live: Snapshot,
  service: LiveService | undefined,
  { wanted, owner, declared }: { wanted: readonly OsImage[]; owner: string; declared: ReadonlySet<string> },
): Promise<OsImage[]> {
  const listed = service?.spec?.osImages ?? [];
  if (listed.length === 0) return [];
  const letGo = (await live.list(HOSTED_CLUSTER)).filter((cluster) =>
    ownerOf(cluster) === owner ? isRetained(cluster) || isReleased(cluster) : makerOf(cluster) === owner,
  );
  const namespaces = letGo.map(agentNamespaceOf);
  const needs = (await live.list<LiveInfraEnv>(INFRA_ENV))
    .filter(({ metadata }) => namespaces.includes(metadata.namespace))
    .filter(({ metadata }) => !declared.has(qualifiedName(metadata)))
    .flatMap((infraEnv) => needOf(infraEnv) ?? [])
    .filter((need) => !wanted.some((image) => provides(image, need)));
  return listed.filter((image) => needs.some((need) => provides(image, need)));
}

export async function checkOwnService(
  live: Snapshot,
  existing: LiveService | undefined,
  wanted: Wanted & { settings: ServiceSettings; images: OsImage[] | undefined; management: Management },
  report: Report,
): Promise<void> {
  const { key, settings, images = [], management } = wanted;
  const { storageClassName } = settings;
  if (!existing) {
    const lack = (await lacksStorageClass(live, storageClassName)) ?? (await lacksLateBinding(live, storageClassName));
    return lack ? report.error(`${key}.storageClassName`, lack) : undefined;
  }
  const liveClass = valueAt(existing.spec, "databaseStorage.storageClassName");
  if (liveClass !== storageClassName) {
    const fix = liveClass ? `Restore ${String(liveClass)}` : "Remove this key";
    report.error(`${key}.storageClassName`, `cannot change: volumes stay in their class. ${fix}.`);
  }
  for (const infraEnv of await live.list<LiveInfraEnv>(INFRA_ENV)) {
    const need = needOf(infraEnv);
    if (!need || images.length === 0 || ownerOf(infraEnv) === management.owner) continue;
    if (images.some((image) => provides(image, need))) continue;
    report.warn(
      `${key}.osImages`,
      `has no image for ${describeNeed(need)}, which the InfraEnv ${qualifiedName(infraEnv.metadata)} boots. List it, with \`architectures: [${need.arch}]\`.`,
    );
  }
}

const ZONE_LABEL = "topology.kubernetes.io/zone";

/** Volumes that bind immediately may land in different zones, and a pod that mounts both can then never start. */
async function lacksLateBinding(live: Snapshot, name: string | undefined): Promise<string | undefined> {
  const zones = new Set((await workers(live)).flatMap(({ metadata }) => metadata.labels?.[ZONE_LABEL] ?? []));
  const chosen = await storageClass(live, name);
  if (zones.size < 2 || valueAt(chosen, "volumeBindingMode") === "WaitForFirstConsumer") return undefined;
  return `the management cluster spans ${zones.size} zones, and the StorageClass ${chosen?.metadata.name} binds volumes at once. Name one with \`volumeBindingMode: WaitForFirstConsumer\`.`;
}
