import type { NewerFields } from "../../components/crds/newer-fields";
import type { HostedClusterSpec } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool, NodePoolSpec } from "../../components/hypershift/node-pool-api";

// What OpenStack adds to the specs of a HostedCluster and a NodePool.

export type OpenStackClusterSpec = HostedClusterSpec & {
  platform?: {
    openstack?: {
      identityRef?: { name: string; cloudName: string };
      externalNetwork?: { id?: string; filter?: { name?: string } };
      ingressFloatingIP?: string;
      managedSubnets?: { dnsNameservers?: string[] }[];
    };
  };
};

export type OpenStackPoolSpec = NodePoolSpec & {
  platform?: {
    openstack?: {
      flavor?: string;
      imageName?: string;
      availabilityZone?: string;
      additionalPorts?: {
        network?: { id?: string };
        vnicType?: string;
        allowedAddressPairs?: { ipAddress: string }[];
        portSecurityPolicy?: string;
      }[];
    };
  };
};

export type LiveOpenStackPool = LivePool<OpenStackPoolSpec>;

export const OPENSTACK_NEWER_FIELDS: NewerFields = { techPreview: ["platform.openstack"] };
