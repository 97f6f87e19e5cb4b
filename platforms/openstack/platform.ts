import type { z } from "zod";
import type { ClusterPart } from "../../components/hosted-cluster/claim";
import { publishedServices } from "../../components/hosted-cluster/manifest";
import type { Attachment, ClusterPlatform } from "../../components/hosted-cluster/platform";
import { UUID } from "../../components/input/fields";
import { valueAt, withoutEmpty } from "../../components/input/json";
import { type Section, section } from "../../components/input/schema";
import { type KubeObject, secretText } from "../../components/kubernetes/objects";
import { lacksOpenShift, lacksOvn } from "../../components/management/requirements";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { allReady, type ComponentArgs, parseSettings, type Ready } from "../../components/run/component";
import { PENDING } from "../../components/run/pending";
import { afterDeclarations } from "../../components/run/values";
import { OPENSTACK_CLUSTER_RULES, OPENSTACK_POOL_RULES } from "./change-rules";
import { readCloud } from "./clouds";
import {
  CLOUDS_ENTRY,
  CLUSTER_CLOUD_NAME,
  credentialsData,
  keptCredentials,
  missingDomain,
} from "./cluster-credentials";
import { openstackClusterConcerns, openstackPoolConcerns } from "./concerns";
import { imageOf } from "./image-users";
import type { IngressFloatingIp } from "./ingress-floating-ip";
import type { OpenStackCloud } from "./openstack-cloud";
import type { GlanceImage, RhcosImage } from "./rhcos-image";
import { machineSchema, OPENSTACK_DEFAULTS, OPENSTACK_POOL_LIMITS, ownClusterShape } from "./settings";

const OLDEST_MANAGEMENT_RELEASE = "4.17";

const ownSchema: Section<typeof ownClusterShape> = section(ownClusterShape);

export interface OpenStackClusterArgs extends Readonly<z.input<typeof ownSchema>>, ComponentArgs {
  /** The cloud and project. */
  readonly cloud: OpenStackCloud;
  /**
   * The router's address.
   * @default one that the cluster picks when it runs
   */
  readonly ingress?: IngressFloatingIp;
  /**
   * What publishes `*.apps`, such as a `DnsRecords`. With it, `up` waits for the whole installation.
   * @default none: `up` waits for the control plane and the nodes
   */
  readonly ingressRecords?: { readonly ready: Ready } & Partial<ClusterPart>;
}

/** The `platform` of a HostedCluster on OpenStack. */
export function openstackCluster({
  cloud,
  ingress,
  ingressRecords,
  configKey = "openstackCluster",
  ...args
}: OpenStackClusterArgs): ClusterPlatform {
  const { credentials, dnsNameservers } = parseSettings(ownSchema, args, configKey);
  const ownCredentials = credentials && readCloud(credentials);
  if (ownCredentials) cloud.checkCredentials(`${configKey}.credentials`, ownCredentials);
  const account = ownCredentials ?? cloud.clusterCredentials;
  const cloudCredentials: Attachment = {
    role: "cloudCredentials",
    suffix: "cloud-credentials",
    kind: "Secret",
    type: "Opaque",
    data: credentialsData(account),
    overLive: (live, warn) => keptCredentials(account, secretText(live, CLOUDS_ENTRY), warn),
  };
  const { chosenNetwork } = cloud;
  const network = cloud.externalNetwork();
  const networkId =
    chosenNetwork &&
    (UUID.test(chosenNetwork) ? chosenNetwork.toLowerCase() : network.then((found) => found?.id ?? PENDING));
  void cloud.inspect(cloud.key, "its load balancers", async (api, report) => {
    if (api.endpoint("load-balancer")) return;
    report.warn(
      cloud.key,
      "the cloud lists no Octavia service, so a cluster's router gets no load balancer. Provide ingress another way.",
    );
  });

  return {
    spec: (nameOf) => ({
      services: publishedServices({
        APIServer: { type: "LoadBalancer" },
        Ignition: { type: "Route" },
        Konnectivity: { type: "Route" },
        OAuthServer: { type: "Route" },
      }),
      platform: withoutEmpty({
        type: "OpenStack",
        openstack: {
          identityRef: { name: nameOf(cloudCredentials), cloudName: CLUSTER_CLOUD_NAME },
          externalNetwork: { id: networkId },
          ingressFloatingIP: ingress?.address,
          managedSubnets: dnsNameservers?.length ? [{ dnsNameservers }] : undefined,
        },
      }),
    }),
    defaults: OPENSTACK_DEFAULTS,
    rules: OPENSTACK_CLUSTER_RULES,
    needs: allReady(ingress?.ready, ingressRecords?.ready),
    // Records that the user's own code publishes have no key, and are the user's to keep.
    parts: [ingress, ingressRecords].flatMap((part) => (part?.key ? [{ key: part.key, claim: part.claim }] : [])),
    leftToDo: ingressRecords
      ? undefined
      : `point its \`*.apps\` name at ${ingress ? "its ingress address" : "the address of its Service openshift-ingress/router-default"} in DNS`,
    concerns: (settings) => openstackClusterConcerns(settings, account),
    async checkNew(live, report, key) {
      const domainProblem = missingDomain(account);
      if (domainProblem) report.warn(`${key}.credentials`, domainProblem);
      if (await ingress?.attached)
        report.error(`${key}.ingressFloatingIP`, "is attached to a port already. Detach it, or choose a free address.");
      for (const lack of [await lacksOpenShift(live, OLDEST_MANAGEMENT_RELEASE), await lacksOvn(live)]) {
        if (lack) report.error("management", lack);
      }
    },
  };
}

