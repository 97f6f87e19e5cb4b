import { valueAt } from "../input/json";
import { minorOf } from "../input/release";
import { condition, describeCondition, type KubeObject, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { ownerOf } from "../management/marks";
import { DONE, doubtful, type Progress, waiting } from "../management/progress";
import { lacksStorageClass, storageClass, workers } from "../management/requirements";
import { architecture } from "../node-pool/settings";
import type { Report } from "../run/scope";
import { INFRA_ENV } from "./kinds";
import { describeNeed, type ImageNeed, type OsImage, provides } from "./os-images";
import type { ServiceSettings } from "./service-settings";

export type LiveService = KubeObject<{ osImages?: OsImage[] }>;

interface Wanted {
  readonly key: string;
  readonly needs: readonly ImageNeed[];
}

export function assessService(service: LiveService | undefined): Progress {
  const [reconciled, healthy] = ["ReconcileCompleted", "DeploymentsHealthy"].map((type) => condition(service, type));
  if (reconciled?.status === "False") return doubtful(describeCondition(reconciled));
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
  for (const infraEnv of await live.list<KubeObject<{ cpuArchitecture?: string; osImageVersion?: string }>>(
    INFRA_ENV,
  )) {
    const { cpuArchitecture = "x86_64", osImageVersion } = infraEnv.spec ?? {};
    const arch = architecture.safeParse(cpuArchitecture).data;
    if (!arch || images.length === 0 || ownerOf(infraEnv) === management.owner) continue;
    const need = { arch, release: osImageVersion && minorOf(osImageVersion) };
    if (images.some((image) => provides(image, need))) continue;
    report.warn(
      `${key}.osImages`,
      `has no image for ${describeNeed(need)}, which the InfraEnv ${qualifiedName(infraEnv.metadata)} boots. List it, with \`architectures: [${arch}]\`.`,
    );
  }
}

const ZONE_LABEL = "topology.kubernetes.io/zone";

/** Volumes that bind at once may land in different zones, and the pod that mounts both then starts nowhere. */
async function lacksLateBinding(live: Snapshot, name: string | undefined): Promise<string | undefined> {
  const zones = new Set((await workers(live)).flatMap(({ metadata }) => metadata.labels?.[ZONE_LABEL] ?? []));
  const chosen = await storageClass(live, name);
  if (zones.size < 2 || valueAt(chosen, "volumeBindingMode") === "WaitForFirstConsumer") return undefined;
  return `the management cluster spans ${zones.size} zones, and the StorageClass ${chosen?.metadata.name} binds volumes at once. Name one with \`volumeBindingMode: WaitForFirstConsumer\`.`;
}
