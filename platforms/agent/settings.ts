import type { z } from "zod";
import type { PlatformDefaults } from "../../components/hosted-cluster/settings";
import { host } from "../../components/input/addresses";
import {
  anyMap,
  dnsLabel,
  labelKey,
  labels,
  labelValue,
  matching,
  oneOf,
  text,
  textField,
} from "../../components/input/fields";
import { Invalid, show } from "../../components/input/invalid";
import { valueAt } from "../../components/input/json";
import { field, listOf, mapOf, optional, problemsOf, required, section } from "../../components/input/schema";
import type { PoolLimits } from "../../components/node-pool/settings";
import { minorRelease } from "./os-images";

export const AGENT_POOL_LIMITS: PoolLimits = {
  architectures: ["amd64", "arm64", "ppc64le"],
  defaultUpgradeType: "InPlace",
  insteadOfRemoveNodes: "Remove the node's host from the pool's `hosts` instead, and lower `replicas` if it is set.",
};

/** Returns a MAC in lower case with colons, whatever its case and separators, or undefined if it is not a MAC. */
export function normalizeMac(input: string): string | undefined {
  const digits = input.toLowerCase().replace(/[-:.\s]/g, "");
  return /^[0-9a-f]{12}$/.test(digits) ? digits.replace(/..(?!$)/g, "$&:") : undefined;
}

export const mac = textField((input) => {
  const normal = normalizeMac(input);
  if (!normal)
    throw new Invalid(`${show(input)} is not a MAC address. Write one in quotes, such as "52:54:00:ab:cd:01".`);
  return normal;
});

const selectorSchema = section({
  matchLabels: optional(labels, "Labels that an Agent must have."),
  matchExpressions: optional(
    listOf(
      section(
        {
          key: required(labelKey, "A label's key."),
          operator: required(oneOf(["In", "NotIn", "Exists", "DoesNotExist"]), "How it is compared."),
          values: optional(listOf(labelValue), "With In and NotIn: the values."),
        },
        ({ operator, values }, validator) => {
          if (validator.valid("operator", "values") && operator.endsWith("In") !== Boolean(values?.length))
            validator.refuse("values", "must be given with In and NotIn, and only with those.");
        },
      ),
    ),
    "Conditions on an Agent's labels.",
  ),
});

export type Selector = z.output<typeof selectorSchema>;

export const selectorOrNone = field<Selector | "none">({ type: ["object", "string"] }, (input) => {
  if (String(input).toLowerCase() === "none") return "none";
  const { data, error } = selectorSchema.safeParse(input);
  if (data) return data;
  const problems = problemsOf(error).map(({ key, message }) => `${key} ${message}`.trim());
  throw new Invalid(`${problems.join(" ")} Give a label selector, or \`none\`.`);
});

export const discoveryShape = {
  imageType: optional(
    oneOf(["minimal-iso", "full-iso"]),
    "Whether the ISO downloads its root file system, as it does unless set, or holds it.",
  ),
  osImageVersion: optional(minorRelease, "The release whose OS image hosts boot, in place of their oldest pool's."),
  additionalNTPSources: optional(listOf(host), "Time servers for the hosts."),
  kernelArguments: optional(listOf(matching(/^\S+$/, "one kernel argument")), "More kernel arguments for discovery."),
  overrides: optional(anyMap, "Merged over each InfraEnv's spec."),
};

export const nmStateSchema = section(
  {
    config: required(anyMap, "The host's network in nmstate's form: `interfaces`, `routes` and `dns-resolver`."),
    interfaces: optional(
      mapOf(text, mac),
      "The MAC of each Ethernet interface in `config`, by name. With only one, it is the host's `mac` unless set.",
    ),
  },
  ({ config, interfaces }, validator) => {
    if (!validator.valid("config", "interfaces")) return;
    const names = ethernetNames(config);
    if (names.length === 0 && !interfaces)
      validator.refuse(
        "config.interfaces",
        "has no entry with a `name` and `type: ethernet`. Add the host's interface.",
      );
    const unmapped = interfaces || names.length > 1 ? names.filter((name) => !interfaces?.[name]) : [];
    if (unmapped.length > 0) validator.refuse("interfaces", `has no MAC for ${unmapped.join(", ")}. Add each.`);
  },
);

export type NmState = z.output<typeof nmStateSchema>;

export function ethernetNames({ interfaces }: Record<string, unknown>): string[] {
  const entries: unknown[] = Array.isArray(interfaces) ? interfaces : [];
  return entries
    .filter((entry) => valueAt(entry, "type") === "ethernet")
    .map((entry) => String(valueAt(entry, "name")));
}

/** The MAC of each interface, by name. Without `interfaces`, the only Ethernet interface has the host's MAC, `own`. */
export function interfaceMacs({ config, interfaces }: NmState, own: string): Record<string, string> {
  return interfaces ?? Object.fromEntries(ethernetNames(config).map((only) => [only, own]));
}

export const hostname = dnsLabel.refine((name) => name !== "localhost", {
  error: "localhost cannot be a node's name. Choose another.",
});

export const approvalShape = {
  labels: optional(labels, "Labels for its Agent, such as those that the pool's own `agentLabelSelector` asks for."),
  installationDiskID: optional(text, "The disk to install on, by its id in the Agent's inventory."),
};

export const approvalSchema = section(approvalShape);

export type ApprovalSettings = z.output<typeof approvalSchema>;

export const AGENT_DEFAULTS: PlatformDefaults = { lacksLoadBalancer: true };
