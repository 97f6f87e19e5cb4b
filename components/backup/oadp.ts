import * as pulumi from "@pulumi/pulumi";
import { confirmPresent } from "../changes/confirm-present";
import { type AnyObject, condition, type Manifest, refOf, toBase64 } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { ownerOf } from "../management/marks";
import { checkOwnership, markedObject, neverSkipped } from "../management/ownership";
import { failing, type Progress, waiting } from "../management/progress";
import type { Wait } from "../management/wait";
import { CATALOG_NAMESPACE, standInsFor } from "../mirror/catalogs";
import { assessSubscription, CSV, type LiveSubscription, SUBSCRIPTION } from "../olm/subscription";
import { namesOf } from "../run/aliases";
import type { WaitResult } from "../run/failure";
import { step } from "../run/step";
import { type CheckedBackups, type Installed, surveyOadp } from "./checks";
import * as manifests from "./oadp-manifests";
import { DEFAULT_LOCATION, oadpOf, type S3Settings } from "./settings";
import { BACKUP_STEPS } from "./step-list";
import { APPLICATION, assessLocation, LOCATION, type Location } from "./velero";

export interface OadpArgs extends CheckedBackups {
  readonly management: Management;
  readonly parent: pulumi.Resource;
  readonly name: string;
  readonly s3: S3Settings;
  /** The plugins that the clusters' platforms need. */
  readonly plugins: Promise<string[]>;
}

/** OADP drops the port 80 or 443 from a location's address, and so does `URL`. */
function normalized(url: string | undefined): string | undefined {
  return url && URL.canParse(url) ? new URL(url).href : url;
}

/** Whether a location leads to this bucket. Until OADP has passed a change on, its status is about the old one. */
export function leadsTo({ spec }: Location, { bucket, prefix, url }: S3Settings): boolean {
  return (
    spec?.objectStorage?.bucket === bucket &&
    spec.objectStorage.prefix === prefix &&
    normalized(spec.config?.s3Url) === normalized(url)
  );
}

export function assessApplication(application: AnyObject | undefined, locations: Location[], s3: S3Settings): Progress {
  const reconciled = condition(application, "Reconciled");
  if (reconciled?.status === "False") return failing(`OADP refuses its settings: ${reconciled.message}.`);
  const location = locations.find((one) => one.metadata.name === DEFAULT_LOCATION && leadsTo(one, s3));
  return reconciled && location ? assessLocation(location) : waiting("starting Velero");
}

/**
 * Installs OADP with one location. Its namespace holds the Backups and is never deleted. Deleting the rest stops
 * Velero, which removes nothing from the bucket.
 */
export class Oadp {
  /** Succeeds once the location is available. `seen` has the resources for a Schedule to depend on. */
  readonly available: Promise<WaitResult<pulumi.Resource[]>>;
  private readonly namespace: string;
  private readonly home: pulumi.Resource;
  /** Options that make `destroy` keep these resources for a retained cluster. They are set once the checks pass. */
  private shared: pulumi.ResourceOptions = {};

  constructor(private readonly args: OadpArgs) {
    const { management, key, settings, s3 } = args;
    this.namespace = settings.namespace;
    this.home = management.sharedNamespace(this.namespace);
    const installed = management.inspect(key, "who runs OADP", (live, report) =>
      neverSkipped(surveyOadp(live, args, management.owner, report)),
    );
    const encoded = pulumi
      .secret(pulumi.all([s3.accessKeyId, s3.secretAccessKey]))
      .apply(([id, secret]) => toBase64(manifests.credentialsFile(id, secret)));
    const credentials = manifests.credentialsManifest(this.namespace, encoded);
    const existing = {
      credentials: this.checkOwner("credentials", credentials),
      application: this.checkOwner("application", manifests.applicationManifest(this.namespace, s3, [])),
    };
    this.available = management.checked().then(async () => {
      this.shared = await management.sharedOptions;
      const subscribed = await this.subscribe((await installed) ?? {});
      if (!subscribed.ok) return subscribed;
      const secret = this.create("credentials", credentials, await existing.credentials, [this.home]);
      return this.configure(secret, await existing.application, subscribed.seen ?? []);
    });
  }

