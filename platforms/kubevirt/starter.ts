import {
  KUBECONFIG_FILE,
  MANAGEMENT_KEYS,
  OPERATOR_FROM_MCE,
  type Starter,
  USE_KUBECONFIG,
} from "../../components/platform/starter";

export const kubevirtStarter: Starter = {
  sdks: [],
  files: KUBECONFIG_FILE,
  signIn: [USE_KUBECONFIG],
  keys: `\
${MANAGEMENT_KEYS}
${OPERATOR_FROM_MCE}
  hypershift:clusters:
    # Each key is the name of a hosted cluster. With no baseDomain, its routes lie under the management cluster's *.apps,
    # whose router must allow wildcard routes.
    web:
      release: 4.20.4
      nodePools:
        # Each node is a VM on the management cluster's OpenShift Virtualization.
        general:
          replicas: 2
          cores: 4
          memory: 16Gi
          rootVolume:
            size: 64Gi
`,
};
