import type { Application } from "@pulumi/azuread/application";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { section } from "../../components/input/schema";
import type { Management } from "../../components/management/management";
import type { OperatorAddition } from "../../components/operator/additions";
import { CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../../components/run/component";
import type { AzureCloud } from "./azure-cloud";
import { AzureResources } from "./azure-resources";
import { keptPassword, SECRET_NAME } from "./external-dns-credentials";
import { type ArmRefOf, relativeName } from "./ids";
import { checkExternalDnsUsers, externalDnsFor } from "./operator-checks";
import { sdk } from "./sdk";
import { DEFAULT_CLOUD, externalDnsShape, groupName, validateExternalDns } from "./settings";
import { DNS_ZONE_CONTRIBUTOR } from "./workloads";

const schema = section({ ...externalDnsShape, resourceGroup: groupName }, validateExternalDns);

export interface ExternalDnsArgs extends Readonly<z.input<z.ZodObject<typeof externalDnsShape>>>, ComponentArgs {
  /** The resource group of the zones. */
  readonly resourceGroup: string;
  /** The subscription. */
  readonly cloud: AzureCloud;
  /** The cluster that runs the control planes. */
  readonly management: Management;
}

const DELEGATION_TTL = 3600;

interface Content {
  readonly credentials: pulumi.Input<string>;
  readonly annotations?: Record<string, pulumi.Input<string>>;
}

type Zone = ArmRefOf<"dns:Zone">;

/**
 * What External DNS needs in Azure. Give it to the `HyperShiftOperator` as one of its `additions`, which then
 * installs the pod and waits for it.
 */
export class ExternalDns extends CheckedComponent implements OperatorAddition {
  readonly key: string;
  /** The domain of the control planes' names. */
  readonly domain: string;
  readonly args: readonly string[];
  readonly secret: { readonly name: string } & Content;
  readonly needs: Ready;
  /** The service principal that the stack made. It is absent if `credentials` are supplied. */
  principal?: { readonly clientID: pulumi.Output<string>; readonly passwordExpires: pulumi.Output<string> };
  private readonly settings: z.output<typeof schema>;
  private readonly resources: AzureResources;

  constructor(
    name: string,
    { cloud, management, configKey: key = name, ...args }: ExternalDnsArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(schema, args, key);
    super("ExternalDns", name, management, opts);
    const { domain, image, txtOwnerID = management.owner } = settings;
    this.key = key;
    this.domain = domain;
    this.settings = settings;
    // External DNS looks only at the zones whose own name passes its filter, so a domain inside a zone would find none.
    const filter = settings.zone ?? domain;
    const running = management.inspect(key, "whether it runs", (live) =>
      externalDnsFor(live, management.owner, filter),
    );
    const isInState = management.check(key, "which state made it", async () =>
      cloud.wrote(await running, await management.writer),
    );
    this.resources = new AzureResources(cloud, {
      name,
      key,
      parent: this,
      inUse: running.then(Boolean),
      isInState,
      shared: management.sharedOptions,
    });
    checkExternalDnsUsers(management, key, { filter, txtOwnerID });

    const zone = this.zoneNamed(filter);
    const newZone = this.declareZone(zone);
    const { credentials } = settings;
    const content = credentials ? { credentials } : this.createPrincipal(management, zone, newZone);
    this.secret = { name: SECRET_NAME, ...content };
    this.args = [
      "--external-dns-provider=azure",
      `--external-dns-secret=${SECRET_NAME}`,
      `--external-dns-domain-filter=${filter}`,
      // Without this flag, each `hypershift install render` would generate a new owner id.
      `--external-dns-txt-owner-id=${txtOwnerID}`,
      ...(image ? [`--external-dns-image=${image}`] : []),
    ];
    this.needs = this.resources.ready();
    this.registerOutputs();
  }

  private zoneNamed(zoneName: string): Zone {
    return this.resources.cloud.place("dns:Zone", { resourceGroupName: this.settings.resourceGroup, zoneName });
  }

  /** With `parentZone`, makes and delegates the zone, and returns it. Otherwise checks that the zone exists. */
  private declareZone(zone: Zone): Promise<pulumi.Resource> | undefined {
    const { resources, key } = this;
    const { parentZone, domain } = this.settings;
    if (!parentZone) {
      // Without `parentZone`, a zone that an earlier run made would be deleted, along with the clusters' records.
      resources.leftOut(`${key}.parentZone`, this.zoneNamed(domain), "zone", "Restore this key.");
      return void resources.given(`${key}.${this.settings.zone ? "zone" : "domain"}`, zone);
    }
    const parent = this.zoneNamed(parentZone);
    void resources.given(`${key}.parentZone`, parent);
    const ifForeign = `the zone ${domain} or its delegation exists, and this stack did not make it. Remove parentZone to use it as it is.`;
    const child = resources.make(
      "zone",
      zone,
      { ifForeign },
      ({ name, names, tags, opts }) => new (sdk.dns().Zone)(name, { ...names, location: "global", tags }, opts),
    );
    const record = resources.cloud.place("dns:RecordSet", {
      ...parent.names,
      recordType: "NS",
      relativeRecordSetName: relativeName(domain, parentZone),
    });
    void resources.make("delegation", record, { ifForeign }, async ({ name, names, tags, opts }) => {
      const nsRecords = (await child).nameServers.apply((servers) => servers.map((nsdname) => ({ nsdname })));
      return new (sdk.dns().RecordSet)(name, { ...names, nsRecords, ttl: DELEGATION_TTL, metadata: tags }, opts);
    });
    return child;
  }

  /** Creates the service principal, and returns External DNS's credentials file, which goes straight into a Secret. */
  private createPrincipal(management: Management, zone: Zone, newZone: Promise<pulumi.Resource> | undefined): Content {
    const { resources } = this;
    const { cloud } = resources;
    const { passwordVersion = 1, passwordExpires, resourceGroup } = this.settings;
    // The Entra objects' `owners` are set only at creation, so that a run by another deployer shows no change.
    const opts = { ...resources.options(), provider: cloud.entraProvider, ignoreChanges: ["owners"] };
    const application = this.createApplication(opts);
    const principal = resources.add(async (shared) => {
      const { clientId, owners } = await application;
      const { ServicePrincipal } = sdk.principal();
      // `useExisting` picks up a principal that a killed run left. Only our own application can have that principal.
      return new ServicePrincipal(
        resources.nameOf("principal"),
        { clientId, owners: owners.apply((ids) => ids ?? []), useExisting: true },
        { ...opts, ...shared },
      );
    });
    // A new password is made before the pod restarts, and the old one is deleted only after the pod is ready.
    const password = resources.add(async (shared) => {
      const args = {
        applicationId: (await application).id,
        displayName: `version ${passwordVersion}`,
        endDate: passwordExpires && `${passwordExpires}T00:00:00Z`,
      };
      return new (sdk.password().ApplicationPassword)(resources.nameOf("password"), args, {
        ...shared,
        parent: this,
        provider: opts.provider,
      });
    });
    const principalId = pulumi.output(principal).apply(({ objectId }) => objectId);
    resources.grant({ role: "on-zone", roleId: DNS_ZONE_CONTRIBUTOR, scope: zone.id }, principalId, [newZone]);

    const clientID = pulumi.output(application).apply(({ clientId }) => clientId);
    this.principal = { clientID, passwordExpires: pulumi.output(password).apply(({ endDate }) => endDate) };
    const kept = keptPassword(management, this.key, {
      clientId: clientID,
      id: pulumi.output(password).apply(({ id }) => id),
      value: pulumi.output(password).apply(({ value }) => value),
    });
    const credentials = pulumi.jsonStringify({
      tenantId: cloud.tenantID,
      subscriptionId: cloud.subscriptionID,
      resourceGroup,
      aadClientId: clientID,
      aadClientSecret: kept.password,
      ...(cloud.cloudName !== DEFAULT_CLOUD && { cloud: cloud.cloudName }),
    });
    return { credentials, annotations: kept.annotations };
  }

  private createApplication(opts: pulumi.CustomResourceOptions): Promise<Application> {
    const { resources, key } = this;
    const { cloud } = resources;
    const { principalName: displayName = `hypershift-external-dns-${cloud.scope.owner}` } = this.settings;
    const name = resources.nameOf("application");
    // The notes hold the mark and the subscription: names in Entra are not unique, and a tenant has many subscriptions.
    const notes = `pulumi-hypershift ${resources.markFor("application")} ${cloud.subscriptionID}`;
    const leftBehind = cloud.inspect(key, "who owns its application", async (report) => {
      if (await resources.isInState) return undefined;
      const found = await cloud.findInEntra<{ objectId: string; notes?: string }>("Application", { displayName });
      if (!found || found.notes === notes) return found && `/applications/${found.objectId}`;
      report.error(
        `${key}.principalName`,
        `an application named ${displayName} exists, and this stack did not make it. Choose another name, or give its \`credentials\`.`,
      );
      return undefined;
    });
    // With Application.ReadWrite.OwnedBy, the deployer may manage only what it owns.
    const deployer = cloud.inspect(key, "the sign-in to Entra", () =>
      cloud.findInEntra<{ objectId: string }>("ClientConfig", {}),
    );
    return resources.add(async (shared) => {
      const owners = [(await deployer)?.objectId].filter((id) => id !== undefined);
      return new (sdk.application().Application)(
        name,
        { displayName, notes, owners },
        { ...opts, ...shared, import: await leftBehind },
      );
    });
  }
}
