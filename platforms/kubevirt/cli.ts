import { isDeepStrictEqual } from "node:util";
import { USUAL_TYPES } from "../../components/hosted-cluster/publishing";
import { mapValues, pick, pruned } from "../../components/input/json";
import { ANY_VALUE, type CliPlatform, type PlatformAdoption } from "../../components/platform/cli";
import { convertKubeVirt } from "./convert";
import { type LiveKubeVirtCluster, UNSUPPORTED_VARIANTS } from "./spec";
import { movePatchToKey, VM_PATCH_ANNOTATION } from "./vm-patch";

const adopt: PlatformAdoption = {
  cluster({ live, cluster }) {
    const { spec }: LiveKubeVirtCluster = live;
    // The operator chose that domain. As a key, it would mean a cluster with a load balancer of its own.
    if (spec?.platform?.kubevirt?.baseDomainPassthrough) delete cluster.baseDomain;
    // Its owner has made the load balancer and the record by hand.
    else cluster.routerLoadBalancer = "none";
    if (
      isDeepStrictEqual(
        pruned(cluster.services),
        mapValues(USUAL_TYPES, (type) => ({ type })),
      )
    )
      delete cluster.services;
    movePatchToKey(cluster);
  },

  pool(keys, _, { metadata }) {
    keys.annotations = pick(metadata.annotations ?? {}, { [VM_PATCH_ANNOTATION]: true, [UNSUPPORTED_VARIANTS]: true });
    movePatchToKey(keys);
  },

  writtenBack: {
    "dns.baseDomain": ANY_VALUE,
    "platform.kubevirt.generateID": ANY_VALUE,
    "platform.kubevirt.compute.qosClass": "Burstable",
    "platform.kubevirt.networkInterfaceMultiqueue": "Enable",
  },
};

export const kubevirtCli: CliPlatform = { convert: convertKubeVirt, adopt };
