import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { HostBoot } from "../agent/hosts/boot";
import type { InfraEnv } from "../agent/infra-env";
import { sha256 } from "../input/digest";
import { section } from "../input/schema";
import { allReady, parseSettings, type Ready } from "../run/component";
import { step } from "../run/step";
import { laterOutput } from "../run/values";
import type { LibvirtHost } from "./libvirt-host";
import { LibvirtMachine, type MachineState } from "./libvirt-machine";
import type { LibvirtNetwork } from "./libvirt-network";
import { macOf } from "./plan";
import { workerSizeShape } from "./settings";

const sizeSchema = section(workerSizeShape);

export interface LibvirtBootArgs extends Readonly<z.input<typeof sizeSchema>> {
  readonly network: LibvirtNetwork;
  /** The host's name, from which its MAC follows. It must be unique on the network. */
  readonly hostname: string;
}

const images = new WeakMap<LibvirtHost, Map<InfraEnv, pulumi.Resource>>();

function volumeOf({ name }: InfraEnv): string {
  return `discovery-${name}.iso`;
}

/** The VMs of one host share one copy of each image. */
function imageOf(host: LibvirtHost, infraEnv: InfraEnv): pulumi.Resource {
  const copies = images.get(host) ?? new Map<InfraEnv, pulumi.Resource>();
  const digest = infraEnv.image.then(({ seen }) => seen?.status?.isoDownloadURL && sha256(seen.status.isoDownloadURL));
  const image =
    copies.get(infraEnv) ??
    step(
      `${infraEnv.name}-${host.settings.name}-iso`,
      {
        step: "libvirt-discovery-image",
        actions: ["apply", "remove"],
        args: {
          host: host.access,
          access: infraEnv.management.access,
          infraEnv: infraEnv.object.ref,
          volume: volumeOf(infraEnv),
          digest: laterOutput(digest) as pulumi.Output<string>,
        },
      },
      { parent: infraEnv, dependsOn: allReady(infraEnv.ready, host.pool) },
    );
  images.set(host, copies.set(infraEnv, image));
  return image;
}

/** The host is a VM, made for it on a KVM host and booted from the discovery ISO. */
export function libvirtBoot({ network, hostname, ...args }: LibvirtBootArgs): HostBoot {
  const size = parseSettings(sizeSchema, args, "libvirtBoot");
  const { host } = network;
  const mac = macOf(host.scope.owner, hostname);
  return {
    method: "libvirt",
    mac,
    start({ management, infraEnv, key, resourceName, parent }) {
      const image = imageOf(host, infraEnv);
      const before = (state: Promise<MachineState>, disk: string): Ready =>
        allReady(
          step(
            `${resourceName}-lost-agent`,
            {
              step: "libvirt-lost-agent",
              actions: ["apply"],
              args: {
                host: host.access,
                access: management.access,
                namespace: infraEnv.namespace,
                mac,
                disk,
                domainUuid: state.then(({ uuid }) => uuid),
                timeout: management.timeouts.hosts,
              },
            },
            { parent, dependsOn: image },
          ),
        );
      const afterLoss = "It is installed anew, as a new node of its pool.";
      const machine = new LibvirtMachine(
        resourceName,
        { ...size, network, hostname, iso: volumeOf(infraEnv), before, afterLoss, configKey: key.replace(/\.hosts\..*/, "") },
        { parent },
      );
      return {
        mac: Promise.resolve({ ok: true, seen: mac }),
        resources: allReady(machine.domain),
        hint: `look at \`virsh console ${host.settings.name}-${hostname}\` on the KVM host`,
      };
    },
  };
}
