import type { Input } from "@pulumi/pulumi";
import { KeyTable, outsideSpec, refused, Rows, via } from "../../components/changes/key-table";
import type { JsonObject } from "../../components/input/json";
import type { SettingsOf } from "../../components/input/schema";
import type { WithInputs } from "../../components/run/late-input";
import { CLUSTER_CLOUD_NAME } from "./cluster-credentials";
import type { openstackClusterShape, openstackPoolShape } from "./settings";
import type { OpenStackClusterSpec, OpenStackPoolSpec } from "./spec";

const OPENSTACK = "platform.openstack";

const reason = "the API accepts the change, but the operator cannot apply it to a cluster that exists";

type ClusterKeys = SettingsOf<typeof openstackClusterShape> & {
  openstack?: { externalNetwork?: string };
  objectNames?: { cloudCredentials?: string };
  overrides?: JsonObject;
};

interface ClusterContext {
  readonly credentialsSecret: string;
  readonly externalNetworkId?: Input<string>;
  readonly ingressAddress?: Input<string>;
}

const cluster = new Rows<OpenStackClusterSpec, ClusterContext>();

export const OPENSTACK_CLUSTER_KEYS = new KeyTable<ClusterKeys, ClusterContext>({
  ingressFloatingIP: cluster.converted(
    `${OPENSTACK}.ingressFloatingIP`,
    refused({ reason: "the operator reads the address only once, and would ignore the change" }),
    { write: (_, { ingressAddress }) => ingressAddress, read: (address) => address ?? "none" },
  ),
  openstack: {
    externalNetwork: cluster.converted(`${OPENSTACK}.externalNetwork`, refused({ inStack: true, reason }), {
      write: (_, { externalNetworkId: id }) => ({ id }),
      read: (network) => network?.id ?? network?.filter?.name,
    }),
  },
  dnsNameservers: cluster.converted(`${OPENSTACK}.managedSubnets`, refused({ reason }), {
    write: (dnsNameservers) => (dnsNameservers?.length ? [{ dnsNameservers }] : undefined),
    read: (subnets) => subnets?.[0]?.dnsNameservers,
  }),
  credentials: outsideSpec(),
  objectNames: {
    cloudCredentials: cluster.converted(`${OPENSTACK}.identityRef`, refused({ reason }), {
      write: (_, { credentialsSecret: name }) => ({ name, cloudName: CLUSTER_CLOUD_NAME }),
      read: (secret) => secret?.name,
    }),
  },
  overrides: cluster.overridden(OPENSTACK, refused({ reason })),
});

type OwnPoolSettings = SettingsOf<typeof openstackPoolShape>;

/** A pool's settings, in which a program may give a port's network as an output. */
export type PoolValues = Omit<OwnPoolSettings, "additionalPorts"> & {
  additionalPorts?: WithInputs<NonNullable<OwnPoolSettings["additionalPorts"]>[number], "networkID">[];
};

const pool = new Rows<OpenStackPoolSpec, { readonly imageName?: Input<string> }>();

export const OPENSTACK_POOL_KEYS = new KeyTable<PoolValues, { imageName?: Input<string> }>({
  flavor: pool.same(`${OPENSTACK}.flavor`, "machines"),
  image: pool.converted(`${OPENSTACK}.imageName`, "machines", {
    write: (_, { imageName }) => imageName,
    readInto: "imageName",
  }),
  imageName: via("image"),
  availabilityZone: pool.same(`${OPENSTACK}.availabilityZone`, { effect: "machines", ignoredInPlace: true }),
  additionalPorts: pool.converted(`${OPENSTACK}.additionalPorts`, "machines", {
    write: (ports) =>
      ports?.map(({ networkID, allowedAddressPairs, ...rest }) => ({
        network: { id: networkID },
        allowedAddressPairs: allowedAddressPairs?.map((ipAddress) => ({ ipAddress })),
        ...rest,
      })),
    read: (ports) =>
      ports?.map(({ network, vnicType, allowedAddressPairs, portSecurityPolicy }) => ({
        networkID: network?.id,
        vnicType,
        allowedAddressPairs: allowedAddressPairs?.map(({ ipAddress }) => ipAddress),
        portSecurityPolicy,
      })),
  }),
});
