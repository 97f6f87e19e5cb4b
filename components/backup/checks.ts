import type { AnyObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf } from "../management/marks";
import { type LiveSubscription, OPERATOR_GROUP, SUBSCRIPTION } from "../olm/subscription";
import type { Report } from "../run/scope";
import { APPLICATION_NAME } from "./oadp-manifests";
import { type BackupSettings, locationOf } from "./settings";
import { APPLICATION, type Application, assessLocation, LOCATION, type Location } from "./velero";

export interface CheckedBackups {
  readonly key: string;
  readonly settings: BackupSettings;
}

/** The location of an OADP that somebody else runs must take backups. */
export async function checkLocation(live: Snapshot, { key, settings }: CheckedBackups, report: Report): Promise<void> {
  const { namespace } = settings;
  const name = locationOf(settings);
  const refuse = (message: string): void => report.error(`${key}.storageLocation`, message);
  if (!(await live.serves(LOCATION.apiVersion)))
    return refuse(
      "the management cluster has no OADP. Install it, or set `s3` in place of this key and the stack will.",
    );
  const all = await live.list<Location>({ ...LOCATION, namespace });
  const location = all.find(({ metadata }) => metadata.name === name);
  if (!location) {
    const names = all.map(({ metadata }) => metadata.name).join(", ");
    const fix = names ? `Name one of ${names}` : `Create it, correct ${key}.namespace, or set \`s3\` instead`;
    return refuse(`there is no BackupStorageLocation ${namespace}/${name}. ${fix}.`);
  }
  const progress = assessLocation(location);
  if (progress.state !== "done") refuse(`${progress.message}. Make it available, or name another.`);
  else if (location.spec?.accessMode === "ReadOnly")
    refuse(`the location ${name} is read-only. Set its accessMode to ReadWrite, or name another.`);
}

/** As HyperShift's CLI does, this only warns of plugins: Velero may run without OADP, or have the plugin under another name. */
export async function checkApplication(
  live: Snapshot,
  { key, settings }: CheckedBackups,
  owner: string,
  report: Report,
): Promise<void> {
  const [application] = await live.list<Application>({ ...APPLICATION, namespace: settings.namespace });
  if (!application) return;
  const subject = `the DataProtectionApplication ${application.metadata.name}`;
  if (ownerOf(application) === owner)
    return report.error(`${key}.s3`, `is gone, so this run would delete ${subject} and its location. Put it back.`);
  const { velero, nodeAgent } = application.spec?.configuration ?? {};
  const plugins = [...(velero?.defaultPlugins ?? []), ...(velero?.customPlugins ?? []).map(({ image = "" }) => image)];
  const needed = ["hypershift", "csi"];
  for (const lacking of needed.filter((name) => !plugins.some((plugin) => plugin.includes(name))))
    report.warn(key, `${subject} lacks the plugin ${lacking}, which a restore needs. Add it to its defaultPlugins.`);
  if (!nodeAgent?.enable)
    report.warn(key, `${subject} runs no node agent, so no volume reaches the bucket. Set its nodeAgent.enable.`);
}

/** The parts of OADP's installation that exist, whoever made them. */
export interface Installed {
  readonly subscription?: AnyObject;
  readonly group?: AnyObject;
}

/** Checks that this stack may install OADP. */
export async function surveyOadp(
  live: Snapshot,
  { key, settings: { namespace } }: CheckedBackups,
  owner: string,
  report: Report,
): Promise<Installed> {
  const [hasOlm, applications, subscriptions, [group]] = await Promise.all([
    live.serves(SUBSCRIPTION.apiVersion),
    live.list({ ...APPLICATION, namespace }),
    live.list<LiveSubscription>({ ...SUBSCRIPTION, namespace }),
    live.list({ ...OPERATOR_GROUP, namespace }),
  ]);
  const other = applications.find((one) => one.metadata.name !== APPLICATION_NAME || ownerOf(one) !== owner);
  if (other) {
    report.error(
      `${key}.s3`,
      `the namespace ${namespace} has the DataProtectionApplication ${other.metadata.name} already, and OADP allows only one. Set \`storageLocation\` in place of \`s3\`.`,
    );
  } else if (!hasOlm) {
    report.error(
      `${key}.s3`,
      "the management cluster has no Operator Lifecycle Manager to install OADP with. Install Velero yourself, and set `storageLocation`.",
    );
  }
  return { group, subscription: subscriptions.find(({ spec }) => spec?.name?.endsWith("oadp-operator")) };
}
