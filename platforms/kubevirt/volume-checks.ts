import type { AnyObject, Kind } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import type { Report } from "../../components/run/scope";
import { STORAGE_CLASS, STORAGE_PROFILE, type StorageProfile } from "./kinds";
import type { KubeVirtPoolSettings } from "./settings";

type RootVolume = KubeVirtPoolSettings["rootVolume"];

/** CDI prefers the class that has the first of these annotations. */
const DEFAULT_CLASS_ANNOTATIONS = [
  "storageclass.kubevirt.io/is-default-virt-class",
  "storageclass.kubernetes.io/is-default-class",
];

/** The message for a name that none of `objects` has. `title` is what to call their cluster. */
export function missingObject(
  title: string,
  { kind }: Kind,
  name: string,
  objects: readonly AnyObject[],
): string | undefined {
  const names = objects.map(({ metadata }) => metadata.name);
  if (names.includes(name)) return undefined;
  return `${title} has no ${kind} "${name}". ${names.length > 0 ? `Name one of ${names.slice(0, 20).join(", ")}.` : "Create it first."}`;
}

/** The class that CDI gives a volume that names none. Among several defaults, the newest wins. */
export function defaultClass(classes: readonly AnyObject[]): string | undefined {
  const newestFirst = classes
    .map(({ metadata }) => metadata)
    .sort(
      (a, b) => String(b.creationTimestamp).localeCompare(String(a.creationTimestamp)) || a.name.localeCompare(b.name),
    );
  return DEFAULT_CLASS_ANNOTATIONS.flatMap((mark) =>
    newestFirst.filter(({ annotations }) => annotations?.[mark] === "true"),
  )[0]?.name;
}

/** The access modes that CDI gives the volume. Without any, it never makes the volume. */
export function accessModesOf(
  { accessModes, volumeMode }: RootVolume,
  profile: StorageProfile | undefined,
): readonly string[] | undefined {
  if (accessModes?.length) return accessModes;
  return profile?.status?.claimPropertySets?.find((set) => !volumeMode || set.volumeMode === volumeMode)?.accessModes;
}

/** `key` is that of the root volume, and `title` is what to call the cluster that runs the VMs. */
export async function checkRootVolume(
  volume: RootVolume,
  key: string,
  title: string,
  live: Snapshot,
  report: Report,
): Promise<void> {
  const classes = await live.list(STORAGE_CLASS);
  const name = volume.storageClass ?? defaultClass(classes);
  const problem = name
    ? missingObject(title, STORAGE_CLASS, name, classes)
    : `${title} has no default StorageClass. Name one here.`;
  if (problem) return report.error(`${key}.storageClass`, problem);

  const profile = (await live.list<StorageProfile>(STORAGE_PROFILE)).find(({ metadata }) => metadata.name === name);
  const modes = accessModesOf(volume, profile);
  if (!modes) {
    const message = `is needed, since CDI knows no access mode for ${volume.volumeMode ?? "any"} volumes of the class ${name}. Set it, or complete the StorageProfile of that name.`;
    // CDI makes a profile for each class, so a missing one may only be late.
    report[profile ? "error" : "warn"](`${key}.accessModes`, message);
  } else if (!modes.includes("ReadWriteMany")) {
    report.warn(
      key,
      `is ${modes.join(", ")} in the class ${name}, so the VMs cannot be live-migrated, and a drain of their node restarts them. Use a class and accessModes with ReadWriteMany.`,
    );
  }
}
