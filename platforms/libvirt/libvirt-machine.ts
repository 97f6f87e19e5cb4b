import * as pulumi from "@pulumi/pulumi";
import { dnsLabel } from "../../components/input/fields";
import { CheckedComponent, type ComponentArgs, parseSettings } from "../../components/run/component";
import { step } from "../../components/run/step";
import { type Inspection, ownObject } from "./checks";
import type { LibvirtNetwork } from "./libvirt-network";
import { freshUuid, macOf } from "./plan";
import type { MachineSize } from "./settings";
import { LIBVIRT_STEPS } from "./step-list";

export interface LibvirtMachineArgs extends MachineSize, ComponentArgs {
  readonly network: LibvirtNetwork;
  readonly hostname: string;
  /**
   * Its reserved address.
   * @default the last free one
   */
  readonly address?: string;
  /** The ISO volume that the VM boots while its disk is empty. */
  readonly iso: string;
  /**
   * Returns the resource that must exist before the VM boots, such as the ISO. `uuid` is new each time the VM is made.
   */
  readonly before: (uuid: Promise<string>, disk: string) => pulumi.Resource;
  /** The last sentence of the warning about a lost disk. It says what becomes of the node. */
  readonly afterLoss: string;
}

/** One VM: its disk, its reserved address and its domain. One that was removed by hand is reported and made again. */
export class LibvirtMachine extends CheckedComponent {
  readonly domainName: string;
  readonly domain: pulumi.CustomResource;

  constructor(name: string, args: LibvirtMachineArgs, opts?: pulumi.ComponentResourceOptions) {
    const { network, memoryMiB, cpus, diskGiB, iso, configKey: key = name } = args;
    const hostname = parseSettings(dnsLabel, args.hostname, `${key}.hostname`);
    const { host } = network;
    const { owner } = host.scope;
    super("LibvirtMachine", name, host.scope, opts);
    const domainName = `${host.settings.name}-${hostname}`;
    this.domainName = domainName;
    const disk = `${domainName}.qcow2`;
    const mac = macOf(owner, hostname);
    host.count({ name: domainName, memoryMiB, cpus, diskGiB });

    const check = (inspection: Inspection): string | undefined => {
      const { live, report, settings } = inspection;
      const found = ownObject(inspection, "VM", live.domains, domainName);
      const hasDisk = live.volumes.includes(disk);
      const wasMade = live.networks.some((one) => one.name === settings.name && mac in one.reservations);
      const tell = (level: "warn" | "note", news: string): void => report[level](key, `the VM ${domainName} ${news}`);
      if (wasMade && !hasDisk) tell("warn", `has lost its disk. It is made again, empty. ${args.afterLoss}`);
      else if (wasMade && !found)
        tell("warn", "was removed outside Pulumi. It is made again, with the disk that it had.");
      else if (found && !found.running) tell("warn", `is not running. Start it with \`virsh start ${domainName}\`.`);
      else if (found && (found.memoryMiB !== memoryMiB || found.cpus !== cpus))
        tell("note", "gets its new memory and CPUs when it is next shut down and started.");
      return hasDisk ? found?.uuid : undefined;
    };
    const uuid = host.inspect(key, check).then((kept) => kept ?? freshUuid(owner));
    const address = network.reserve(mac, args.address);

    const volume = step(
      `${name}-volume`,
      {
        step: LIBVIRT_STEPS["libvirt-volume"],
        actions: ["apply", "remove"],
        args: { host: host.access, name: disk, sizeGiB: diskGiB, domainUuid: uuid },
      },
      { parent: this, dependsOn: [host.pool, args.before(uuid, disk)] },
    );
    const { virtualization } = host.settings;
    const domain = pulumi.output({
      name: domainName,
      uuid,
      virtualization,
      hostname,
      mac,
      address,
      memoryMiB,
      cpus,
      disk,
      iso,
    });
    this.domain = step(
      `${name}-domain`,
      {
        step: LIBVIRT_STEPS["libvirt-domain"],
        actions: ["apply", "remove"],
        args: { host: host.access, domain, networkUuid: network.uuid },
      },
      { parent: this, dependsOn: [volume, network.resource] },
    );
    this.registerOutputs();
  }
}
