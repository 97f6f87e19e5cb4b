import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { messageOf } from "../../components/input/invalid";
import { type JsonObject, mapValues } from "../../components/input/json";
import type { AnyObject } from "../../components/kubernetes/objects";
import { isOwnedBy, isReleased, stackIdOf, type StackMarks } from "../../components/management/marks";
import { type ComponentArgs, parseSettings, UncheckedComponent } from "../../components/run/component";
import { FirstPlace, FORGET_HINT } from "../../components/run/first-place";
import { HttpError } from "../../components/run/http";
import { tagMark } from "../../components/run/mark";
import type { Report, Scope } from "../../components/run/scope";
import { UNKNOWN } from "../../components/run/unknown";
import { resolveInputs } from "../../components/run/values";
import { type ArmKind, type ArmRef, armRefOf, type ArmRefOf, type NamesOf, sameId } from "./ids";
import { sdkVersion } from "./sdk";
import { type CloudName, CLOUDS, cloudSchema, type ProviderPackage } from "./settings";

export type ProviderSettings = Partial<Record<ProviderPackage, Readonly<Record<string, pulumi.Input<string>>>>>;

export interface AzureCloudArgs extends Readonly<z.input<typeof cloudSchema>>, ComponentArgs {
  /** The `ManagementCluster`, or another scope whose checks gate what is made in this subscription. */
  readonly scope: Scope;
  /**
   * More settings for each provider, as text, such as `{ "azure-native": { useOidc: "true" } }`. They are kept secret.
   * @default none: both sign in as the caller, from `az login` or the `ARM_*` variables
   */
  readonly providerSettings?: ProviderSettings;
}

/** An Azure resource, as a lookup returns it. */
export interface Found extends JsonObject {
  readonly id: string;
  readonly location?: string;
  readonly tags?: Readonly<Record<string, string>>;
  /** A DNS record's tags. */
  readonly metadata?: Readonly<Record<string, string>>;
}

/** Used in place of the SDK's provider class, which would store the caller's `ARM_*` variables in the state. */
class Provider extends pulumi.ProviderResource {}

// The providers report an HTTP status only in the text of their errors.
const ABSENT = /(Status|StatusCode|RESPONSE)[= ]404|Code="\w*NotFound"|no (application|service principal)s? found/i;
const FORBIDDEN = /(Status|StatusCode|RESPONSE)[= ]403|AuthorizationFailed|Authorization_RequestDenied/i;

async function invoke<T>(token: string, args: object, provider: pulumi.ProviderResource): Promise<T | undefined> {
  try {
    return (await pulumi.runtime.invoke(token, args, { provider })) as T;
  } catch (error) {
    const message = messageOf(error).replace(/\s+/g, " ");
    if (ABSENT.test(message)) return undefined;
    throw FORBIDDEN.test(message) ? new HttpError(403, message) : new Error(message);
  }
}

/** A suffix of the subscription id that the state remembers. Only a state that release 0.1.0 created lacks it. */
const HAS_STACK_ID = " in a state with an id";

/** One Azure subscription: its providers, and the lookups that the checks make through them. */
export class AzureCloud extends UncheckedComponent {
  readonly scope: Scope;
  readonly key: string;
  readonly subscriptionID: string;
  readonly tenantID: string;
  readonly cloudName: CloudName;
  readonly provider: pulumi.ProviderResource;
  private readonly providerSettings: ProviderSettings;
  private readonly signedIn: Promise<boolean | undefined>;
  private readonly firstSubscription: Promise<string>;
  private readonly lookups = new Map<string, Promise<Found | undefined>>();
  private entra?: pulumi.ProviderResource;

  constructor(
    private readonly name: string,
    { scope, configKey = name, providerSettings = {}, ...args }: AzureCloudArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const { subscriptionID, tenantID, cloud } = parseSettings(cloudSchema, args, configKey);
    // The checks read Azure through this component's providers, so the component cannot wait for the checks.
    super("AzureCloud", name, opts);
    this.scope = scope;
    this.key = configKey;
    this.subscriptionID = subscriptionID;
    this.tenantID = tenantID;
    this.cloudName = cloud;
    this.providerSettings = providerSettings;
    this.provider = this.createProvider("azure-native", "provider", { subscriptionId: subscriptionID });
    const now = Promise.resolve(subscriptionID + HAS_STACK_ID);
    const place = new FirstPlace(`${name}-subscription`, scope, now, { parent: this });
    this.firstSubscription = resolveInputs(place.value);
    this.signedIn = scope.check(
      configKey,
      "the sign-in",
      async (report) => (await this.isUnchanged(place, report)) && this.signIn(report),
    );
    this.registerOutputs();
  }

