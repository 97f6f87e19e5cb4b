import { isDeepStrictEqual } from "node:util";
import { UUID } from "../../components/input/fields";
import { Invalid } from "../../components/input/invalid";
import { type JsonObject, setAt } from "../../components/input/json";
import { UNREADABLE_SECRET } from "../../components/input/schema";
import type { CliPlatform, PlatformAdoption, PlatformConversion } from "../../components/platform/cli";
import { type Draft, flag, pairsOf, parseBoolean } from "../../components/platform/flags";
import { cloudNames } from "./clouds";

function additionalPort(text: string): JsonObject {
  const given = pairsOf(text.split(","), ":");
  const { "network-id": networkID, "vnic-type": vnicType, "address-pairs": pairs, ...rest } = given;
  const { "disable-port-security": insecure = "false", ...unknown } = rest;
  if (!networkID || Object.keys(unknown).length > 0) {
    throw new Invalid("takes network-id, and may take vnic-type, disable-port-security and address-pairs. Correct it.");
  }
  return {
    networkID,
    vnicType: vnicType || undefined,
    allowedAddressPairs: pairs ? pairs.split("-") : undefined,
    portSecurityPolicy: parseBoolean(insecure) ? "Disabled" : undefined,
  };
}

function networkReference(network: string): JsonObject {
  return UUID.test(network) ? { id: network } : { id: null, filter: { name: network } };
}

/** Guesses the entry of the caller's clouds.yaml, since the cluster's own Secret does not say which it came from. */
function likelyCloud(): string {
  const [only, ...others] = cloudNames();
  return process.env.OS_CLOUD || (only && others.length === 0 ? only : "openstack");
}

/** The first command names the stack's cloud. A cluster that differs keeps its own credentials and network. */
function reconcile([first, ...others]: readonly Draft[]): void {
  const { externalNetwork: sharedNetwork, ...sharedCredentials } = (first?.stack.openstack ?? {}) as JsonObject;
  for (const draft of others) {
    const { externalNetwork, ...credentials } = draft.stack.openstack as JsonObject;
    delete draft.stack.openstack;
    if (externalNetwork !== sharedNetwork) {
      const own = externalNetwork ? networkReference(String(externalNetwork)) : null;
      setAt(draft.cluster, "overrides.platform.openstack.externalNetwork", own);
    }
    if (isDeepStrictEqual(credentials, sharedCredentials)) continue;
    draft.cluster.credentials = credentials;
    draft.note(
      `${draft.name} has other credentials than ${first?.name}. Flavors, images and addresses are looked up in one project, so give it its own stack if it is in another.`,
    );
  }
}

const convert: PlatformConversion = {
  clusterFlags: {
    "openstack-cloud": flag.text("stack.openstack.cloud"),
    "openstack-credentials-file": flag.text("stack.openstack.cloudsFile"),
    "openstack-ca-cert-file": flag.text("stack.openstack.caCertFile"),
    "openstack-external-network-name": flag.text("stack.openstack.externalNetwork"),
    "openstack-external-network-id": flag.text("stack.openstack.externalNetwork"),
    "openstack-ingress-floating-ip": flag.text("cluster.ingressFloatingIP"),
    "openstack-dns-nameservers": flag.list("cluster.dnsNameservers"),
    "openstack-image-retention-policy": flag.ignored(
      "text",
      "upstream removed it. To keep an image, name it in imageName",
    ),
    "openstack-ingress-provider": flag.ignored("text", "upstream removed it, and ingress always uses Octavia"),
  },
  poolFlags: {
    "openstack-node-flavor": flag.text("pool.flavor"),
    "openstack-node-image-name": flag.text("pool.imageName"),
    "openstack-node-availability-zone": flag.text("pool.availabilityZone"),
    "openstack-node-additional-port": flag.repeated("pool.additionalPorts", (ports) => ports.map(additionalPort)),
  },
  variables: ["OS_CLOUD", "OS_CLIENT_CONFIG_FILE"],
  finish({ creates, stack, variables }) {
    if (creates === "nodepool") return;
    const cloudsFile = variables.get("OS_CLIENT_CONFIG_FILE");
    const fromVariables = { cloud: variables.get("OS_CLOUD") || "openstack", ...(cloudsFile && { cloudsFile }) };
    stack.openstack = { ...fromVariables, ...(stack.openstack as JsonObject | undefined) };
  },
  reconcile,
};

const adopt: PlatformAdoption = {
  cluster({ stack, note }) {
    const cloud = likelyCloud();
    stack.openstack = { cloud, ...(stack.openstack as JsonObject | undefined) };
    note(`openstack.cloud is "${cloud}". Check that it is your clouds.yaml's entry for this cluster's project.`);
  },
  placeholders: { openstack: { cloudsYaml: UNREADABLE_SECRET } },
};

export const openstackCli: CliPlatform = { convert, adopt };