export interface OpenStackPoolArgs extends Readonly<z.input<typeof machineSchema>> {
  /** The cloud and project. */
  readonly cloud: OpenStackCloud;
  /**
   * An image that this stack uploads.
   * @default `imageName`, or else the one that the operator uploads
   */
  readonly image?: RhcosImage;
}

/** The `platform` of a NodePool on OpenStack. */
export function openstackPool({ cloud, image, ...args }: OpenStackPoolArgs): PoolPlatform {
  const { flavor, imageName, availabilityZone, additionalPorts } = parseSettings(machineSchema, args, "openstackPool");
  const ports = additionalPorts?.map(({ networkID, allowedAddressPairs, ...rest }) => ({
    network: { id: networkID },
    allowedAddressPairs: allowedAddressPairs?.map((ipAddress) => ({ ipAddress })),
    ...rest,
  }));
  // Which upload of an image a pool uses depends on the live pool, which `check` names once the spec has been read.
  // Pools that share this platform share the name, so a new one follows the others.
  const uploads: Promise<string>[] = [];
  const uploadName =
    image &&
    afterDeclarations().then(
      async () => (await Promise.all(uploads)).find((name) => name !== image.imageName) ?? image.imageName,
    );
  return {
    spec: withoutEmpty({
      type: "OpenStack",
      openstack: { flavor, imageName: uploadName ?? imageName, availabilityZone, additionalPorts: ports },
    }),
    limits: OPENSTACK_POOL_LIMITS,
    rules: OPENSTACK_POOL_RULES,
    uses: image?.ready,
    concerns: (settings) => openstackPoolConcerns(settings, availabilityZone),
    check(key, existing, pool) {
      if (image) uploads.push(image.addPool(key, pool));
      if (pool.claim.retains) warnOfLeftImage(cloud, uploadName ?? imageName, key, existing);
      checkFlavor(cloud, flavor, key, existing);
      if (imageName && !image) checkImage(cloud, imageName, key, existing);
    },
  };
}

type Existing = Promise<KubeObject | undefined>;

/** What a pool has used all along and the cloud has since retired must not block changes to other things. */
async function severity(existing: Existing, field: string, value: string): Promise<"warn" | "error"> {
  return valueAt((await existing)?.spec, `platform.openstack.${field}`) === value ? "warn" : "error";
}

function checkFlavor(cloud: OpenStackCloud, flavor: string, key: string, existing: Existing): void {
  void cloud.inspect(cloud.key, "its flavors", async (api, report) => {
    const names = (await api.list<{ name: string }>("compute", "flavors")).map(({ name }) => name);
    const { length } = names.filter((name) => name === flavor);
    if (length === 1) return;
    const choices = [...new Set(names)].filter((name) => name !== flavor).slice(0, 20);
    report[await severity(existing, "flavor", flavor)](
      `${key}.flavor`,
      `the cloud has ${length || "no"} flavors named "${flavor}". Choose one such as ${choices.join(", ")}.`,
    );
  });
}

/** The state has been told to keep the images of a retained cluster, and learns nothing new of one that it drops. */
function warnOfLeftImage(
  cloud: OpenStackCloud,
  wanted: Promise<string> | string | undefined,
  key: string,
  existing: Existing,
): void {
  void cloud.inspect(cloud.key, "its images", async (api, report) => {
    const name = imageOf(await existing);
    if (!name || name === (await wanted)) return;
    const [left] = await api.list<GlanceImage>("image", "images", { name });
    if (!left?.tags?.includes(cloud.mark("image"))) return;
    report.warn(
      key,
      `its cluster is retained, so its old image stays. Once no pool uses it, run \`openstack image delete ${name}\`.`,
    );
  });
}

function checkImage(cloud: OpenStackCloud, name: string, key: string, existing: Existing): void {
  void cloud.inspect(cloud.key, "its images", async (api, report) => {
    const images = await api.list<GlanceImage>("image", "images", { name });
    const [only] = images;
    if (only?.tags?.includes(cloud.mark("image"))) {
      report.error(
        `${key}.imageName`,
        `this stack uploaded "${name}", and deletes it once no \`image\` asks for it. Use \`image\`.`,
      );
    } else if (images.length !== 1 || only?.status !== "active") {
      const found =
        images.length === 1
          ? `the image "${name}" is ${only?.status}`
          : `Glance has ${images.length || "no"} images named "${name}"`;
      report[await severity(existing, "imageName", name)](
        `${key}.imageName`,
        `${found}. Name exactly one active image.`,
      );
    }
  });
}