  /** The Entra provider. It is made on first use, since only work on service principals needs rights in Entra. */
  get entraProvider(): pulumi.ProviderResource {
    return (this.entra ??= this.createProvider("azuread", "entra-provider"));
  }

  place<K extends ArmKind>(kind: K, names: NamesOf<K>): ArmRefOf<K> {
    return armRefOf(this.subscriptionID, kind, names);
  }

  /** The ownership mark for a resource's tag. The owner is this stack unless another is given. */
  mark(resourceName: string, owner = this.scope.owner): string {
    return tagMark(owner, resourceName);
  }

  /**
   * Whether this state was the last to write a Kubernetes object. If so, it has the Azure resources that the object
   * needs.
   */
  async wrote(object: AnyObject | undefined, writer: StackMarks): Promise<boolean> {
    if (!isOwnedBy(object, writer) || isReleased(object)) return false;
    if (stackIdOf(object) === writer.stackId) return true;
    // Only release 0.1.0 wrote objects without a stack id, so a state that a later release created did not write this
    // one.
    const first = await this.firstSubscription;
    return first !== UNKNOWN && !first.endsWith(HAS_STACK_ID);
  }

  /** A `check` that reads the subscription. It does not run if the sign-in failed. */
  inspect<T>(key: string, subject: string, run: (report: Report) => Promise<T>): Promise<T | undefined> {
    return this.scope.check(key, subject, async (report) => ((await this.signedIn) ? run(report) : undefined));
  }

  /** Looks up a resource as it was before this run. Each resource is read only once. */
  find(place: ArmRef): Promise<Found | undefined> {
    const found = this.lookups.get(place.id) ?? this.findNow(place);
    this.lookups.set(place.id, found);
    return found;
  }

  findNow({ kind, names }: ArmRef): Promise<Found | undefined> {
    return invoke<Found>(`azure-native:${kind.replace(":", ":get")}`, names, this.provider);
  }

  /** A lookup for checks that do not run through `inspect`. It leaves errors to the checks that do. */
  async findIfSignedIn(place: ArmRef): Promise<Found | undefined> {
    return (await this.signedIn) ? this.find(place).catch(() => undefined) : undefined;
  }

  findInEntra<T>(what: "Application" | "ServicePrincipal" | "ClientConfig", filter: object): Promise<T | undefined> {
    return invoke<T>(`azuread:index/get${what}:get${what}`, filter, this.entraProvider);
  }

  /** Refuses a new subscription. Resources are named without it, so Pulumi would see no change and make nothing. */
  private async isUnchanged(place: FirstPlace, report: Report): Promise<boolean> {
    const idIn = (remembered: string): string => remembered.replace(HAS_STACK_ID, "");
    const move = await place.moved((from, to) => sameId(idIn(from), idIn(to)));
    if (!move) return true;
    report.error(
      `${this.key}.subscriptionID`,
      `cannot change from ${idIn(move.from)}, which holds this stack's resources. Restore it. ${FORGET_HINT}`,
    );
    return false;
  }

  private async signIn(report: Report): Promise<boolean> {
    try {
      await pulumi.runtime.invoke("azure-native:authorization:getClientConfig", {}, { provider: this.provider });
      return true;
    } catch (error) {
      report.error(
        this.key,
        `could not sign in to Azure: ${messageOf(error).trim()}. Run \`az login\`, or set the ARM_* variables of a principal.`,
      );
      return false;
    }
  }

  private createProvider(name: ProviderPackage, role: string, own: object = {}): pulumi.ProviderResource {
    const given = mapValues(this.providerSettings[name] ?? {}, (value) => pulumi.secret(value));
    const settings = { ...given, ...own, tenantId: this.tenantID, environment: CLOUDS[this.cloudName].environment };
    return new Provider(name, `${this.name}-${role}`, settings, { parent: this, version: sdkVersion(name) });
  }
}
