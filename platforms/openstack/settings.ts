import type { PlatformDefaults } from "../../components/hosted-cluster/settings";
import { address, cidr, normalizeAddress } from "../../components/input/addresses";
import { certificates } from "../../components/input/credentials";
import { type Field, oneOf, path, secretField, text, textField, url, uuid } from "../../components/input/fields";
import { Invalid, show } from "../../components/input/invalid";
import {
  fileFor,
  listOf,
  optional,
  required,
  type Validator,
  section,
  withDefault,
} from "../../components/input/schema";
import type { PoolLimits } from "../../components/node-pool/settings";
import { type CredentialSettings, readCloud } from "./clouds";

export const OPENSTACK_DEFAULTS: PlatformDefaults = { machineNetwork: ["10.0.0.0/16"] };

export const OPENSTACK_POOL_LIMITS: PoolLimits = { architectures: ["amd64"], defaultUpgradeType: "Replace" };

const MOST_ADDITIONAL_PORTS = 10;

export const credentialsShape = {
  cloud: withDefault(text, "openstack", "The entry of clouds.yaml to use. `OS_CLOUD` never chooses it."),
  cloudsFile: optional(
    path,
    "A clouds.yaml, read with the secure.yaml beside it. Unless set, both are found as `openstack` finds them.",
  ),
  cloudsYaml: optional(secretField() as Field<string>, "The text of a clouds.yaml, in place of a file."),
  cloudsYamlFile: optional(
    fileFor("cloudsYaml").unwrap(),
    "A file that holds `cloudsYaml`. Unlike with `cloudsFile`, no secure.yaml is read.",
  ),
  caCert: optional(certificates, "The cloud's CA certificates, in place of the file that its `cacert` names."),
  caCertFile: fileFor("caCert"),
};

export function validateCredentials(settings: CredentialSettings, validator: Validator): void {
  if (!validator.valid("cloud", "cloudsFile", "cloudsYaml", "caCert")) return;
  if (settings.cloudsFile && settings.cloudsYaml)
    return validator.refuse("cloudsYaml", "is set together with cloudsFile. Keep one of the two.");
  validator.attempt(settings.cloudsYaml ? "cloudsYaml" : "cloudsFile", () => readCloud(settings));
}

export const credentialsSchema = section(credentialsShape, validateCredentials);

export const cloudShape = {
  ...credentialsShape,
  externalNetwork: optional(
    text,
    "The name or id of the network that gives floating addresses. Required if the cloud has several.",
  ),
  clusterCredentials: optional(
    credentialsSchema,
    "The credentials that clusters get, in place of the deployer's. Set it if different people or CI run the stack.",
  ),
};

export const cloudSchema = section(cloudShape, validateCredentials);

const checksum = textField((input) => {
  const hex = input
    .trim()
    .toLowerCase()
    .replace(/^sha256:/, "");
  if (!/^[0-9a-f]{64}$/.test(hex))
    throw new Invalid(`${show(input)} is not a SHA-256 checksum. Give the 64 digits that \`sha256sum\` prints.`);
  return hex;
});

export const imageSchema = section(
  {
    url: optional(
      url.refine(
        (link) => !new URL(link).username,
        "holds a login, which messages could show. Download the image, and give it as `file`.",
      ),
      "Where to download the qcow2 file, which may be gzipped.",
    ),
    file: optional(path, "A local qcow2 file, which may be gzipped. It is opened only to upload it."),
    sha256: required(checksum, "The checksum of the file, gzipped or unpacked. It identifies the image."),
  },
  (image, validator) => {
    if (validator.valid("url", "file") && !image.url === !image.file)
      validator.refuse("", "needs either url or file. Give exactly one.");
  },
);

export const imageChoiceShape = {
  image: optional(
    imageSchema,
    "An RHCOS image to upload for the nodes. With neither this nor `imageName`, the operator uploads one.",
  ),
  imageName: optional(text, "An image that is in Glance already. It is never deleted."),
};

export function validateImageChoice(
  { image, imageName }: { image?: unknown; imageName?: string },
  validator: Validator,
): void {
  if (image && imageName) validator.refuse("imageName", "is set together with image. Keep one of the two.");
}

const floatingIpChoice = textField((input) => {
  if (["create", "none"].includes(input.toLowerCase())) return input.toLowerCase();
  if (!address.safeParse(input).success) throw new Invalid(`${show(input)} is not create, none or an IP address.`);
  return normalizeAddress(input);
});

export const ownClusterShape = {
  dnsNameservers: optional(listOf(address), "Name servers for the nodes' subnet."),
  credentials: optional(
    credentialsSchema,
    "This cluster's cloud credentials, in place of `openstack.clusterCredentials`.",
  ),
};

export const openstackClusterShape = {
  ingressFloatingIP: optional(
    floatingIpChoice,
    "`create`, `none`, or a floating address of yours, which is never deleted. It is `create` in a stack with `dns`, and else `none`.",
  ),
  ...ownClusterShape,
};

const addressOrNetwork = textField((input) => cidr.safeParse(input).data ?? normalizeAddress(input));

export const machineShape = {
  flavor: required(text, "The name of the nodes' flavor."),
  availabilityZone: optional(text, "The nodes' compute zone."),
  additionalPorts: optional(
    listOf(
      section({
        networkID: required(uuid, "The network to attach."),
        vnicType: optional(text, "The kind of port, such as `direct` for SR-IOV."),
        allowedAddressPairs: optional(listOf(addressOrNetwork), "More addresses that may leave through the port."),
        portSecurityPolicy: optional(
          oneOf(["Enabled", "Disabled"]),
          "Whether port security is on, in place of the network's choice.",
        ),
      }),
    ).max(MOST_ADDITIONAL_PORTS, `has more than ${MOST_ADDITIONAL_PORTS} ports. Remove some.`),
    "More network ports for each node.",
  ),
};

export const machineSchema = section({
  ...machineShape,
  imageName: optional(text, "An image that is in Glance already, in place of `image`."),
});

export const openstackPoolShape = { ...machineShape, ...imageChoiceShape };
