import { type JsonObject, valueAt } from "../common/json";
import { HttpError } from "../common/kubernetes";
import { FLAVORS, stores } from "../openstack/server";
import type { Machines } from "./machines";

const NETWORK = { id: "5387f86a-a10e-47fe-91c6-41ac131f9f31", name: "workers", "router:external": false };
const EMPTY_IMAGE = { id: "5387f86a-a10e-47fe-91c6-41ac131f9f32", name: "rhcos-none", status: "active" };

function linkOf({ networks }: JsonObject): { mac: string; fixedIpV4: string } {
  return (networks as { mac: string; fixedIpV4: string }[])[0] ?? { mac: "", fixedIpV4: "" };
}

/** Makes the stand-in cloud a PowerVC too: servers, with a network and an empty image for them. */
export function addPowerVc(machines: Machines): void {
  stores["/network/v2.0/networks"]?.items.push(NETWORK);
  stores["/image/v2/images"]?.items.push(EMPTY_IMAGE);
  stores["/compute/servers"] = {
    items: [],
    admit({ imageId, flavorId, networks }) {
      const [network] = networks as JsonObject[];
      if (imageId !== EMPTY_IMAGE.id || network?.uuid !== NETWORK.id || !FLAVORS.some(({ id }) => id === flavorId))
        throw new HttpError(400, "There is no such image, network or flavor.");
      const { mac, ipAddress } = machines.nextLink();
      machines.log("created", mac.toLowerCase());
      return { networks: [{ fixedIpV4: ipAddress, ...network, mac }] };
    },
    // The plugin reads the item itself, and the checks read what Nova would answer.
    show: (item) => ({
      ...item,
      server: {
        flavor: { id: item.flavorId },
        addresses: { [NETWORK.name]: [{ addr: linkOf(item).fixedIpV4, "OS-EXT-IPS-MAC:mac_addr": linkOf(item).mac }] },
      },
    }),
    act(item, action) {
      if (valueAt(action, "reboot.type") !== "SOFT") throw new HttpError(400, "There is no such action.");
      machines.bootFromNetwork(linkOf(item).mac, linkOf(item).fixedIpV4);
    },
    release: (item) => machines.remove(linkOf(item).mac),
  };
}
