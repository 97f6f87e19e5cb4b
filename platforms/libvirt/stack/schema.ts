import { KeyTable, outsideSpec } from "../../../components/changes/key-table";
import { isInZone, outsideZone } from "../../../components/dns/provider";
import { clusterDomain } from "../../../components/hypershift/names";
import { cidrsOverlap } from "../../../components/input/addresses";
import { dnsLabel } from "../../../components/input/fields";
import { uniqueValues, entriesAt, type Validator } from "../../../components/input/schema";
import { clusterName, NO_PULL_SECRET, poolName } from "../../../components/platform/config";
import type { PlatformSchema } from "../../../components/platform/platform";
import {
  AGENT_DEFAULTS,
  AGENT_CLUSTER_KEYS,
  AGENT_POOL_LIMITS,
  agentFootprint,
  validatePublishing,
} from "../../agent/public/settings";
import { subnetProblems } from "../lab/plan";
import { type MachineSize, workerSizeShape } from "../settings";
import {
  asAgentCluster,
  libvirtClusterShape,
  machineCount,
  validateDiscovery,
  validateMachineCount,
} from "./cluster-schema";
import { libvirtConcerns, networksAround } from "./concerns";
import { type LibvirtConfig, libvirtStackShape } from "./config";

function validateLab({ libvirt, pullSecret, dns }: LibvirtConfig, validator: Validator): void {
  if (!validator.isMap("libvirt.lab") || !libvirt.lab) return;
  const { lab, name, network } = libvirt;
  const valid = (...keys: string[]): boolean => validator.valid(...keys.map((key) => `libvirt.${key}`));
  if (valid("lab.install") && lab.install && validator.valid("pullSecret") && !pullSecret)
    validator.refuse("pullSecret", NO_PULL_SECRET);
  if (valid("network.cidr", "lab.networking", "lab.workers.replicas"))
    for (const { key, message } of subnetProblems(network.cidr, lab)) validator.refuse(`libvirt.lab.${key}`, message);
  if (!valid("name", "lab.baseDomain", "lab.publish") || !validator.valid("dns") || lab.publish.mode === "none") return;
  const domain = `${name}.${lab.baseDomain}`;
  if (dns?.zone && !isInZone(domain, dns.zone))
    validator.refuse("libvirt.lab.baseDomain", outsideZone(domain, dns.zone));
}

/** Validates that the lab can serve as the management cluster of `clusters`. */
function validateHosting({ libvirt, management, agent, clusters }: LibvirtConfig, validator: Validator): void {
  if (entriesAt(clusters, "clusters", validator).length === 0 || !validator.valid("libvirt") || !libvirt.lab) return;
  const { install, nfs, publish } = libvirt.lab;
  if (!install)
    validator.refuse("libvirt.lab.install", "is false, and `clusters` run on the lab. Remove one of the two.");
  if (!nfs.enabled && validator.valid("agent") && !agent.storageClassName)
    validator.refuse("libvirt.lab.nfs.enabled", "is false, and `clusters` need a StorageClass. Turn it on.");
  if (libvirt.ssh && publish.mode === "none")
    validator.refuse(
      "libvirt.lab.publish.mode",
      "is none, and this machine must reach the lab to run `clusters` on it. Publish it.",
    );
  const mceNamespace = validator.valid("management") ? management.operator.mce?.targetNamespace : undefined;
  if (libvirt.configure.resolver === "hosts" && mceNamespace && mceNamespace !== "multicluster-engine")
    validator.refuse(
      "libvirt.configure.resolver",
      "is hosts, which names the image service only in the engine's usual namespace. Choose another.",
    );
  for (const key of ["server", "kubeconfigFile", "context"].filter(
    (name) => validator.isMap("management") && name in management,
  ))
    validator.refuse(`management.${key}`, "names another management cluster than the lab. Remove it, or libvirt.lab.");
}

function validateNeighbours({ libvirt, clusters }: LibvirtConfig, validator: Validator): void {
  if (!validator.valid("libvirt")) return;
  const { lab } = libvirt;
  const requireUnique = uniqueValues(validator);
  if (lab) requireUnique(`domain ${libvirt.name}.${lab.baseDomain}`, "libvirt.lab");
  for (const [clusterKey, cluster, at] of entriesAt(clusters, "clusters", validator).filter(([, , path]) =>
    validator.valid(path),
  )) {
    const name = clusterName(clusterKey, cluster);
    requireUnique(`domain ${clusterDomain(name, cluster)}`, `${at}.baseDomainPrefix`);
    for (const key of ["clusterNetwork", "serviceNetwork"] as const) {
      for (const [user, cidr] of networksAround(libvirt)) {
        if (cluster.networking[key].some((own) => cidrsOverlap(own, cidr)))
          validator.refuse(`${at}.networking.${key}`, `overlaps ${cidr} of ${user}. Change one of them.`);
      }
    }
    for (const [key, pool] of Object.entries(cluster.nodePools)) {
      const [prefix, count] = [poolName(name, key, pool), machineCount(pool)];
      if (!dnsLabel.safeParse(`${prefix}-${count}`).success || (lab && ["master", "worker"].includes(prefix)))
        validator.refuse(
          `${at}.nodePools.${key}`,
          `its nodes cannot be named ${prefix}-<number>, which is too long or the lab's. Set another \`name\`.`,
        );
    }
  }
}

const AT_NEXT_BOOT = outsideSpec("free; reaches each VM when it is next shut down and started");

const LIBVIRT_POOL_KEYS = new KeyTable<MachineSize>({
  memoryMiB: AT_NEXT_BOOT,
  cpus: AT_NEXT_BOOT,
  diskGiB: outsideSpec("free; reaches new nodes only"),
});

export const libvirtSchema: PlatformSchema<LibvirtConfig> = {
  stack: { shape: libvirtStackShape, validations: [validateLab, validateHosting, validateNeighbours] },
  cluster: {
    shape: libvirtClusterShape,
    validations: [validatePublishing, validateDiscovery],
    keys: AGENT_CLUSTER_KEYS,
    defaults: AGENT_DEFAULTS,
  },
  pool: {
    shape: workerSizeShape,
    validations: [validateMachineCount],
    keys: LIBVIRT_POOL_KEYS,
    limits: {
      ...AGENT_POOL_LIMITS,
      architectures: ["amd64"],
      insteadOfRemoveNodes: "Remove it: as `replicas` is lowered, the VMs with the highest numbers leave.",
    },
  },
  usualOperatorSource: "mce",
  publishesDns: true,
  concerns: libvirtConcerns,
  footprint: (name, cluster, { libvirt }) => agentFootprint(name, asAgentCluster(name, cluster, libvirt)),
};
