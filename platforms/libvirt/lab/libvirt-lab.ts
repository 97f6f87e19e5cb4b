import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { DnsRecords, zoneFileLines } from "../../../components/dns/dns-records";
import type { DnsProvider, DnsRecord } from "../../../components/dns/provider";
import { DEFAULT_TTL } from "../../../components/dns/settings";
import { pullSecret, sshKey } from "../../../components/input/credentials";
import { listProblems } from "../../../components/input/invalid";
import { loginConcerns } from "../../../components/mirror/logins";
import { type Mirror, mirrorOf } from "../../../components/mirror/mirror";
import { type MirrorArgs, mirrorSchema } from "../../../components/mirror/settings";
import { CheckedComponent, type ComponentArgs, parseSettings } from "../../../components/run/component";
import { checkConcerns } from "../../../components/run/concerns";
import { failure, gate, type WaitResult } from "../../../components/run/failure";
import { appliesChanges } from "../../../components/run/operation";
import { step } from "../../../components/run/step";
import { UNKNOWN } from "../../../components/run/unknown";
import { resolveInputs } from "../../../components/run/values";
import { LibvirtMachine } from "../libvirt-machine";
import type { LibvirtNetwork } from "../libvirt-network";
import { hostsLines } from "../plan";
import { exportFolder } from "../shell";
import { LIBVIRT_STEPS } from "../step-list";
import { declareAccess, kubeconfigAt, type LabAccess } from "./access";
import { checkExport, checkInstalled, fixedSettings } from "./checks";
import { labConcerns } from "./concerns";
import { agentConfig, installConfig } from "./install-files";
import { digestsOf, INSTALL_ISO, type LabCredentials } from "./install-steps";
import { awaitInstall } from "./install-wait";
import { mirrorObjects } from "./mirror";
import { type LabPlan, planLab, subnetProblems } from "./plan";
import { labSchema, type LabSettings } from "./settings";
import { LAB_STEPS } from "./step-list";
import { declareUsers, type Passwords } from "./users";

const RESOLVER_SECONDS = 120;

const credentialsSchema = z.object({ pullSecret: pullSecret.optional(), sshKey: sshKey.optional() });

type Credentials = z.output<typeof credentialsSchema>;

export interface LibvirtLabArgs extends Readonly<z.input<typeof labSchema>>, ComponentArgs {
  /** The network of the lab's VMs, which also determines their KVM host. */
  readonly network: LibvirtNetwork;
  /**
   * The pull secret to install with.
   * @default none, which only `install: false` allows
   */
  readonly pullSecret?: pulumi.Input<string>;
  /**
   * The public keys that may log in to the nodes as `core`.
   * @default none
   */
  readonly sshKey?: pulumi.Input<string>;
  /**
   * The registry to install from. Give the same one to the `ManagementCluster`.
   * @default none
   */
  readonly mirror?: MirrorArgs;
  /**
   * Where `api` and `*.apps` of a published lab get public records.
   * @default nowhere
   */
  readonly dns?: { readonly provider: DnsProvider; readonly ttl?: number };
}

export interface LabOutputs extends Partial<Passwords> {
  readonly apiUrl: string;
  readonly consoleUrl: string;
  /** Addresses by host name. */
  readonly nodes: Record<string, string>;
  /** The DNS entries that another machine needs to reach the lab, as lines of a zone file and of a hosts file. */
  readonly dnsRecords: pulumi.Output<string[]>;
  readonly hostsLines: pulumi.Output<string[]>;
  readonly kubeconfig?: pulumi.Output<string>;
  readonly kubeadminPassword?: pulumi.Output<string>;
}

/** An OpenShift cluster on one KVM host, from the agent-based installer. */
export class LibvirtLab extends CheckedComponent {
  readonly outputs: LabOutputs;
  /**
   * A kubeconfig for a `ManagementCluster`. It needs no DNS, and resolves once the lab has its storage and its API
   * servers have restarted. Resources that use it are deleted before the lab. It is absent with `install: false`, and
   * when a lab on another machine is not published.
   */
  readonly managementKubeconfig?: pulumi.Output<string>;
  /** Whether its installation has yet to begin, or `undefined` if the host did not answer. */
  readonly isNew: Promise<boolean | undefined>;
  private readonly network: LibvirtNetwork;
  private readonly settings: LabSettings;
  private readonly plan: LabPlan;
  private readonly key: string;
  private readonly mirror?: Mirror;

