import type { z } from "zod";
import { ipv4, ipv4Network, isInNetwork } from "../../../components/input/addresses";
import { withoutLineEnd } from "../../../components/input/credentials";
import {
  anyMap,
  boolean,
  type Field,
  integer,
  matching,
  oneOf,
  port,
  secretField,
  text,
  textField,
  url,
} from "../../../components/input/fields";
import { Invalid, show } from "../../../components/input/invalid";
import {
  field,
  fileFor,
  listOf,
  optional,
  required,
  section,
  type Section,
  withDefault,
} from "../../../components/input/schema";
import { remotePath, sshShape } from "../../../components/input/ssh";
import { validateCredentials, credentialsShape } from "../../openstack/public/credentials";

export const bmcSchema = section({
  address: required(
    matching(
      /^[a-z0-9]+-virtualmedia(\+https?)?:\/\/[^\s@]+$/,
      "a virtual-media address with no password, such as redfish-virtualmedia://bmc.example.com/redfish/v1/Systems/1",
    ),
    "The BMC's Redfish address.",
  ),
  username: required(text, "The BMC's user."),
  password: required(secretField(withoutLineEnd), "That user's password."),
  passwordFile: fileFor("password"),
  disableCertificateVerification: optional(boolean, "Whether to accept any certificate from the BMC."),
  bootMode: optional(oneOf(["UEFI", "UEFISecureBoot", "legacy"]), "How the machine boots. It is UEFI unless set."),
  rootDeviceHints: optional(anyMap, "Which disk to install on, such as `deviceName: /dev/sda`."),
});

const bastionShape = {
  address: required(ipv4, "The bastion's address on the hosts' subnet."),
  dhcpConfigFile: withDefault(remotePath, "/etc/dhcp/dhcpd.conf", "On the bastion: the configuration of ISC dhcpd."),
  tftpDirectory: withDefault(remotePath, "/var/lib/tftpboot", "On the bastion: what TFTP serves."),
  httpDirectory: withDefault(remotePath, "/var/www/html", "On the bastion: what HTTP serves."),
  httpPort: withDefault(port, 80, "The port on which it does."),
  setUp: optional(
    section({
      subnet: required(ipv4Network, "The hosts' subnet."),
      gateway: required(ipv4, "Their router."),
      nameservers: required(listOf(ipv4).min(1, "is empty. Name a server."), "Their name servers."),
      mtu: optional(integer(576, 9000), "Their MTU, such as 1450 on PowerVS."),
    }),
    "Installs and starts DHCP, TFTP and HTTP on a bastion with RHEL 8 or 9. Without it, they must run already.",
  ),
};

export const bastionSchema: Section<typeof sshShape & typeof bastionShape> = section(
  { ...sshShape, ...bastionShape },
  ({ setUp, httpPort, address: own }, validator) => {
    if (setUp && validator.valid("address", "setUp")) {
      for (const [key, given] of Object.entries({ address: own, "setUp.gateway": setUp.gateway })) {
        if (!isInNetwork(given, setUp.subnet))
          validator.refuse(key, `${given} is not in setUp.subnet, ${setUp.subnet}. Correct one of the two.`);
      }
    }
    if (setUp && validator.valid("httpPort") && httpPort !== 80)
      validator.refuse("httpPort", "is not 80, on which the server from setUp listens. Remove one of the two.");
  },
);

export type BastionSettings = z.output<typeof bastionSchema>;

const processors: Field<number> = field({ type: "number" }, (input) => {
  const count = typeof input === "object" ? NaN : Number(input);
  if (count > 0 && Number.isInteger(count * 4)) return count;
  throw new Invalid(`${show(input)} is not a number of cores in steps of 0.25.`);
});

const machineType = textField((input) => {
  if (/^[a-z]\d+\w*$/i.test(input.trim())) return input.trim().toLowerCase();
  throw new Invalid(`${show(input)} is not a machine type such as s1022.`);
});

export const powervsMachineSchema = section(
  {
    memoryGiB: withDefault(integer(8, 30_000), 16, "The instance's memory."),
    processors: withDefault(processors, 0.5, "Its cores."),
    procType: withDefault(oneOf(["shared", "capped", "dedicated"]), "shared", "How it has them."),
    sysType: withDefault(machineType, "s922", "Its machine type."),
    storageType: optional(text, "Its storage tier, such as `tier1`, in place of the image's."),
    ipAddress: optional(ipv4, "Its address, in place of a free one."),
  },
  (machine, validator) => {
    if (machine.procType === "dedicated" && validator.valid("processors") && !Number.isInteger(machine.processors))
      validator.refuse("processors", "is a share of a core, and dedicated cores are whole. Round it.");
  },
);

export const workspaceSchema = section({
  workspace: required(
    matching(
      /^crn:v1:[\w-]+:[\w-]+:power-iaas:[a-z0-9-]+:a\/\w+:[\w-]+::$/,
      "a workspace's CRN, such as crn:v1:bluemix:public:power-iaas:dal10:a/<account>:<id>::",
    ),
    "The CRN of the workspace.",
  ),
  subnet: required(text, "The name or id of the subnet that the bastion serves."),
  image: required(text, "The name or id of an image whose boot volume is empty."),
  apiKey: optional(
    secretField((key) => key.trim()),
    "An IBM Cloud API key, in place of the caller's `IBMCLOUD_API_KEY`.",
  ),
  apiKeyFile: fileFor("apiKey"),
  endpoint: optional(url, "The PowerVS API, in place of `IBMCLOUD_PI_API_ENDPOINT` or the region's public one."),
  iamEndpoint: optional(url, "The IAM API, in place of `IBMCLOUD_IAM_API_ENDPOINT` or the public one."),
});

const powervcShape = {
  network: required(text, "The name or id of the network that the bastion serves."),
  image: required(text, "The name or id of an image whose boot volume is empty."),
};

export const powervcSchema: Section<typeof credentialsShape & typeof powervcShape> = section(
  { ...credentialsShape, ...powervcShape },
  validateCredentials,
);

export const powervcMachineSchema = section({
  flavor: required(text, "The name or id of the server's compute template."),
  availabilityZone: optional(text, "Its host group, or `:<host>` for one machine."),
  ipAddress: optional(ipv4, "Its address, in place of a free one."),
});