  /** Each part depends on the one before, so they are deleted in reverse: Subscription, CSV, group. */
  private async subscribe({ subscription, group }: Installed): Promise<WaitResult<pulumi.Resource[]>> {
    const { namespace, args } = this;
    const isForeign = (object?: AnyObject): boolean => Boolean(object) && ownerOf(object) !== args.management.owner;
    const made: KubernetesObject[] = [];
    if (!isForeign(subscription)) {
      if (!isForeign(group))
        made.push(this.create("operator-group", manifests.operatorGroupManifest(namespace), group, [this.home]));
      const csv = this.guard("csv", "oadp-operator", [this.home, ...made]);
      made.push(this.create("subscription", this.subscriptionManifest(), subscription, [csv]));
    }
    const present = await confirmPresent(args.management, made, "OADP");
    const waitResult = !present.ok
      ? present
      : await this.until<LiveSubscription>({
          of: { ...SUBSCRIPTION, namespace, name: subscription?.metadata.name ?? manifests.PACKAGE },
          related: { ...CSV, namespace },
          assess: ([live], csvs) => assessSubscription(live, csvs),
        });
    return { ...waitResult, seen: made };
  }

  private subscriptionManifest(): Manifest {
    const { management, settings } = this.args;
    const oadp = oadpOf(settings);
    const catalogs = oadp.sourceNamespace === CATALOG_NAMESPACE ? (management.mirror?.catalogs ?? []) : [];
    const source = standInsFor(catalogs, oadp.source)[0]?.name ?? oadp.source;
    return manifests.subscriptionManifest(this.namespace, { ...oadp, source });
  }

  private async configure(
    secret: KubernetesObject,
    existing: AnyObject | undefined,
    operator: pulumi.Resource[],
  ): Promise<WaitResult<pulumi.Resource[]>> {
    const { namespace } = this;
    const { management, s3, plugins } = this.args;
    const manifest = manifests.applicationManifest(namespace, s3, await plugins);
    const application = this.create("application", manifest, existing, [secret, ...operator]);
    const guard = this.guard("guard", "oadp-unused", [application]);
    const present = await confirmPresent(management, [secret, application], "OADP");
    const waitResult = !present.ok
      ? present
      : await this.until({
          of: { ...APPLICATION, namespace, name: manifests.APPLICATION_NAME },
          related: { ...LOCATION, namespace },
          assess: ([live], locations) => assessApplication(live, locations as Location[], s3),
        });
    return { ...waitResult, seen: [guard] };
  }

  private until<T extends AnyObject>(wait: Pick<Wait<T>, "of" | "related" | "assess">): Promise<WaitResult> {
    const { management, parent, key } = this.args;
    const timeout = { key: "timeouts.operator", duration: management.timeouts.operator };
    return management.until({ ...wait, subject: `OADP, for ${key}.s3`, shownOn: parent, timeout });
  }

  private checkOwner(role: string, manifest: Manifest): Promise<AnyObject | undefined> {
    const { management, name, key, parent } = this.args;
    return checkOwnership(management, namesOf(`${name}-${role}`, { parent }), refOf(manifest), { key: `${key}.s3` });
  }

  private create(
    role: string,
    manifest: Manifest,
    existing: AnyObject | undefined,
    dependsOn: pulumi.Resource[],
  ): KubernetesObject {
    const { management, name, parent } = this.args;
    const opts = { ...this.shared, parent, dependsOn };
    return markedObject(management, `${name}-${role}`, manifest, Promise.resolve(existing), opts);
  }

  private guard(role: string, stepName: keyof typeof BACKUP_STEPS, dependsOn: pulumi.Resource[]): pulumi.Resource {
    const { management, name, parent } = this.args;
    const args = { access: management.access, identity: management.identity, namespace: this.namespace };
    return step(
      `${name}-${role}`,
      { step: BACKUP_STEPS[stepName], actions: ["remove"], args, identity: [this.namespace] },
      { ...this.shared, parent, dependsOn },
    );
  }
}
