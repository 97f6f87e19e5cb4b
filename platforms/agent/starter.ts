import {
  KUBECONFIG_FILE,
  MANAGEMENT_KEYS,
  OPERATOR_FROM_MCE,
  SSH_KEY_FILE,
  type Starter,
  USE_KUBECONFIG,
} from "../../components/platform/starter";

export const agentStarter: Starter = {
  sdks: [],
  files: { ...KUBECONFIG_FILE, ...SSH_KEY_FILE },
  signIn: [USE_KUBECONFIG],
  keys: `\
  hypershift:sshKeyFile: id_ed25519.pub
${MANAGEMENT_KEYS}
${OPERATOR_FROM_MCE}
  hypershift:agent:
    # The RHCOS from which the hosts' discovery image is made.
    osImages:
      - mirrorVersion: 4.20.0
  hypershift:dns:
    # The run prints the records for you to publish. With rfc2136, designate or azure, it publishes them itself.
    provider: manual
  hypershift:clusters:
    # Each key is the name of a hosted cluster.
    web:
      baseDomain: example.com # CHANGE: a domain that the hosts resolve
      release: 4.20.4
      apiServerAddress: 192.0.2.10 # CHANGE: the address of a node of the management cluster
      networking:
        machineNetwork: [192.0.2.0/24] # CHANGE: the hosts' network
      ingress:
        address: 192.0.2.250 # CHANGE: a free address on that network, for *.apps
      nodePools:
        general:
          # You boot each host from the image that the run names. Give a host a \`bmc\`, and the run boots it.
          hosts:
            web-0:
              mac: "52:54:00:00:00:a0" # CHANGE: the host's MAC address
            web-1:
              mac: "52:54:00:00:00:a1" # CHANGE: the host's MAC address
`,
};