  constructor(
    private readonly name: string,
    { network, dns, mirror: given, configKey: key = name, pullSecret: secret, sshKey: keys, ...args }: LibvirtLabArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const lab = parseSettings(labSchema, args, key);
    const credentials = parseSettings(credentialsSchema, { pullSecret: secret, sshKey: keys }, key);
    const mirror = mirrorOf(parseSettings(mirrorSchema.optional(), given, `${key}.mirror`));
    const problems = subnetProblems(network.settings.cidr, lab);
    if (lab.install && !secret) problems.push({ key: "pullSecret", message: "is required. Add it." });
    if (problems.length > 0) throw failure(listProblems(`The arguments of ${key} have`, problems));
    const { host } = network;
    super("LibvirtLab", name, host.scope, host.share(opts));
    const plan = planLab(host.settings.name, network.settings.cidr, lab);
    this.network = network;
    this.settings = lab;
    this.plan = plan;
    this.key = key;
    this.mirror = mirror;

    host.keepLab();
    const plain = Object.entries(credentials).filter(([, value]) => typeof value === "string");
    const complete = host.inspect(key, (inspection) => {
      checkExport(inspection, `${key}.nfs`, lab.nfs);
      checkInstalled(inspection, key, lab, plan, digestsOf(Object.fromEntries(plain)));
      return inspection.live.install?.complete ?? false;
    });
    this.isNew = host.inspect(key, ({ live }) => !live.install);
    const subnet = { key: `${network.key}.cidr`, cidr: network.settings.cidr };
    checkConcerns(host.scope, labConcerns({ key, lab, name: host.settings.name, subnet, credentials }), this.isNew);
    checkConcerns(host.scope, loginConcerns(mirror, credentials.pullSecret), this.isNew);
    const access = declareAccess(name, network, { key, lab, plan, parent: this });
    const tools = step(
      `${name}-tools`,
      {
        step: LIBVIRT_STEPS["libvirt-tools"],
        actions: ["apply"],
        args: { ...lab.tools, host: host.access, release: lab.release },
      },
      { parent: this, dependsOn: host.prepared },
    );
    this.outputs = this.publish(access, dns);

    if (lab.install) {
      const installed = this.install(credentials, [tools, ...access.resources], complete);
      const found = pulumi.secret(installed.stdout).apply((text) => JSON.parse(text) as LabCredentials);
      const storage = this.declareStorage(installed);
      const passwords = lab.users.enabled ? declareUsers(name, host, lab.users, { parent: this, installed }) : {};
      this.outputs = {
        ...this.outputs,
        ...passwords,
        kubeconfig: found.kubeconfig,
        kubeadminPassword: found.kubeadminPassword,
      };
      const address = host.settings.ssh ? access.address : plan.api;
      // A step's id, unlike its output, stays known during an update, so a preview can still check the clusters.
      if (address)
        this.managementKubeconfig = pulumi
          .all([found.kubeconfig, address, storage.id])
          .apply(([text, at]) => kubeconfigAt(text, at));
    }
    host.guard(this);
    this.registerOutputs();
  }

  private publish({ address }: LabAccess, dns: LibvirtLabArgs["dns"]): LabOutputs {
    const { domain, nodes } = this.plan;
    const [api, ingress] = [address ?? this.plan.api, address ?? this.plan.ingress];
    const records: Record<string, DnsRecord> = {
      api: { name: `api.${domain}`, type: "A", values: [api] },
      apps: { name: `*.apps.${domain}`, type: "A", values: [ingress] },
    };
    if (dns && address) {
      const { scope } = this.network.host;
      const args = { ...dns, scope, records, configKey: this.key };
      this.network.host.guard(new DnsRecords(`${this.name}-dns`, args, { parent: this }).ready);
    }
    const lines = Object.values(records).map((record) => zoneFileLines(record, dns?.ttl ?? DEFAULT_TTL));
    return {
      apiUrl: `https://api.${domain}:6443`,
      consoleUrl: `https://console-openshift-console.apps.${domain}`,
      nodes: Object.fromEntries(nodes.map((node) => [node.hostname, node.address])),
      dnsRecords: pulumi.all(lines).apply((all) => all.flat()),
      hostsLines: pulumi.output({ domain, api, ingress }).apply(hostsLines),
    };
  }

