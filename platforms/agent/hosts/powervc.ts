import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { type ComponentArgs, parseSettings, UncheckedComponent } from "../../../components/run/component";
import { failure, type WaitResult } from "../../../components/run/failure";
import type { Scope } from "../../../components/run/scope";
import { step } from "../../../components/run/step";
import { UNKNOWN } from "../../../components/run/unknown";
import { fromWaitResult, resolveInputs } from "../../../components/run/values";
import { OpenStackCloud } from "../../openstack/public/components";
import { type Cloud, readCloud } from "../../openstack/public/credentials";
import { machineName } from "../names";
import { normalizeMac } from "../settings";
import type { Bastion, Link } from "./bastion";
import type { BootRequest, HostBoot } from "./boot";
import { idOf, type Named } from "./lookup";
import { powervcReboot } from "./power-steps";
import { secondBoot } from "./second-boot";
import { powervcMachineSchema, powervcSchema } from "./settings";
import { HOST_STEPS } from "./step-list";
import { checkNoReboot } from "./take-over";

export interface PowerVcArgs extends Readonly<z.input<typeof powervcSchema>>, ComponentArgs {
  /** The `ManagementCluster`, or another scope whose checks gate what is made in PowerVC. */
  readonly scope: Scope;
}

/** A PowerVC project of yours, with its network and its empty image. Both are checked, and never changed. */
export class PowerVc extends UncheckedComponent {
  readonly cloud: OpenStackCloud;
  /** How steps sign in to PowerVC: the stack's credentials, or the name of a cloud in clouds.yaml. */
  readonly access: pulumi.Input<Cloud | string>;
  readonly ids: Promise<{ network?: string; image?: string } | undefined>;

  constructor(name: string, { scope, configKey = name, ...args }: PowerVcArgs, opts?: pulumi.ComponentResourceOptions) {
    const { network, image, ...credentials } = parseSettings(powervcSchema, args, configKey);
    // This component cannot wait for the checks, because they read what its `OpenStackCloud` remembers.
    super("PowerVc", name, opts);
    const account = readCloud(credentials);
    this.cloud = new OpenStackCloud(
      `${name}-cloud`,
      { ...credentials, scope, configKey },
      { parent: this, dependsOn: this.dependsOn },
    );
    this.access = account.fromStack
      ? pulumi.secret(JSON.stringify(account)).apply((text): Cloud => JSON.parse(text))
      : account.name;
    this.ids = this.cloud.inspect(configKey, "its network and image", async (api, report) => ({
      network: idOf(await api.list<Named>("network", "networks"), network, `${configKey}.network`, report),
      image: idOf(await api.list<Named>("image", "images", { limit: "1000" }), image, `${configKey}.image`, report),
    }));
    this.registerOutputs();
  }
}

export interface PowerVcBootArgs extends Readonly<z.input<typeof powervcMachineSchema>> {
  /** Where the server is made. */
  readonly powervc: PowerVc;
  /** The bastion that boots the server over the network. */
  readonly bastion: Bastion;
}

type Machine = z.output<typeof powervcMachineSchema>;

interface Server {
  readonly flavor?: { readonly id?: string };
  readonly addresses?: Record<string, { readonly addr: string; readonly "OS-EXT-IPS-MAC:mac_addr"?: string }[]>;
}

/** Changes to these inputs apply only to new servers. PowerVC also adds metadata of its own. */
const FOR_NEW_SERVERS = ["imageId", "availabilityZone", "networks", "metadata"];

/** An imported server reports its boot volume and lacks these defaults. A diff in the volume would replace it. */
const ADDED_BY_IMPORT = ["blockDevices", "stopBeforeDestroy", "forceDelete"];

