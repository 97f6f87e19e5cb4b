import type { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { DnsProvider } from "../../components/dns/provider";
import type { ClusterPartArgs } from "../../components/hosted-cluster/claim";
import { firstNameOf } from "../../components/run/aliases";
import { CheckedComponent, type ComponentArgs, parseSettings } from "../../components/run/component";
import { step } from "../../components/run/step";
import { checkSubnet, ownObject } from "./checks";
import type { LibvirtHost } from "./libvirt-host";
import { addressAt, freshUuid, lastFreeAddress, PLACES } from "./plan";
import { networkSchema, type NetworkSettings } from "./settings";
import { LIBVIRT_STEPS } from "./step-list";

export interface LibvirtNetworkArgs extends Readonly<z.input<typeof networkSchema>>, ComponentArgs {
  /** The KVM host. The network is named after the host's `name` setting. */
  readonly host: LibvirtHost;
}

/** A NAT network with DHCP and DNS. VMs and DNS names can be added and removed without restarting it. */
export class LibvirtNetwork extends CheckedComponent {
  readonly host: LibvirtHost;
  readonly settings: NetworkSettings;
  readonly gateway: string;
  readonly uuid: Promise<string>;
  readonly resource: pulumi.Resource;
  /** The key of its settings, for messages. */
  readonly key: string;
  /** The addresses that this run has given to VMs, by MAC. */
  private readonly declared = new Map<string, string>();

  constructor(
    name: string,
    { host, configKey: key = name, ...args }: LibvirtNetworkArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(networkSchema, args, key);
    super("LibvirtNetwork", name, host.scope, host.share(opts));
    this.host = host;
    this.settings = settings;
    this.key = key;
    this.gateway = addressAt(settings.cidr, PLACES.gateway);
    const found = host.inspect(key, (inspection) => {
      checkSubnet(inspection, key, settings);
      return ownObject(inspection, "network", inspection.live.networks, host.settings.name);
    });
    this.uuid = found.then((live) => live?.uuid ?? freshUuid(host.scope.owner));
    this.resource = step(
      `${name}-network`,
      {
        step: LIBVIRT_STEPS["libvirt-network"],
        actions: ["apply", "remove"],
        args: { ...settings, host: host.access, uuid: this.uuid },
      },
      { parent: this, dependsOn: host.prepared },
    );
    host.guard(this.resource);
    this.registerOutputs();
  }

  /**
   * Returns a VM's address: `wanted` if it is given, or else the VM's existing reservation, or else the last free one.
   */
  async reserve(mac: string, wanted?: string): Promise<string> {
    if (wanted) {
      this.declared.set(mac, wanted);
      return wanted;
    }
    const { cidr } = this.settings;
    const address = await this.host.inspect(this.key, ({ live, report, settings }) => {
      const reserved = live.networks.find(({ name }) => name === settings.name)?.reservations ?? {};
      // dnsmasq does not give a deleted VM's address to another VM until the lease expires.
      const leased = Object.entries(live.leases).flatMap(([holder, lease]) => (holder === mac ? [] : lease));
      const taken = [...Object.values(reserved), ...leased, ...this.declared.values()];
      const found = reserved[mac] ?? lastFreeAddress(cidr, taken);
      if (found) this.declared.set(mac, found);
      else report.error(`${this.key}.cidr`, `${cidr} has too few addresses for the VMs. Ask for fewer.`);
      return found;
    });
    return address ?? "";
  }

  /** Adds records to the network's DNS server. With `closedDomain`, no other name under that domain resolves. */
  addNames(
    name: string,
    records: pulumi.Input<Record<string, string[]>>,
    { closedDomain, parent, claim }: ClusterPartArgs & { closedDomain?: string; parent: pulumi.Resource },
  ): Command {
    // The records are in a file named after this id, so the id must survive a rename of the resource.
    const id = firstNameOf(name, { parent });
    const opts = { parent, dependsOn: this.resource };
    return step(
      name,
      {
        step: LIBVIRT_STEPS["libvirt-names"],
        actions: ["apply", "remove"],
        args: { host: this.host.access, cidr: this.settings.cidr, id, records, closedDomain },
      },
      claim?.serve(opts) ?? opts,
    );
  }

  /** The network's DNS server, as a provider whose records only its VMs see. */
  dns(): DnsProvider {
    return {
      publish: async ({ name, values, resourceName, parent }) => [
        this.addNames(`${resourceName}-local`, pulumi.output({ [name]: values }), { parent }),
      ],
    };
  }
}
