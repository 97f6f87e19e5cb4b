import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../components/input/invalid";
import { durationSeconds } from "../../components/input/units";
import { qualifiedName } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import type { Management } from "../../components/management/management";
import { ownerOf } from "../../components/management/marks";
import { failing } from "../../components/management/progress";
import { firstNameOf } from "../../components/run/aliases";
import {
  allReady,
  CheckedComponent,
  type ComponentArgs,
  parseSettings,
  type Ready,
} from "../../components/run/component";
import { gate, type WaitResult } from "../../components/run/failure";
import type { Report } from "../../components/run/scope";
import { step } from "../../components/run/step";
import { fromWaitResult, resolveInputs } from "../../components/run/values";
import {
  type Agent,
  agentsWithMac,
  assessArrival,
  type DeclaredHost,
  hasMac,
  isApprovedAs,
  isBound,
  mismatch,
} from "./agents";
import type { Booting, HostBoot } from "./hosts/boot";
import type { InfraEnv } from "./infra-env";
import { AGENT, INFRA_ENV, IRONIC_ANNOTATION } from "./kinds";
import { approvalSchema, type ApprovalSettings, hostname as hostnameField } from "./settings";
import { AGENT_STEPS } from "./step-list";

export interface AgentHostArgs extends Readonly<ApprovalSettings>, ComponentArgs {
  /** The InfraEnv whose discovery image the host boots. */
  readonly infraEnv: InfraEnv;
  /** How it boots, such as `bmcBoot(...)`. */
  readonly boot: HostBoot;
  /** The name that its node gets. */
  readonly hostname: string;
  /** The name of the NodePool that may take it. */
  readonly pool: string;
  /**
   * Whether the run waits for the host's Agent and approves it. A pool with no replicas does not need that.
   * @default true
   */
  readonly awaited?: boolean;
}

/** The Agent that a host registered as, and the MAC by which it was found. */
export interface Arrival {
  readonly agent: Agent;
  readonly mac: string;
}

/** Boots one machine, finds its Agent by MAC, and approves and names it. The Agent is deleted before the machine. */
export class AgentHost extends CheckedComponent {
  readonly declared: DeclaredHost;
  /** The machine and the resources that it needs. They are deleted only after the cluster. */
  readonly uses: Ready;
  /** Succeeds once the host's Agent is approved, or at once if the host is not `awaited`. */
  readonly arrival: Promise<WaitResult<Arrival>>;
  readonly approval?: pulumi.Resource;
  private readonly management: Management;
  private readonly infraEnv: InfraEnv;

  constructor(
    name: string,
    { infraEnv, boot, pool, awaited = true, configKey: key = name, hostname: givenName, ...args }: AgentHostArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const hostname = parseSettings(hostnameField, givenName, `${key}.hostname`);
    const settings = parseSettings(approvalSchema, args, key);
    const { management, namespace, arch } = infraEnv;
    const { claim, madeBy: owner } = infraEnv.agentNamespace;
    super("AgentHost", name, management, claim?.serve(opts) ?? opts);
    const firstName = firstNameOf(name, opts);
    const { access, identity, timeouts } = management;
    this.management = management;
    this.infraEnv = infraEnv;
    this.declared = { owner, resourceName: firstName, hostname, pool, arch, method: boot.method };

    infraEnv.bootMethods.add(boot.method);
    const isNode = this.check(key, boot.mac);
    const booting = boot.start({
      management,
      infraEnv,
      hostname,
      key,
      resourceName: name,
      firstName,
      parent: this,
      isNode,
    });
    const mac = fromWaitResult(booting.mac, (seen) => seen);
    const removal = step(
      `${name}-agent`,
      {
        step: AGENT_STEPS["agent-removal"],
        actions: ["remove"],
        args: { access, identity, namespace, owner, resourceName: firstName, hostname, mac, timeout: timeouts.hosts },
        identity: [mac],
      },
      { parent: this, dependsOn: gate(booting.mac, allReady(infraEnv.guard, booting.resources)) },
    );
    this.uses = allReady(removal);

    if (awaited) {
      const found = this.waitForAgent(booting, removal);
      const agent = fromWaitResult(found, ({ agent: { metadata } }) => ({
        name: metadata.name,
        uid: metadata.uid ?? "",
      }));
      const approval = step(
        `${name}-approval`,
        {
          step: AGENT_STEPS["agent-approval"],
          actions: ["apply"],
          args: { access, namespace, host: this.declared, ...settings, agent },
        },
        { parent: this, dependsOn: gate(found, [removal]) },
      );
      this.approval = approval;
      this.arrival = found.then((waitResult) =>
        waitResult.ok ? resolveInputs(approval.stdout).then(() => waitResult) : waitResult,
      );
    } else {
      this.arrival = Promise.resolve({ ok: true });
    }
    this.registerOutputs();
  }

