import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { ClusterClaim, ClusterPart, ClusterPartArgs } from "../../components/hosted-cluster/claim";
import { dnsLabel, domain } from "../../components/input/fields";
import { valueAt } from "../../components/input/json";
import { section } from "../../components/input/schema";
import { HOSTED_CLUSTER } from "../../components/kubernetes/objects";
import type { Management } from "../../components/management/management";
import { CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../../components/run/component";
import type { AzureCloud, Found } from "./azure-cloud";
import { AzureResources } from "./azure-resources";
import { declareEgress } from "./egress";
import { type ArmRef, groupIdOf, idField, sameId } from "./ids";
import { networkLayout, type NetworkLayout } from "./network-layout";
import { nameLengthProblem, networkShape, prefixesOf, validateNetwork } from "./network-settings";
import { sdk } from "./sdk";
import { region, tags as tagsField } from "./settings";
import type { LiveAzureCluster } from "./spec";

const schema = section(
  {
    ...networkShape,
    clusterName: dnsLabel,
    namespace: dnsLabel.default("clusters"),
    infraID: dnsLabel,
    location: region,
    domain,
    publicZoneID: idField("dns:Zone"),
    tags: tagsField.optional(),
  },
  validateNetwork,
  ({ clusterName, infraID, ...network }, validator) => {
    const problem = validator.valid("clusterName", "infraID") && nameLengthProblem(clusterName, infraID, network);
    if (problem) validator.refuse("clusterName", problem);
  },
);

export interface AzureNetworkArgs
  extends Readonly<z.input<z.ZodObject<typeof networkShape>>>, ComponentArgs, ClusterPartArgs {
  /** The subscription. */
  readonly cloud: AzureCloud;
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The name of the HostedCluster that it is for.
   * @default that of `claim`
   */
  readonly clusterName?: string;
  /**
   * That cluster's namespace.
   * @default that of `claim`, or else "clusters"
   */
  readonly namespace?: string;
  /**
   * That cluster's infra id, as `infraIdOf` gives it.
   * @default that of `claim`
   */
  readonly infraID?: string;
  /** The region. */
  readonly location: string;
  /** The cluster's own domain, `<cluster>.<baseDomain>`, which is the private zone's name. */
  readonly domain: string;
  /** The public zone of the base domain. It must exist. */
  readonly publicZoneID: string;
  /**
   * Tags for the resource groups that it makes.
   * @default none
   */
  readonly tags?: Readonly<Record<string, string>>;
}

function isInRegion({ location = "global" }: Found, region: string): boolean {
  return ["global", region].includes(location.replaceAll(" ", "").toLowerCase());
}

const ZONE_PAUSE_MS = 15_000;

type Made = Promise<pulumi.Resource> | undefined;

/** A cluster's resource groups, VNet, private zone and egress. Each is made unless it is supplied. */
export class AzureNetwork extends CheckedComponent implements ClusterPart {
  readonly cloud: AzureCloud;
  readonly management: Management;
  /** The key of the cluster, below which are `network` and `identity`. */
  readonly key: string;
  readonly settings: z.output<typeof schema>;
  readonly layout: NetworkLayout;
  /** The HostedCluster as it was before this run. */
  readonly existing: Promise<LiveAzureCluster | undefined>;
  /** Whether this state wrote that HostedCluster. If not, the Azure resources that the cluster uses are imported. */
  readonly isInState: Promise<boolean | undefined>;
  readonly claim?: ClusterClaim;
  readonly ready: Ready;
  /** The address from which the nodes reach the outside, if the stack makes it. */
  readonly egressAddress?: pulumi.Output<string | undefined>;
  private readonly resources: AzureResources;
  private readonly groups = new Map<string, Made>();

  constructor(
    name: string,
    { cloud, management, claim, configKey = name, ...args }: AzureNetworkArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const {
      clusterName = claim?.settings.name,
      namespace = claim?.settings.namespace,
      infraID = claim?.infraID,
    } = args;
    const settings = parseSettings(schema, { ...args, clusterName, namespace, infraID }, configKey);
    super("AzureNetwork", name, management, claim?.serve(opts) ?? opts);
    this.claim = claim;
    this.cloud = cloud;
    this.management = management;
    this.key = configKey;
    this.settings = settings;
    this.layout = networkLayout(cloud.subscriptionID, settings);
    this.existing = management.inspect(configKey, "the live cluster", (live) =>
      live.find<LiveAzureCluster>({ ...HOSTED_CLUSTER, namespace: settings.namespace, name: settings.clusterName }),
    );
    this.isInState = management.check(configKey, "which state made it", async () =>
      cloud.wrote(await this.existing, await management.writer),
    );
    this.resources = this.resourcesOf(this, name, configKey);

    void this.resources.given(`${configKey}.publicZoneID`, this.layout.publicZone);
    this.checkRegion();
    this.checkInfraId();
    this.declareSideGroups();
    const securityGroup = this.declareSecurityGroup();
    const vnet = this.declareVnet();
    this.declareMainGroup([securityGroup, this.declareSubnet(vnet, securityGroup)]);
    this.declarePrivateZone(vnet);
    this.egressAddress = declareEgress(this, this.resources);
    this.ready = this.resources.ready();
    this.registerOutputs();
  }

  /** Creates the `AzureResources` of a component that makes some of this cluster's resources in Azure. */
  resourcesOf(parent: pulumi.Resource, name: string, key: string): AzureResources {
    const { cloud, claim, isInState } = this;
    const resources = new AzureResources(cloud, {
      name,
      key,
      parent,
      claim,
      isInState,
      inUse: this.existing.then(Boolean),
    });
    resources.watchLeftOut();
    return resources;
  }

  /** The resource group that holds this id, if the stack makes that group. */
  groupOf(id: string): Made {
    return this.groups.get(groupIdOf(id));
  }

  /** Checks that a supplied resource exists in the cluster's region, since Azure connects resources only within one. */
  checkSupplied(setting: string, place: ArmRef, role: string): void {
    const key = `${this.key}.network.${setting}`;
    const { location } = this.settings;
    const given = this.resources.given(key, place, role);
    void this.cloud.inspect(key, "its region", async (report) => {
      const found = await given;
      if (found && !isInRegion(found, location))
        report.error(key, `it is in ${found.location}, and the cluster in ${location}. Use one region for both.`);
    });
  }

  /** Refuses a new value for what cannot change under a running cluster. */
  checkUnchanged(setting: string, place: ArmRef, wanted: string, read: (found: Found) => unknown): void {
    const key = `${this.key}.network.${setting}`;
    void this.cloud.inspect(key, "its present value", async (report) => {
      const found = (await this.existing) && (await this.cloud.find(place));
      const present = [found && read(found)].flat().filter(Boolean).map(String);
      if (present.length > 0 && !present.some((value) => sameId(value, wanted)))
        report.error(
          key,
          `cannot change from ${present.join(", ")} to ${wanted} while the cluster exists. Restore the old value.`,
        );
    });
  }

  /**
   * Refuses an infra id other than the live cluster's. The live id cannot simply be used, because the names of the
   * Azure resources are derived before it is known.
   */
  private checkInfraId(): void {
    const { cloud, layout, settings } = this;
    const key = `${this.key}.infraID`;
    void cloud.inspect(key, "its present value", async (report) => {
      const live = (await this.existing)?.spec?.infraID ?? (await this.claim?.backups?.infraID);
      // A load balancer of this name shows that the resources were made under this id, whatever the cluster's spec
      // says.
      if (!live || live === settings.infraID || (await cloud.find(layout.loadBalancer))) return;
      report.error(
        key,
        `is ${settings.infraID}, but the cluster runs with ${String(live)}, from which its names in Azure derive. Set \`infraID: ${String(live)}\`.`,
      );
    });
  }

  /** Refuses a new region after a failed first run. Pulumi would replace a resource group and lose its contents. */
  private checkRegion(): void {
    const { layout, settings, cloud } = this;
    const key = `${this.key}.location`;
    void cloud.inspect(key, "where its resources are", async (report) => {
      if (await this.existing) return;
      const places = [layout.group, layout.securityGroup, layout.vnet, layout.ownAddress];
      const found = await Promise.all(places.map((place) => cloud.find(place)));
      const elsewhere = found.find((one) => one && this.resources.made(one) && !isInRegion(one, settings.location));
      if (elsewhere) {
        report.error(
          key,
          `cannot change from ${elsewhere.location}, where its resources are. Remove the cluster from the stack for one run.`,
        );
      }
    });
  }

  private declareSideGroups(): void {
    for (const [role, place] of this.layout.newGroups) {
      if (place !== this.layout.group) this.declareGroup(role, place);
    }
  }

  /**
   * What a cluster leaves in its main group, such as an internal load balancer, keeps the subnet from being deleted. So
   * that group depends on the subnet and the security group, and is deleted before them.
   */
  private declareMainGroup(uses: Made[]): void {
    const { layout, settings, resources } = this;
    if (settings.resourceGroup) void resources.given(`${this.key}.network.resourceGroup`, layout.group, "group");
    else this.declareGroup("group", layout.group, uses);
  }

  private declareGroup(role: string, place: NetworkLayout["group"], after: Made[] = []): void {
    const { location, tags: given } = this.settings;
    const group = this.resources.make(
      role,
      place,
      { after },
      ({ name, names, tags, opts }) =>
        new (sdk.resources().ResourceGroup)(name, { ...names, location, tags: { ...given, ...tags } }, opts),
    );
    this.groups.set(place.id, group);
  }

  private declareSecurityGroup(): Made {
    const { securityGroup: place } = this.layout;
    const { securityGroupID, location } = this.settings;
    if (securityGroupID) return void this.checkSupplied("securityGroupID", place, "nsg");
    return this.resources.make(
      "nsg",
      place,
      // Any update would write the whole object, and drop the security rules that the cloud controller has added.
      { after: [this.groupOf(place.id)], ignoreChanges: ["securityRules", "tags"] },
      ({ name, names, tags, opts }) =>
        new (sdk.network().NetworkSecurityGroup)(name, { ...names, location, tags }, opts),
    );
  }

  private declareVnet(): Made {
    const { vnet: place } = this.layout;
    const { vnetID, location } = this.settings;
    const { vnet: prefix } = prefixesOf(this.settings);
    if (!prefix) return void this.checkSupplied(vnetID ? "vnetID" : "subnetID", place, "vnet");
    this.checkUnchanged("vnetPrefix", place, prefix, (found) => valueAt(found, "addressSpace.addressPrefixes"));
    const createOptions = { after: [this.groupOf(place.id)], ignoreChanges: ["tags"] };
    return this.resources.make("vnet", place, createOptions, ({ name, names, tags, opts }) => {
      const { VirtualNetwork } = sdk.network();
      const args = { ...names, location, tags, addressSpace: { addressPrefixes: [prefix] } };
      return new VirtualNetwork(name, args, opts);
    });
  }

  private declareSubnet(vnet: Made, securityGroup: Made): Made {
    const {
      subnet: place,
      securityGroup: { id },
    } = this.layout;
    const { subnet: addressPrefix } = prefixesOf(this.settings);
    if (!addressPrefix) return void this.checkSuppliedSubnet();
    this.checkUnchanged("subnetPrefix", place, addressPrefix, (found) => found.addressPrefix);
    const isOurs = (found: Found): boolean => sameId(String(valueAt(found, "networkSecurityGroup.id")), id);
    const ignoreChanges = ["serviceEndpoints", "privateEndpointNetworkPolicies", "privateLinkServiceNetworkPolicies"];
    return this.resources.make(
      "subnet",
      place,
      { after: [vnet, securityGroup], isOurs, ignoreChanges },
      ({ name, names, opts }) =>
        new (sdk.network().Subnet)(name, { ...names, addressPrefix, networkSecurityGroup: { id } }, opts),
    );
  }

  private checkSuppliedSubnet(): void {
    const key = `${this.key}.network.subnetID`;
    const { subnet, ownSubnetName, securityGroup } = this.layout;
    const given = this.resources.given(key, subnet);
    this.resources.refuseDeleting(
      "subnet",
      { key, message: "this stack made that subnet, and would now delete it. Restore subnetPrefix." },
      "who made it",
      // A subnet has no tags, but only the stack gives one this name in a supplied VNet.
      async () => subnet.names.subnetName === ownSubnetName && (await given) && this.existing,
    );
    void this.cloud.inspect(key, "its security group", async (report) => {
      const found = await given;
      if (!found) return;
      const attached = valueAt(found, "networkSecurityGroup.id") as string | undefined;
      if (!sameId(attached, securityGroup.id)) {
        report.warn(
          key,
          `it has ${attached ?? "no security group"}, and the cluster opens its ports in ${securityGroup.id}. Attach that one, or set securityGroupID.`,
        );
      }
    });
  }

  private declarePrivateZone(vnet: Made): void {
    const { layout, resources } = this;
    const location = "global";
    const group = this.groupOf(layout.privateZone.id);
    // For a while after its link is gone, Azure can refuse to delete a zone. Deleting its group gets over that.
    const zone = this.settings.privateZoneID
      ? void this.checkSupplied("privateZoneID", layout.privateZone, "private-zone")
      : resources.make("private-zone", layout.privateZone, { after: [group] }, async ({ name, names, tags, opts }) => {
          const { PrivateZone } = sdk.privateDns();
          return new PrivateZone(name, { ...names, location, tags }, { ...opts, deletedWith: await group });
        });
    if (!zone && !vnet) return;
    const after = [zone, vnet, zone && !group ? this.pauseBeforeDeleting(zone) : undefined];
    void resources.make("zone-link", layout.zoneLink, { after }, ({ name, names, tags, opts }) => {
      const args = { ...names, location, tags, virtualNetwork: { id: layout.vnet.id }, registrationEnabled: false };
      return new (sdk.privateDns().VirtualNetworkLink)(name, args, opts);
    });
  }

  /**
   * Makes a destroy pause between deleting the link and deleting the zone, since the provider does not retry. It is for
   * a zone in a supplied resource group, which is not deleted along with that group.
   */
  private pauseBeforeDeleting(zone: Promise<pulumi.Resource>): Made {
    const args = { delete: `node -e "setTimeout(Function(), ${ZONE_PAUSE_MS})"` };
    return this.resources.add(
      async () => new Command(this.resources.nameOf("zone-pause"), args, { parent: this, dependsOn: await zone }),
    );
  }
}
