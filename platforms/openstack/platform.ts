import type { z } from "zod";
import type { ClusterPart } from "../../components/hosted-cluster/claim";
import { publishedServices } from "../../components/hosted-cluster/manifest";
import type { Attachment, ClusterPlatform } from "../../components/hosted-cluster/platform";
import type { HostedClusterSpec } from "../../components/hypershift/hosted-cluster-api";
import { refusedIfNew } from "../../components/input/concerns";
import { UUID } from "../../components/input/fields";
import { deepMerge, withoutEmpty } from "../../components/input/json";
import { section, type Section } from "../../components/input/schema";
import { secretText } from "../../components/kubernetes/objects";
import { lacksOpenShift, lacksOvn } from "../../components/management/requirements";
import { allReady, type ComponentArgs, parseSettings, type Ready } from "../../components/run/component";
import { UNKNOWN } from "../../components/run/unknown";
import { OPENSTACK_BACKUP } from "./backup";
import { readCloud } from "./clouds";
import { CLOUDS_ENTRY, credentialsData, keptCredentials, missingDomain } from "./cluster-credentials";
import { openstackClusterConcerns } from "./concerns";
import type { IngressFloatingIp } from "./ingress-floating-ip";
import type { OpenStackCloud } from "./openstack-cloud";
import { OPENSTACK_DEFAULTS, ownClusterShape } from "./settings";
import { OPENSTACK_NEWER_FIELDS } from "./spec";
import { OPENSTACK_CLUSTER_KEYS } from "./spec-keys";

const OLDEST_MANAGEMENT_RELEASE = "4.17";

const ATTACHED = "is attached to a port already. Detach it, or choose a free address.";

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
  const externalNetworkId =
    chosenNetwork &&
    (UUID.test(chosenNetwork) ? chosenNetwork.toLowerCase() : network.then((found) => found?.id ?? UNKNOWN));
  void cloud.inspect(cloud.key, "its load balancers", async (api, report) => {
    if (api.endpoint("load-balancer")) return;
    report.warn(
      cloud.key,
      "the cloud lists no Octavia service, so a cluster's router gets no load balancer. Provide ingress another way.",
    );
  });

  const fixed: HostedClusterSpec = {
    services: publishedServices({
      APIServer: { type: "LoadBalancer" },
      Ignition: { type: "Route" },
      Konnectivity: { type: "Route" },
      OAuthServer: { type: "Route" },
    }),
    platform: { type: "OpenStack" },
  };
  return {
    spec(nameOf) {
      const context = {
        credentialsSecret: nameOf(cloudCredentials),
        externalNetworkId,
        ingressAddress: ingress?.address,
      };
      return deepMerge(fixed, withoutEmpty(OPENSTACK_CLUSTER_KEYS.write({ dnsNameservers }, context)));
    },
    newerFields: OPENSTACK_NEWER_FIELDS,
    backup: OPENSTACK_BACKUP,
    defaults: OPENSTACK_DEFAULTS,
    rules: OPENSTACK_CLUSTER_KEYS.rules,
    needs: allReady(ingress?.ready, ingressRecords?.ready),
    // Records that the user's own code publishes have no key, and are the user's to keep.
    parts: [ingress, ingressRecords].flatMap((part) => (part?.key ? [{ key: part.key, claim: part.claim }] : [])),
    leftToDo: ingressRecords
      ? undefined
      : `point its \`*.apps\` name at ${ingress ? "its ingress address" : "the address of its Service openshift-ingress/router-default"} in DNS`,
    concerns: (settings) => openstackClusterConcerns(settings, account),
    // The router of a cluster that runs holds the address itself, so this counts only for a new one.
    lateConcerns: async (_, isNew) =>
      isNew && (await ingress?.attachedLate) ? [refusedIfNew("ingressFloatingIP", ATTACHED)] : [],
    async checkNew(live, report, key) {
      const domainProblem = missingDomain(account);
      if (domainProblem) report.warn(`${key}.credentials`, domainProblem);
      if (await ingress?.attached) report.error(`${key}.ingressFloatingIP`, ATTACHED);
      for (const lack of [await lacksOpenShift(live, OLDEST_MANAGEMENT_RELEASE), await lacksOvn(live)]) {
        if (lack) report.error("management", lack);
      }
    },
  };
}