  /** Refuses changes that would take a running node's machine away. Returns whether the host is a running node. */
  private async check(key: string, mac: string | undefined): Promise<boolean> {
    const isNode = this.management.inspect(key, "its Agent", async (live, report) => {
      const agents = await live.list<Agent>({ ...AGENT, namespace: this.infraEnv.namespace });
      const node = agents.find((agent) => isApprovedAs(agent, this.declared) && isBound(agent));
      const agent = node ?? (mac ? agentsWithMac(agents, mac)[0] : undefined);
      const problem = agent && mismatch(agent, this.declared);
      if (problem) report.error(key, problem);
      else if (node && mac && !hasMac(node, mac)) {
        report.error(
          `${key}.mac`,
          "is not that of its running node. Restore it, or give the new machine another name.",
        );
      }
      if (!agent && this.declared.method !== "bmc") await this.checkImage(key, live, report);
      return node !== undefined;
    });
    void this.management.inspect(key, "the Agents of other clusters", async (live, report) => {
      if (!(await isNode)) await this.checkMachineIsFree(key, mac, live, report);
    });
    return (await isNode) ?? false;
  }

  /**
   * Refuses a machine that is a node of another cluster. A machine's name and mark do not include the namespace, so a
   * released cluster's machine could be mistaken for this host's.
   */
  private async checkMachineIsFree(
    key: string,
    mac: string | undefined,
    live: Snapshot,
    report: Report,
  ): Promise<void> {
    const { declared, infraEnv } = this;
    const nodes = await live.once(`nodes of ${declared.owner}`, async () =>
      (await live.list<Agent>(AGENT)).filter((agent) => isBound(agent) && ownerOf(agent) === declared.owner),
    );
    const node = nodes.find(
      (agent) =>
        agent.metadata.namespace !== infraEnv.namespace && (mac ? hasMac(agent, mac) : isApprovedAs(agent, declared)),
    );
    if (!node) return;
    report.error(
      key,
      `its machine is a node of another cluster, as the Agent ${qualifiedName(node.metadata)}. Remove it from that ` +
        "cluster in an earlier run, or give this host, or the pool that names it, another name.",
    );
  }

  /**
   * Warns that an image used by a `bmc` host works only through Metal3. It is not an error, because an assisted service
   * with `ALLOW_CONVERGED_FLOW` off does not change the image.
   */
  private async checkImage(key: string, live: Snapshot, report: Report): Promise<void> {
    const { name, namespace, bootMethods } = this.infraEnv;
    const existing = await live.find({ ...INFRA_ENV, namespace, name });
    if (!bootMethods.has("bmc") && existing?.metadata.annotations?.[IRONIC_ANNOTATION] !== "true") return;
    report.warn(
      key,
      `boots the InfraEnv ${name}, whose image registers a host only through Metal3 once a \`bmc\` host has used it. Give it an InfraEnv of its own, as \`discovery.manualImage: true\` does for \`manual\` hosts.`,
    );
  }

  private async waitForAgent(booting: Booting, booted: pulumi.CustomResource): Promise<WaitResult<Arrival>> {
    const { management, infraEnv, declared } = this;
    const [image, machine] = await Promise.all([infraEnv.image, booting.mac]);
    for (const waitResult of [image, machine]) if (!waitResult.ok) return { ok: false, error: waitResult.error };
    const mac = machine.seen;
    if (!mac) return { ok: true };
    await resolveInputs(booted.id);

    let { instruction } = booting;
    let secondBootAt = Date.now() + (durationSeconds(management.timeouts.hosts) * 1000) / 3;
    const waitResult = await management.until<Agent>({
      subject: `host ${declared.hostname} of pool ${declared.pool}`,
      shownOn: this,
      timeout: { key: "timeouts.hosts", duration: management.timeouts.hosts },
      of: { ...AGENT, namespace: infraEnv.namespace },
      related: booting.monitor?.of,
      assess: (agents, [monitored]) => {
        const progress = assessArrival(agents, mac, declared, booting.hint);
        if (progress.state !== "waiting") return progress;
        if (instruction) void pulumi.log.warn(instruction, this);
        instruction = undefined;
        if (Date.now() >= secondBootAt) {
          secondBootAt = Infinity;
          booting.bootAgain?.().catch((error: unknown) => {
            void pulumi.log.warn(`could not reboot the host ${declared.hostname} again: ${messageOf(error)}`, this);
          });
        }
        const fault = monitored && booting.monitor?.fault(monitored);
        return fault ? failing(fault) : progress;
      },
    });
    const [agent] = agentsWithMac(waitResult.seen ?? [], mac);
    return { ...waitResult, seen: waitResult.ok && agent ? { agent, mac } : undefined };
  }
}
