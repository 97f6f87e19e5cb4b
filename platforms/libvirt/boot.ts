import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { section, type Section } from "../../components/input/schema";
import { allReady, parseSettings } from "../../components/run/component";
import { step } from "../../components/run/step";
import type { HostBoot, InfraEnv } from "../agent/public/components";
import type { ImageCopy } from "./boot-steps";
import type { LibvirtHost } from "./libvirt-host";
import { LibvirtMachine } from "./libvirt-machine";
import type { LibvirtNetwork } from "./libvirt-network";
import { macOf } from "./plan";
import { workerSizeShape } from "./settings";
import { LIBVIRT_STEPS } from "./step-list";

const sizeSchema: Section<typeof workerSizeShape> = section(workerSizeShape);

export interface LibvirtBootArgs extends Readonly<z.input<typeof sizeSchema>> {
  /** The VM's network, which also determines its KVM host. */
  readonly network: LibvirtNetwork;
  /** The VM's hostname, from which its MAC is derived. It must be unique on the network. */
  readonly hostname: string;
}

const images = new WeakMap<LibvirtHost, Map<InfraEnv, pulumi.Resource>>();

function volumeOf({ name }: InfraEnv): string {
  return `discovery-${name}.iso`;
}

function copyOf(host: LibvirtHost, infraEnv: InfraEnv): { [K in keyof ImageCopy]: pulumi.Input<ImageCopy[K]> } {
  const { management, object } = infraEnv;
  return { host: host.access, access: management.access, infraEnv: object.ref, volume: volumeOf(infraEnv) };
}

/** The VMs on one KVM host share one copy of each image. */
function imageOf(host: LibvirtHost, infraEnv: InfraEnv): pulumi.Resource {
  const copies = images.get(host) ?? new Map<InfraEnv, pulumi.Resource>();
  const image =
    copies.get(infraEnv) ??
    step(
      `${infraEnv.name}-${host.settings.name}-iso`,
      {
        step: LIBVIRT_STEPS["libvirt-discovery-image"],
        actions: ["apply", "remove"],
        args: { ...copyOf(host, infraEnv), digest: infraEnv.imageDigest },
      },
      { parent: infraEnv, dependsOn: allReady(infraEnv.ready, host.pool) },
    );
  images.set(host, copies.set(infraEnv, image));
  return image;
}

/** Creates a VM on a KVM host, and boots it from the discovery ISO. */
export function libvirtBoot({ network, hostname, ...args }: LibvirtBootArgs): HostBoot {
  const size = parseSettings(sizeSchema, args, "libvirtBoot");
  const { host } = network;
  const mac = macOf(host.scope.owner, hostname);
  return {
    method: "libvirt",
    mac,
    start({ management, infraEnv, key, resourceName, parent }) {
      const { claim } = infraEnv.agentNamespace;
      if (claim) host.addCluster(claim);
      const image = imageOf(host, infraEnv);
      const before = (domainUuid: Promise<string>, disk: string): pulumi.Resource =>
        step(
          `${resourceName}-first-boot`,
          {
            step: LIBVIRT_STEPS["libvirt-first-boot"],
            actions: ["apply"],
            args: { ...copyOf(host, infraEnv), mac, disk, domainUuid, timeout: management.timeouts.hosts },
          },
          { parent, dependsOn: image },
        );
      const machine = new LibvirtMachine(
        resourceName,
        {
          ...size,
          network,
          hostname,
          iso: volumeOf(infraEnv),
          before,
          afterLoss: "It is installed anew, as a new node of its pool.",
          // A libvirt stack file has no key for a host, so messages name its pool.
          configKey: key.replace(/\.hosts\..*/, ""),
        },
        { parent },
      );
      return {
        mac: Promise.resolve({ ok: true, seen: mac }),
        resources: allReady(machine.domain),
        hint: `look at its screen with \`virt-viewer --attach ${machine.domainName}\` on the KVM host`,
      };
    },
  };
}
