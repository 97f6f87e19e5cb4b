import type { z } from "zod";
import { cidrsOverlap, ipv4, ipv4Network } from "../../../components/input/addresses";
import { withoutLineEnd } from "../../../components/input/credentials";
import {
  boolean,
  domain,
  imageReference,
  integer,
  matching,
  objectName,
  oneOf,
} from "../../../components/input/fields";
import { secretField, url } from "../../../components/input/fields";
import { Invalid } from "../../../components/input/invalid";
import { minorsBetween, parseRelease, release } from "../../../components/input/release";
import { fileFor, optional, required, type Validator, section, withDefault } from "../../../components/input/schema";
import { remotePath } from "../../../components/input/ssh";
import { timeLimit } from "../../../components/management/settings";
import { interfaceName, MASTER_MEMORY_MIB, sizeShape, workerSizeShape } from "../settings";

const OLDEST_RELEASE = "4.12";
const BCRYPT_BYTES = 72;

const password = secretField((given) => {
  const value = withoutLineEnd(given);
  if (Buffer.byteLength(value) > BCRYPT_BYTES) throw new Invalid(`is over ${BCRYPT_BYTES} bytes. Shorten it.`);
  return value;
});

const accountName = matching(/^[A-Za-z0-9][\w.@-]{0,59}$/, "a name of at most 60 letters, digits and - _ . @");

const usersSchema = section(
  {
    enabled: withDefault(boolean, true, "Whether to add these users, who sign in with a password."),
    admin: withDefault(accountName, "clusteradmin", "The user who is cluster-admin."),
    adminPassword: optional(password, "That user's password, in place of a generated one."),
    adminPasswordFile: fileFor("adminPassword"),
    prefix: withDefault(accountName, "user", "The developers' names, before their number."),
    count: withDefault(integer(0, 1000), 25, "How many developers there are."),
    developersGroup: withDefault(objectName, "developers", "Their group, which may create projects."),
    viewer: withDefault(accountName, "viewuser", "The user who may look at every project."),
    reviewersGroup: withDefault(objectName, "reviewers", "That user's group."),
    password: optional(password, "The password of the developers and the viewer, in place of a generated one."),
    passwordFile: fileFor("password"),
  },
  (users, validator) => {
    if (!validator.valid("admin", "viewer", "prefix", "count", "developersGroup", "reviewersGroup")) return;
    const taken = ["kubeadmin", ...developersOf(users)];
    for (const key of ["admin", "viewer"] as const) {
      if (taken.includes(users[key])) validator.refuse(key, `${users[key]} is another user's name. Choose another.`);
      taken.push(users[key]);
    }
    if (users.developersGroup === users.reviewersGroup)
      validator.refuse("reviewersGroup", "is the developers' group too. Choose another name.");
  },
);

export type UserSettings = z.output<typeof usersSchema>;

export function developersOf({ prefix, count }: { prefix: string; count: number }): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);
}

const masterSize = sizeShape(MASTER_MEMORY_MIB, 4);

