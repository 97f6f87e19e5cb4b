import type { Inspection } from "../checks";
import { PUBLISHED_PORTS } from "../host-changes";
import { exportFolder } from "../shell";
import type { InstallRecord } from "../survey";
import type { LabPlan } from "./plan";
import type { LabSettings } from "./settings";

const REINSTALL = "run `pulumi destroy` and then `pulumi up`, which wipes the lab";

const MANUAL_ROUTES: Record<string, string> = {
  release: "To upgrade, run `oc adm upgrade` on the lab and leave this key as it was",
  "workers.replicas":
    "To add a worker, boot a VM of your own from `oc adm node-image create`; to retire one, run `oc adm drain` and `oc delete node`",
};

export function fixedSettings(lab: LabSettings): InstallRecord["fixed"] {
  const { release, baseDomain, masters, workers, networking } = lab;
  return {
    release,
    baseDomain,
    "masters.replicas": masters.replicas,
    "masters.diskGiB": masters.diskGiB,
    "workers.replicas": workers.replicas,
    ...(workers.replicas > 0 && { "workers.diskGiB": workers.diskGiB }),
    ...Object.fromEntries(Object.entries(networking).map(([key, value]) => [`networking.${key}`, value])),
  };
}

/** Once a lab's certificates exist, this refuses changes that would wipe the lab or could not be applied to it. */
export function checkInstalled(
  { live, report, settings }: Inspection,
  key: string,
  lab: LabSettings,
  { nodes }: LabPlan,
  digests: InstallRecord["digests"],
): void {
  const { install } = live;
  if (!install) return;
  if (!lab.install)
    report.error(
      `${key}.install`,
      "is false, which would delete the installed lab. Restore it, or run `pulumi destroy`.",
    );
  for (const [name, wanted] of Object.entries(fixedSettings(lab))) {
    const was = install.fixed[name] ?? wanted;
    if (was === wanted) continue;
    const route = MANUAL_ROUTES[name] ?? "Restore it";
    report.error(
      `${key}.${name}`,
      `cannot change from ${was} to ${wanted} after the install. ${route}. Or ${REINSTALL}.`,
    );
  }
  for (const [name, digest] of Object.entries(digests)) {
    if ((install.digests[name] ?? digest) !== digest)
      report.warn(
        name,
        "differs from the one that the lab was installed with, which the lab keeps. Change it there with `oc`.",
      );
  }
  if (!install.complete) {
    if (install.expired && !live.volumes.some((volume) => volume.endsWith(".qcow2")))
      report.error(
        key,
        `its image is over a day old and was never booted, so its certificates have expired. To start again, ${REINSTALL}.`,
      );
    return;
  }
  const masters = nodes.filter(({ role }) => role === "master").slice(0, Number(install.fixed["masters.replicas"]));
  const lost = masters.filter(({ hostname }) => !live.volumes.includes(`${settings.name}-${hostname}.qcow2`));
  if (lost.length * 2 > masters.length) {
    const names = lost.map(({ hostname }) => hostname).join(", ");
    report.error(key, `the disk of ${names} is gone, and etcd with it. Restore it from a backup, or ${REINSTALL}.`);
  }
}

/** The NFS export's folder is deleted with the export, so it must hold nothing but the lab's own volumes. */
export function checkExport(
  { live, report, settings }: Inspection,
  key: string,
  { enabled }: LabSettings["nfs"],
): void {
  if (!live.exportHasData) return;
  const folder = exportFolder(settings);
  const isOurs = live.stateFiles.includes("nfs.undo");
  if (enabled && !isOurs)
    report.error(key, `${folder} has files that this stack did not make. Move them, or choose another name.`);
  if (!enabled && isOurs)
    report.error(`${key}.enabled`, `is false, which would delete the lab's volumes. Restore it, or empty ${folder}.`);
}

/** Where the lab is published on the host. */
export interface Frontage {
  readonly interface: string;
  readonly address: string;
}

export function checkFrontage(
  { live, report, owner }: Inspection,
  key: string,
  publish: LabSettings["publish"],
): Frontage | undefined {
  const name = publish.interface ?? live.routes.find(({ dst }) => dst === "default")?.dev ?? "";
  const addresses = (Object.hasOwn(live.interfaces, name) && live.interfaces[name]) || [];
  const address = addresses.find((own) => own === publish.address) ?? addresses[0];
  if (!address) {
    const usable = Object.keys(live.interfaces).filter((other) => live.interfaces[other]?.length);
    const fault = name ? `the host has no interface ${name} with an IPv4 address` : "the host has no default route";
    report.error(`${key}.interface`, `${fault}. Set one of ${usable.join(", ")}, or \`mode: none\`.`);
    return undefined;
  }
  const publisher = live.publishers[address];
  const taken = PUBLISHED_PORTS.filter((port) =>
    [address, "0.0.0.0", "*"].some((bound) => live.listeners.includes(`${bound}:${port}`)),
  );
  const fix = "Free them, choose another interface, or set `mode: none`.";
  if (publisher && publisher !== owner) report.error(key, `the stack ${publisher} has the ports of ${address}. ${fix}`);
  else if (!publisher && taken.length > 0)
    report.error(key, `these ports of ${address} are in use: ${taken.join(", ")}. ${fix}`);
  return { interface: name, address };
}