/** Resizing or rebuilding a server would take its node down, so a setting that differs from it is refused. */
function checkServer(
  { key, isNode }: BootRequest,
  { cloud }: PowerVc,
  name: string,
  { flavor, ipAddress }: Machine,
): Promise<{ flavorId?: string; id?: string; mac?: string } | undefined> {
  return cloud.inspect(key, "its server", async (api, report) => {
    const flavorId = idOf(await api.list<Named>("compute", "flavors"), flavor, `${key}.powervc.flavor`, report);
    const id = (await api.list<Named>("compute", "servers", { name })).find((server) => server.name === name)?.id;
    if (!id) {
      if (await isNode)
        report.error(
          key,
          `it is a running node, and the project has no server ${name}. Restore the cloud, or if the server is gone, remove the host.`,
        );
      return { flavorId };
    }
    const { server } = await api.call<{ server: Server }>("GET", "compute", `servers/${id}`);
    const ports = Object.values(server.addresses ?? {}).flat();
    const addresses = ports.map(({ addr }) => addr);
    const fix = "is not that of the server. Restore it, or add a new host and then remove this one.";
    if (flavorId && server.flavor?.id !== flavorId) report.error(`${key}.powervc.flavor`, fix);
    if (ipAddress && addresses.length > 0 && !addresses.includes(ipAddress))
      report.error(`${key}.powervc.ipAddress`, fix);
    return { flavorId, id, mac: normalizeMac(ports[0]?.["OS-EXT-IPS-MAC:mac_addr"] ?? "") };
  });
}

/** Creates a PowerVC server with an empty disk, and boots it from the bastion. */
export function powervcBoot({ powervc, bastion, ...args }: PowerVcBootArgs): HostBoot {
  const machine = parseSettings(powervcMachineSchema, args, "powervcBoot");
  return {
    method: "powervc",
    start(request) {
      const { management, infraEnv, hostname, resourceName, parent } = request;
      const { Instance } =
        require("@pulumi/openstack/compute/instance") as typeof import("@pulumi/openstack/compute/instance");
      const name = machineName(infraEnv.agentNamespace.madeBy, request.firstName, hostname);
      const found = checkServer(request, powervc, name, machine);
      checkNoReboot(
        request,
        found.then((existing) => existing?.mac),
      );
      const server = Promise.all([powervc.ids, found, management.checked()]).then(([ids, existing]) => {
        const { network = UNKNOWN, image: imageId = UNKNOWN } = ids ?? {};
        return new Instance(
          resourceName,
          {
            name,
            imageId,
            flavorId: existing?.flavorId ?? UNKNOWN,
            availabilityZone: machine.availabilityZone,
            networks: [{ uuid: network, fixedIpV4: machine.ipAddress }],
            metadata: { primary_network: network },
          },
          {
            parent,
            provider: powervc.cloud.provider,
            dependsOn: infraEnv.ready,
            // `import` does nothing for a server that is in state, and recovers one whose run was killed.
            import: existing?.id,
            ignoreChanges: [...FOR_NEW_SERVERS, ...ADDED_BY_IMPORT],
            customTimeouts: { create: management.timeouts.hosts },
          },
        );
      });
      const made = server.then((resource) => [resource]);
      powervc.cloud.guard(made);

      const link = server.then(async ({ networks }): Promise<WaitResult<Link>> => {
        const image = await infraEnv.image;
        if (!image.ok) return { ok: false, error: image.error };
        const all = await resolveInputs(networks);
        const { mac: given = "", fixedIpV4: ipAddress } = (all !== UNKNOWN && all?.[0]) || {};
        const mac = normalizeMac(given);
        if (mac && ipAddress) return { ok: true, seen: { mac, ipAddress } };
        if (pulumi.runtime.isDryRun() || all === UNKNOWN || !(await found)) return { ok: true };
        return {
          ok: false,
          error: failure(
            `host ${hostname}: its server ${name} has no MAC and IPv4 address. Give its network a subnet, then run \`pulumi up --refresh\`.`,
          ),
        };
      });
      const mac = link.then((waitResult) => ({ ...waitResult, seen: waitResult.seen?.mac }));
      const knownMac = fromWaitResult(link, (seen) => seen.mac);
      const serverId = pulumi.output(server).apply(({ id }) => id);
      const { access } = management;
      const args = { access, namespace: infraEnv.namespace, mac: knownMac, cloud: powervc.access, serverId };
      const reboot = step(
        `${resourceName}-reboot`,
        {
          step: HOST_STEPS["powervc-reboot"],
          actions: ["apply"],
          args,
          identity: [knownMac],
          once: true,
        },
        { parent, dependsOn: bastion.serve(request, link, made) },
      );
      const isNew = found.then((existing) => existing !== undefined && !existing.id);
      const bootAgain = secondBoot(request, isNew, powervcReboot, args);
      return { mac, resources: Promise.resolve([reboot]), hint: bastion.hint, bootAgain };
    },
  };
}
