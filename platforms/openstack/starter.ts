import {
  KUBECONFIG_FILE,
  MANAGEMENT_KEYS,
  OPERATOR_FROM_CLI,
  type Starter,
  USE_KUBECONFIG,
} from "../../components/platform/starter";

export const openstackStarter: Starter = {
  sdks: ["@pulumi/openstack"],
  files: { ...KUBECONFIG_FILE, "clouds.yaml": "your OpenStack project's credentials, in an entry named openstack" },
  signIn: [USE_KUBECONFIG],
  keys: `\
${MANAGEMENT_KEYS}
${OPERATOR_FROM_CLI}
  hypershift:openstack:
    # The entry in the clouds.yaml of whoever runs the stack. The clusters get that credential too. Before a colleague
    # or a workflow runs the stack, give the clusters one of their own:
    #   pulumi config set --secret --path hypershift:openstack.clusterCredentials.cloudsYaml < cluster-clouds.yaml
    cloud: openstack
    externalNetwork: public # CHANGE: the network that gives floating addresses
  hypershift:dns:
    # The run publishes each cluster's *.apps record. With \`provider: manual\` and no zone, it only prints the record.
    provider: designate
    zone: example.com # CHANGE: a zone that exists in Designate
  hypershift:clusters:
    # Each key is the name of a hosted cluster.
    web:
      baseDomain: example.com # CHANGE: the zone, or a domain below it
      release: 4.20.4
      nodePools:
        general:
          replicas: 2
          flavor: m1.large # CHANGE: a flavor of your cloud
`,
};