const labShape = {
  baseDomain: required(domain, "The cluster is `<name>.<baseDomain>`. A name such as 192-0-2-7.nip.io works."),
  release: required(release, "The OpenShift version, such as 4.20.4."),
  install: withDefault(boolean, true, "Whether to install. With `false` the host is prepared, and no VM is made."),
  timeout: withDefault(timeLimit, "3h", "How long one run waits for the installation."),
  masters: withDefault(
    section({
      replicas: withDefault(integer(1, 99), 1, "1, for all in one, or 3."),
      ...masterSize,
      cpus: optional(
        masterSize.cpus.unwrap(),
        "Each VM's CPUs, from its next boot. It is 4, or 8 for a single node before 4.22.",
      ),
    }),
    {},
    "The control plane's VMs.",
  ),
  workers: withDefault(
    section({
      replicas: withDefault(integer(0, 60_000), 0, "With none, the masters do the work."),
      ...workerSizeShape,
    }),
    {},
    "The workers' VMs.",
  ),
  networking: withDefault(
    section({
      clusterNetwork: withDefault(ipv4Network, "10.128.0.0/14", "The network of pods."),
      hostPrefix: withDefault(integer(8, 25), 23, "The size of each node's part of it."),
      serviceNetwork: withDefault(ipv4Network, "172.30.0.0/16", "The network of services."),
    }),
    {},
    "The networks inside the cluster.",
  ),
  tools: withDefault(
    section({
      mirror: withDefault(
        url,
        "https://mirror.openshift.com/pub/openshift-v4/clients/ocp",
        "Where the host downloads them: a folder per release, each with its sha256sum.txt.",
      ),
      openshiftInstall: optional(remotePath, "On the host: an `openshift-install` of that release, to use instead."),
      oc: optional(remotePath, "On the host: an `oc` to use instead."),
    }),
    {},
    "The installer and the client.",
  ),
  publish: withDefault(
    section(
      {
        mode: withDefault(
          oneOf(["haproxy", "forward", "none"]),
          "haproxy",
          "How 6443, 443 and 80 reach the lab: balanced across its nodes, by port forwarding, or not at all.",
        ),
        interface: optional(interfaceName, "The host's interface for that, in place of the one of its default route."),
        address: optional(ipv4, "The address that other machines use, if it is not that interface's, as behind NAT."),
      },
      (publish, validator) => {
        for (const key of ["interface", "address"].filter((given) => publish.mode === "none" && given in publish))
          validator.refuse(key, "has no effect with `mode: none`. Remove it.");
      },
    ),
    {},
    "How other machines reach the lab.",
  ),
  nfs: withDefault(
    section({
      enabled: withDefault(boolean, true, "Whether to export one. Without it, the registry's images do not last."),
      storageClassName: withDefault(objectName, "managed-nfs-storage", "The default StorageClass that it backs."),
      provisionerImage: withDefault(
        imageReference,
        "registry.k8s.io/sig-storage/nfs-subdir-external-provisioner:v4.0.2",
        "What makes a folder for each volume.",
      ),
    }),
    {},
    "A folder of the host for the lab's volumes and registry.",
  ),
  users: withDefault(usersSchema, {}, "Users beside kubeadmin."),
};

export type LabSettings = z.output<z.ZodObject<typeof labShape>>;

export function fewestMasterCpus({ masters, release: version }: Pick<LabSettings, "masters" | "release">): number {
  return masters.replicas === 1 && minorsBetween("4.22", version) < 0 ? 8 : 4;
}

function validateTopology(lab: LabSettings, validator: Validator): void {
  const isVersion = validator.valid("release") && parseRelease(lab.release).version === lab.release;
  if (validator.valid("release") && !isVersion)
    validator.refuse("release", "is an image, and the installer is chosen by version. Write one such as 4.20.4.");
  if (isVersion && minorsBetween(OLDEST_RELEASE, lab.release) < 0)
    validator.refuse("release", `${lab.release} has no agent-based installer. Use ${OLDEST_RELEASE} or later.`);
  if (!validator.valid("masters.replicas", "workers.replicas")) return;
  const { replicas, cpus } = lab.masters;
  if (replicas !== 1 && replicas !== 3)
    validator.refuse("masters.replicas", `is ${replicas}, and etcd needs one member or a quorum of three. Set 1 or 3.`);
  if (replicas === 1 && lab.workers.replicas > 0)
    validator.refuse("workers.replicas", "must be 0 with one master: the installer refuses more. Set 0, or 3 masters.");
  if (isVersion && validator.valid("masters.cpus") && cpus && cpus < fewestMasterCpus(lab))
    validator.refuse("masters.cpus", `${cpus} is less than the 8 CPUs that a single node needs before 4.22. Raise it.`);
}

function validateNetworking({ networking, masters, workers }: LabSettings, validator: Validator): void {
  if (!validator.valid("networking", "masters.replicas", "workers.replicas")) return;
  const { clusterNetwork, serviceNetwork, hostPrefix } = networking;
  if (cidrsOverlap(clusterNetwork, serviceNetwork))
    validator.refuse("networking.serviceNetwork", `overlaps the pods' ${clusterNetwork}. Change one of them.`);
  if (2 ** (hostPrefix - Number(clusterNetwork.split("/")[1])) < masters.replicas + workers.replicas)
    validator.refuse("networking.hostPrefix", `leaves ${clusterNetwork} too few parts for the nodes. Raise it.`);
}

export const labSchema = section(labShape, validateTopology, validateNetworking);
