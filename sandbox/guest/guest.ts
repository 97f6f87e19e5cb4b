import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { routerCertificate } from "../agent/images";
import { kubeconfigText } from "../cluster/control-plane";
import { messageOf } from "../common/json";
import { hasStatus, qualifiedName, toBase64 } from "../common/kubernetes";
import type { Layout } from "../layout";
import type { GuestReport } from "../simulator/guest-reports";
import { poolsOf } from "../simulator/hosted-clusters";
import type { Cluster } from "../simulator/objects";
import { World } from "../simulator/world";
import { catalogs } from "./catalogs";
import { csvs } from "./csvs";
import { type Backend, type Behind, FrontDoor } from "./front-door";
import { gitops } from "./gitops";
import { cloudBalancers, controlPlaneIngress, ingressOperator } from "./ingress";
import type { Inside } from "./inside";
import { metallb } from "./metallb";
import { dressAsHostedOpenShift } from "./openshift";
import { Servers } from "./servers";
import { subscriptions } from "./subscriptions";
import { workloads } from "./workloads";

const ROUND_MS = 200;

const CONTROLLERS = [
  controlPlaneIngress,
  ingressOperator,
  cloudBalancers,
  workloads,
  catalogs,
  subscriptions,
  csvs,
  metallb,
  gitops,
];

/** The inside of one hosted cluster. Until somebody connects, it is only a listener. */
export class Guest implements Behind {
  readonly report: GuestReport = { kubeconfig: "" };
  private readonly door: FrontDoor;
  private url?: string;
  private rotation?: string;
  private wasContacted = false;
  private isGone = false;
  private run?: { readonly servers: Servers; readonly ready: Promise<Backend> };

  constructor(
    private readonly layout: Layout,
    private readonly etcd: string,
    private readonly management: World,
    private cluster: Cluster,
  ) {
    this.door = new FrontDoor({ cert: routerCertificate(layout, "crt"), key: routerCertificate(layout, "key") }, this);
  }

  /** Fault `guest-down` drops all connections, and each new value of `rotate-kubeconfig` replaces the credential. */
  async follow(cluster: Cluster): Promise<void> {
    this.cluster = cluster;
    this.url ??= await this.door.open();
    this.door.setDown(Boolean(this.fault("guest-down")));
    const rotation = this.fault("rotate-kubeconfig") ?? this.rotation;
    if (this.door.credential && rotation === this.rotation) return;
    this.rotation = rotation;
    this.door.credential = `simulated-credential-${randomUUID()}`;
    this.report.kubeconfig = kubeconfigText(
      this.url,
      toBase64(routerCertificate(this.layout, "crt")),
      this.door.credential,
    );
  }

  contacted(): void {
    if (!this.wasContacted) appendFileSync(this.layout.guestContacts, `${qualifiedName(this.cluster.metadata)}\n`);
    this.wasContacted = true;
  }

  /** Servers that have ended are started again, and find their objects in etcd. */
  backend(): Promise<Backend> {
    if (this.isGone) return Promise.reject(new Error("Its HostedCluster is gone."));
    if (!this.run || this.run.servers.ending) {
      if (this.run) console.error(this.run.servers.ending);
      const { name, uid = "" } = this.cluster.metadata;
      const servers = new Servers(this.layout, `${name}-${uid.slice(0, 8)}`);
      this.run = { servers, ready: this.start(servers) };
    }
    return this.run.ready;
  }

  async end(): Promise<void> {
    this.isGone = true;
    this.door.close();
    if (!this.run) return;
    this.run.servers.stop("Its HostedCluster is gone.");
    // In ASCII, "0" follows "/".
    const range = { key: toBase64(`${this.prefix}/`), range_end: toBase64(`${this.prefix}0`) };
    await fetch(`${this.etcd}/v3/kv/deleterange`, { method: "POST", body: JSON.stringify(range) });
  }

  private get prefix(): string {
    return `/guests/${this.cluster.metadata.uid}`;
  }

  private fault(name: string): string | undefined {
    return this.management.fault(this.cluster.metadata.name, name);
  }

  private async start(servers: Servers): Promise<Backend> {
    try {
      const api = await servers.start(this.etcd, this.prefix);
      await dressAsHostedOpenShift(api);
      void this.control(new World(api), servers);
      return servers;
    } catch (error) {
      servers.stop(messageOf(error));
      throw error;
    }
  }

  /** Each guest has its own loop, so that one whose server hangs holds up no other cluster. */
  private async control(world: World, servers: Servers): Promise<void> {
    while (!servers.ending) {
      const pools = await poolsOf(this.cluster, this.management);
      const inside: Inside = {
        world,
        layout: this.layout,
        cluster: this.cluster,
        report: this.report,
        nodes: pools.reduce((sum, { status }) => sum + (status?.replicas ?? 0), 0),
        fault: (name) => this.fault(name),
        elapsed: (...args) => this.management.elapsed(...args),
      };
      for (const controller of CONTROLLERS) {
        await controller(inside).catch((error: unknown) => {
          if (!servers.ending && !hasStatus(error, 404, 409))
            console.error(`In ${this.cluster.metadata.name}: ${messageOf(error)}`);
        });
      }
      await sleep(ROUND_MS);
    }
  }
}
