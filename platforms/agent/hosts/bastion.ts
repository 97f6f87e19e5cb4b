import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { sha256 } from "../../../components/input/digest";
import { messageOf } from "../../../components/input/invalid";
import { allReady, CheckedComponent, type ComponentArgs, parseSettings } from "../../../components/run/component";
import { gate, type WaitResult } from "../../../components/run/failure";
import type { Scope } from "../../../components/run/scope";
import { step } from "../../../components/run/step";
import { UNKNOWN } from "../../../components/run/unknown";
import { fromWaitResult, resolveWithoutOutputs } from "../../../components/run/values";
import type { InfraEnv } from "../infra-env";
import { CHECK } from "./bastion-scripts";
import { type BastionAccess, runOnBastion } from "./bastion-steps";
import type { BootRequest } from "./boot";
import { bastionSchema } from "./settings";
import { HOST_STEPS } from "./step-list";

export interface BastionArgs extends Readonly<z.input<typeof bastionSchema>>, ComponentArgs {
  /** The `ManagementCluster`, or another scope whose checks gate what is written to the bastion. */
  readonly scope: Scope;
}

/** A machine's MAC and IP address on the bastion's subnet. */
export interface Link {
  readonly mac: string;
  readonly ipAddress: string;
}

/** A machine of yours that boots Power hosts over the network, with DHCP, TFTP and HTTP. Stacks may share it. */
export class Bastion extends CheckedComponent {
  /** What to look at if a host that it boots never appears. */
  readonly hint: string;
  private readonly access: pulumi.Output<BastionAccess>;
  private readonly setUp?: pulumi.Resource;
  private readonly images = new Map<InfraEnv, pulumi.Resource>();

  constructor(
    name: string,
    { scope, configKey: key = name, ...args }: BastionArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const { setUp, privateKey, ...settings } = parseSettings(bastionSchema, args, key);
    super("Bastion", name, scope, opts);
    this.hint = `see the machine's console, and \`journalctl -u dhcpd -u tftp\` on ${settings.host}`;
    this.access = pulumi.output({ ...settings, privateKey: privateKey && pulumi.secret(privateKey) });
    void scope.check(key, "the bastion", async (report) => {
      const known = await resolveWithoutOutputs(privateKey);
      if (known === UNKNOWN) return;
      try {
        const missing = await runOnBastion({ ...settings, privateKey: known }, CHECK, { setUp: setUp ? "yes" : "" });
        const fix = setUp
          ? "Use a bastion with RHEL 8 or 9, or a rebuild of it, whose repositories are enabled"
          : `Install it, correct the paths, or set ${key}.setUp`;
        if (missing) report.error(key, `it lacks ${missing.trim().split("\n").join(", ")}. ${fix}.`);
      } catch (error) {
        report.error(key, messageOf(error));
      }
    });
    this.setUp =
      setUp &&
      step(
        `${name}-set-up`,
        { step: HOST_STEPS["bastion-set-up"], actions: ["apply"], args: { bastion: this.access, setUp } },
        { parent: this },
      );
    this.registerOutputs();
  }

  /** Makes a machine boot its InfraEnv's image the next time that it boots from the network. */
  serve(
    request: BootRequest,
    link: Promise<WaitResult<Link>>,
    machine: pulumi.Resource | Promise<pulumi.Resource[]>,
  ): pulumi.Resource {
    const { infraEnv, hostname, resourceName, parent } = request;
    const known = (field: keyof Link): pulumi.Output<string> => fromWaitResult(link, (seen) => seen[field]);
    const host = pulumi.output({
      hostname,
      folder: folderOf(infraEnv),
      mac: known("mac"),
      ipAddress: known("ipAddress"),
      kernelArguments: infraEnv.kernelArguments,
    });
    return step(
      `${resourceName}-netboot`,
      {
        step: HOST_STEPS["bastion-host"],
        actions: ["apply", "remove"],
        args: { bastion: this.access, owner: infraEnv.agentNamespace.madeBy, host },
        identity: [known("mac")],
      },
      { parent, dependsOn: gate(link, allReady(machine, this.imageOf(infraEnv))) },
    );
  }

  private imageOf(infraEnv: InfraEnv): pulumi.Resource {
    const known = this.images.get(infraEnv);
    if (known) return known;
    const opts = { parent: this, dependsOn: allReady(infraEnv.ready, this.setUp) };
    const image = step(
      `${infraEnv.name}-netboot`,
      {
        step: HOST_STEPS["bastion-image"],
        actions: ["apply", "remove"],
        args: {
          bastion: this.access,
          access: infraEnv.management.access,
          infraEnv: infraEnv.object.ref,
          folder: folderOf(infraEnv),
          digest: infraEnv.imageDigest,
        },
      },
      infraEnv.agentNamespace.claim?.serve(opts) ?? opts,
    );
    this.images.set(infraEnv, image);
    return image;
  }
}

/** The folder's name is short, because Power firmware limits the length of the kernel's command line. */
function folderOf({ name, agentNamespace }: InfraEnv): string {
  return `hypershift-${sha256(`${agentNamespace.madeBy} ${name}`).slice(0, 12)}`;
}
