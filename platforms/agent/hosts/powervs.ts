import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { messageOf } from "../../../components/input/invalid";
import { durationSeconds } from "../../../components/input/units";
import { CheckedComponent, type ComponentArgs, parseSettings } from "../../../components/run/component";
import { failure, type WaitResult } from "../../../components/run/failure";
import { appliesChanges } from "../../../components/run/operation";
import { poll } from "../../../components/run/poll";
import type { Scope } from "../../../components/run/scope";
import { step } from "../../../components/run/step";
import { UNKNOWN } from "../../../components/run/unknown";
import { fromWaitResult, resolveInputs } from "../../../components/run/values";
import { machineName } from "../names";
import { normalizeMac } from "../settings";
import type { Bastion, Link } from "./bastion";
import type { BootRequest, HostBoot } from "./boot";
import { idOf } from "./lookup";
import { powervsReboot, STEADY_STATES } from "./power-steps";
import { type Instance, PowerVsApi, type WorkspaceAccess } from "./powervs-api";
import { secondBoot } from "./second-boot";
import { powervsMachineSchema, workspaceSchema } from "./settings";
import { HOST_STEPS } from "./step-list";
import { checkNoReboot } from "./take-over";

export interface PowerVsWorkspaceArgs extends Readonly<z.input<typeof workspaceSchema>>, ComponentArgs {
  /** The `ManagementCluster`, or another scope whose checks gate what is made in the workspace. */
  readonly scope: Scope;
}

interface Session {
  readonly api: PowerVsApi;
  readonly networkID?: string;
  readonly imageID?: string;
}

/**
 * A PowerVS workspace of yours, with its subnet and its empty image. All three are checked, and never changed.
 * The checks use `apiKey`, so it must not come from a resource that waits for them.
 */
export class PowerVsWorkspace extends CheckedComponent {
  /** How steps reach the workspace. */
  readonly access: pulumi.Output<WorkspaceAccess>;
  /** The API client and the ids that the checks looked up. Absent if the checks failed or did not run. */
  readonly session: Promise<Session | undefined>;

  constructor(
    name: string,
    { scope, configKey: key = name, ...args }: PowerVsWorkspaceArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const { subnet, image, apiKey, ...address } = parseSettings(workspaceSchema, args, key);
    super("PowerVsWorkspace", name, scope, opts);
    this.access = pulumi.output({ ...address, apiKey: apiKey && pulumi.secret(apiKey) });
    this.session = scope.check(key, "the workspace", async (report) => {
      try {
        const api = new PowerVsApi({ ...address, apiKey: await resolveInputs(apiKey) });
        const subnets = (await api.subnets()).map(({ networkID: id, name }) => ({ id, name }));
        const images = (await api.images()).map(({ imageID: id, name }) => ({ id, name }));
        const networkID = idOf(subnets, subnet, `${key}.subnet`, report);
        return { api, networkID, imageID: idOf(images, image, `${key}.image`, report) };
      } catch (error) {
        report.error(key, `could not read the workspace: ${messageOf(error)}`);
        return undefined;
      }
    });
    this.registerOutputs();
  }
}

export interface PowerVsBootArgs extends Readonly<z.input<typeof powervsMachineSchema>> {
  /** Where the instance is made. */
  readonly workspace: PowerVsWorkspace;
  /** The bastion that boots the instance over the network. */
  readonly bastion: Bastion;
}

type Machine = z.output<typeof powervsMachineSchema>;

function linkOf(instance: Instance | undefined, networkID: string | undefined): Link | undefined {
  const network = instance?.networks?.find((found) => found.networkID === networkID);
  const mac = normalizeMac(network?.macAddress ?? "");
  return mac && network?.ipAddress ? { mac, ipAddress: network.ipAddress } : undefined;
}

/** Returns the instance if it exists. Instances are never updated, so a setting that differs from it is refused. */
function checkInstance(
  request: BootRequest,
  workspace: PowerVsWorkspace,
  name: string,
  machine: Machine,
): Promise<Instance | undefined> {
  const { management, key, isNode } = request;
  return management.check(key, "its instance", async (report) => {
    const session = await workspace.session;
    if (!session?.networkID) return undefined;
    const instance = await session.api.find(name);
    const link = linkOf(instance, session.networkID);
    if (!link && (await isNode)) {
      report.error(
        key,
        `it is a running node, and the workspace has no instance ${name} on this subnet. Restore the workspace and subnet, or if the instance is gone, remove the host.`,
      );
    }
    if (!instance) return undefined;
    const { memory: memoryGiB, processors, procType, sysType } = instance;
    for (const [field, live] of Object.entries({
      memoryGiB,
      processors,
      procType,
      sysType,
      ipAddress: link?.ipAddress,
    })) {
      const wanted = machine[field as keyof Machine];
      if (wanted === undefined || !live || wanted === live) continue;
      report.error(
        `${key}.powervs.${field}`,
        `is ${wanted}, and the instance has ${live}. Set that, or add a new host and then remove this one.`,
      );
    }
    return instance;
  });
}

