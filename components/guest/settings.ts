import { address } from "../input/addresses";
import { certificates, privateKey } from "../input/credentials";
import { anyMap, dnsLabel, labels, objectName, oneOf, text } from "../input/fields";
import { keyPairProblem } from "../input/key-pair";
import { fileFor, listOf, mapOf, optional, section, type SettingsOf, withDefault } from "../input/schema";
import { manifestSource } from "./manifest-files";

// The keys for what goes inside a hosted cluster, which HyperShift calls the guest.

const ingressSchema = section(
  {
    address: optional(
      address,
      "On bare metal and libvirt: a free address in the nodes' network. MetalLB gives it to the router, and `*.apps` points at it.",
    ),
    nodeSelector: optional(
      labels,
      "Labels of the nodes that may announce that address. Set it if only some nodes are on its network.",
    ),
    certificate: optional(certificates, "The router's certificate for `*.apps` and its chain, in PEM form."),
    certificateFile: fileFor("certificate"),
    privateKey: optional(privateKey, "Its key, in PEM form."),
    privateKeyFile: fileFor("privateKey"),
  },
  ({ address: own, nodeSelector, certificate, privateKey: key }, validator) => {
    if (nodeSelector && !own) validator.refuse("nodeSelector", "has no effect without `address`. Remove it.");
    if (!validator.valid("certificate", "privateKey")) return;
    if (!certificate !== !key)
      validator.refuse(
        certificate ? "privateKey" : "certificate",
        "is required, since `certificate` and `privateKey` go together. Add it.",
      );
    const problem = certificate && keyPairProblem(certificate, key);
    if (problem) validator.refuse("privateKey", problem);
  },
);

const EVERYBODY = ["system:anonymous", "system:unauthenticated", "system:authenticated", "system:authenticated:oauth"];

const subject = text.refine((name) => !EVERYBODY.includes(name), {
  error: "would make everybody an administrator. Name a group of your identity provider.",
});

const accessSchema = section({
  clusterAdmins: optional(
    section({
      users: optional(listOf(subject), "Users, by the name under which they sign in."),
      groups: optional(listOf(subject), "Groups, such as those of an identity provider."),
    }),
    "Who has the role cluster-admin.",
  ),
});

/** OpenShift makes this namespace with an OperatorGroup for all namespaces. */
export const GLOBAL_OPERATORS = "openshift-operators";

export const subscriptionShape = {
  channel: optional(text, "Its channel, in place of the package's default."),
  namespace: optional(
    dnsLabel,
    "Its namespace, which is made if absent and never deleted. It is openshift-operators unless set, and metallb-system for MetalLB.",
  ),
  operatorGroup: optional(
    oneOf(["OwnNamespace", "AllNamespaces", "existing"]),
    "What the OperatorGroup that is made for it covers, or `existing` if the namespace has one. It is OwnNamespace unless set, apart from openshift-operators, MetalLB and GitOps.",
  ),
  source: withDefault(objectName, "redhat-operators", "The CatalogSource that has it."),
  sourceNamespace: withDefault(dnsLabel, "openshift-marketplace", "The namespace of that CatalogSource."),
  startingCSV: optional(text, "The version to install first, in place of the channel's newest."),
  installPlanApproval: optional(
    oneOf(["Automatic", "Manual"]),
    "With Manual, `up` waits until somebody approves the installation.",
  ),
  config: optional(anyMap, "The Subscription's `config`, such as the operator's variables and tolerations."),
};

export type SubscriptionSettings = SettingsOf<typeof subscriptionShape>;

export const guestShape = {
  ingress: optional(ingressSchema, "The address and the certificate of the cluster's router."),
  access: optional(accessSchema, "Rights inside the cluster."),
  operators: optional(
    mapOf(objectName, section(subscriptionShape)),
    "Operators to install through OLM, by the name of their package.",
  ),
  manifests: optional(
    listOf(manifestSource),
    "Files and folders of objects to apply inside the cluster once it has nodes. `{path, patch: true}` changes objects that exist, and `{manifest}` gives one object in place.",
  ),
  manifestsBeforeNodes: optional(
    listOf(manifestSource),
    "Like `manifests`, for what nodes need to become ready, such as a network plugin.",
  ),
};

export type GuestSettings = SettingsOf<typeof guestShape>;