  /** Gives the step that holds the credentials of the installed cluster. */
  private install(
    given: Credentials,
    prepared: pulumi.Resource[],
    complete: Promise<boolean | undefined>,
  ): ReturnType<typeof step> {
    const { name, network, plan, settings: lab } = this;
    const { host } = network;
    const installation = { name: host.settings.name, owner: host.scope.owner, cidr: network.settings.cidr, lab, plan };
    const image = step(
      `${name}-image`,
      {
        step: LAB_STEPS["libvirt-install-image"],
        actions: ["apply", "remove"],
        args: {
          host: host.access,
          installConfig: installConfig({ ...installation, mirror: this.mirror }),
          agentConfig: agentConfig(installation),
          credentials: pulumi.secret({ ...given, pullSecret: given.pullSecret ?? "" }),
          fixed: fixedSettings(lab),
        },
      },
      { parent: this, dependsOn: [host.pool, ...prepared] },
    );
    const domains = plan.nodes.map(({ role, ...node }) => {
      const machine = {
        ...node,
        network,
        iso: INSTALL_ISO,
        before: () => image,
        afterLoss: "It joins the lab only once you boot it from `oc adm node-image create`.",
        configKey: `${this.key}.${role}s`,
      };
      return new LibvirtMachine(`${name}-${node.hostname}`, machine, { parent: this }).domain;
    });
    return step(
      `${name}-install`,
      {
        step: LAB_STEPS["libvirt-install-result"],
        actions: ["apply"],
        args: { host: host.access },
        secretResult: true,
      },
      {
        parent: this,
        dependsOn: gate(this.wait(domains, complete), [...domains, ...prepared]),
        // A change in how the host is reached must not make the kubeconfig unknown in a preview.
        ignoreChanges: ["stdin"],
      },
    );
  }

  private async wait(domains: pulumi.CustomResource[], complete: Promise<boolean | undefined>): Promise<WaitResult> {
    if (!appliesChanges() || (await complete) !== false) return { ok: true };
    const [access, ids] = await Promise.all([
      resolveInputs(this.network.host.access),
      resolveInputs(domains.map(({ id }) => id)),
    ]);
    // A run with --target may have left the VMs out.
    if (access === UNKNOWN || ids === UNKNOWN || ids.some((id) => !id || String(id) === UNKNOWN)) return { ok: true };
    const timeout = { key: `${this.key}.timeout`, duration: this.settings.timeout };
    // With `resolver: none` the user has to publish the name, which may take a while.
    const graceSeconds = this.network.host.settings.configure.resolver === "none" ? Infinity : RESOLVER_SECONDS;
    const api = { name: `api.${this.plan.domain}`, graceSeconds };
    const fault = await awaitInstall(access, api, timeout, (news) => void pulumi.log.info(news, this, undefined, true));
    return fault ? { ok: false, error: failure(`lab ${this.plan.domain}: ${fault}`) } : { ok: true };
  }

  private declareStorage(installed: pulumi.Resource): ReturnType<typeof step> {
    const { host, gateway: server } = this.network;
    const { enabled, ...settings } = this.settings.nfs;
    const nfs = enabled ? { ...settings, server, path: exportFolder(host.settings) } : undefined;
    return step(
      `${this.name}-storage`,
      { step: LAB_STEPS["libvirt-lab-storage"], actions: ["apply"], args: { host: host.access, nfs } },
      { parent: this, dependsOn: [installed, ...this.declareMirror(installed)] },
    );
  }

  /** The storage waits for this, since its provisioner's image comes through a tag mirror. */
  private declareMirror(installed: pulumi.Resource): pulumi.Resource[] {
    if (!this.mirror) return [];
    const args = { host: this.network.host.access, objects: mirrorObjects(this.mirror, this.settings.release) };
    const options = { step: LAB_STEPS["libvirt-lab-mirror"], actions: ["apply" as const], args };
    return [step(`${this.name}-mirror`, options, { parent: this, dependsOn: installed })];
  }
}