/**
 * Waits for the instance's MAC and address. The wait runs in the program and not in a step, so it takes none of the
 * engine's parallel slots and hosts are built side by side.
 */
async function waitForLink(
  { management, hostname, parent }: BootRequest,
  session: Session,
  name: string,
): Promise<WaitResult<Link>> {
  const limit = management.timeouts.hosts;
  const listedBy = Date.now() + durationSeconds(management.timeouts.grace) * 1000;
  let link: Link | undefined;
  let shown = "";
  try {
    const obstacle = await poll(durationSeconds(limit), async () => {
      const instance = await session.api.find(name);
      if (!instance && Date.now() > listedBy) throw new Error(`its instance ${name} is not in the workspace`);
      if (instance?.status === "ERROR")
        throw new Error(`its instance ${name} failed: ${instance.fault?.message ?? "no reason is given"}`);
      link = linkOf(instance, session.networkID);
      if (link && STEADY_STATES.includes(instance?.status ?? "")) return undefined;
      const state = `its instance ${name} is ${instance?.status ?? "not listed yet"}${link ? "" : " and has no address"}`;
      if (state !== shown) void pulumi.log.info((shown = state), parent, undefined, true);
      return state;
    });
    if (obstacle) throw new Error(`not done after ${limit}: ${obstacle}`);
    return { ok: true, seen: link };
  } catch (error) {
    const fix = "Run `pulumi up` again to go on waiting, or remove the host in one run and add it in the next.";
    return { ok: false, error: failure(`host ${hostname}: ${messageOf(error)}. ${fix}`) };
  }
}

/** Creates a PowerVS instance with an empty disk, and boots it from the bastion. */
export function powervsBoot({ workspace, bastion, ...args }: PowerVsBootArgs): HostBoot {
  const machine = parseSettings(powervsMachineSchema, args, "powervsBoot");
  const { memoryGiB: memory, ipAddress, ...shape } = machine;
  return {
    method: "powervs",
    start(request) {
      const { management, infraEnv, hostname, resourceName, parent } = request;
      const serverName = machineName(infraEnv.agentNamespace.madeBy, request.firstName, hostname);
      const before = checkInstance(request, workspace, serverName, machine);
      const liveMac = before.then(async (existing) => linkOf(existing, (await workspace.session)?.networkID)?.mac);
      checkNoReboot(request, liveMac);
      const wanted = workspace.session.then((session) => {
        const { imageID = UNKNOWN, networkID = UNKNOWN } = session ?? {};
        return { serverName, imageID, memory, ...shape, networks: [{ networkID, ipAddress }] };
      });
      const identity = [pulumi.unsecret(workspace.access.workspace)];
      // Pulumi never cleans up after a failed or killed create, so the step that deletes enters the state first.
      const claim = step(
        `${resourceName}-claim`,
        {
          step: HOST_STEPS["powervs-delete"],
          actions: ["remove"],
          args: { workspace: workspace.access, serverName, timeout: management.timeouts.hosts },
          identity,
        },
        // An instance costs money, so none is made until there is an image to boot.
        { parent, dependsOn: infraEnv.ready },
      );
      const instance = step(
        `${resourceName}-instance`,
        {
          step: HOST_STEPS["powervs-create"],
          actions: ["apply"],
          args: { workspace: workspace.access, request: wanted },
          identity,
        },
        { parent, dependsOn: claim },
      );
      const link = (async (): Promise<WaitResult<Link>> => {
        const [session, existing, image] = await Promise.all([workspace.session, before, infraEnv.image]);
        if (!image.ok) return { ok: false, error: image.error };
        if (!session || !appliesChanges()) return { ok: true, seen: linkOf(existing, session?.networkID) };
        return (await resolveInputs(instance.id)) === UNKNOWN
          ? { ok: true }
          : waitForLink(request, session, serverName);
      })();
      const mac = link.then((waitResult) => ({ ...waitResult, seen: waitResult.seen?.mac }));
      const knownMac = fromWaitResult(link, (seen) => seen.mac);
      const search = { access: management.access, namespace: infraEnv.namespace, mac: knownMac };
      const args = { ...search, workspace: workspace.access, serverName };
      const reboot = step(
        `${resourceName}-reboot`,
        {
          step: HOST_STEPS["powervs-reboot"],
          actions: ["apply"],
          args,
          identity: [knownMac],
          once: true,
        },
        { parent, dependsOn: bastion.serve(request, link, instance) },
      );
      const isNew = Promise.all([before, request.isNode]).then(([existing, isNode]) => !existing && !isNode);
      const bootAgain = secondBoot(request, isNew, powervsReboot, args);
      return { mac, resources: Promise.resolve([reboot]), hint: bastion.hint, bootAgain };
    },
  };
}
