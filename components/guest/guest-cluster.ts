import * as pulumi from "@pulumi/pulumi";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { messageOf } from "../input/invalid";
import { type Manifest, qualifiedName, refOf, SECRET, secretText } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import { balancerTargets, type LiveService } from "../kubernetes/services";
import type { Management } from "../management/management";
import { annotated } from "../management/ownership";
import type { Adoption } from "../management/ownership-problems";
import { DONE, waiting } from "../management/progress";
import { CSV, type LiveSubscription } from "../olm/subscription";
import { recordNames } from "../run/aliases";
import { failure, type WaitResult } from "../run/failure";
import { appliesChanges, isWholeRun } from "../run/operation";
import { step } from "../run/step";
import type { NamedStep } from "../run/step-definition";
import type { Limit } from "./connection";
import {
  CERTIFICATE_SECRET,
  CONTROL_PLANES_CERTIFICATE,
  DEFAULT_INGRESS_CONTROLLER,
  METALLB_PACKAGE,
  PREVIOUS_CERTIFICATE,
} from "./ingress-manifests";
import { assessGuestOperator, dropFailedSubscriptions } from "./operator-progress";
import { type GuestPlan, holdsData, isBuiltIn, type PlannedObject } from "./plan";
import { RemoteCluster } from "./remote-cluster";
import { followedBy, type Stage, together } from "./stage";
import { GUEST_STEPS } from "./step-list";
import type { KnownGuest, LiveIngressController } from "./steps";

export interface GuestClusterArgs {
  readonly management: Management;
  readonly key: string;
  readonly hostedCluster: KubernetesObject;
  readonly plan: GuestPlan;
  readonly adopt?: Adoption;
  readonly controlPlane: Promise<WaitResult<LiveCluster>>;
  /** Whether the cluster has completed its installation in an earlier run. */
  readonly isInstalled: Promise<boolean>;
  /** Succeeds once all pools are done. `seen` says whether the cluster then has any node. */
  readonly nodes: Promise<WaitResult<boolean>>;
}

/** OLM needs these before it can install an operator. */
const OLM_GROUND = ["CatalogSource", "OperatorGroup"];

type Place = "holders" | "ground" | "builtIn" | "custom";

/** A patch comes as late as a custom kind, since an operator may be what makes its object. */
function placeOf({ manifest, mode }: PlannedObject): Place {
  if (mode === "patch") return "custom";
  if (holdsData(manifest)) return "holders";
  if (OLM_GROUND.includes(manifest.kind)) return "ground";
  return isBuiltIn(manifest) ? "builtIn" : "custom";
}

function placed(objects: readonly PlannedObject[], ...places: Place[]): PlannedObject[] {
  return objects.filter((object) => places.includes(placeOf(object)));
}

/** All that a stack puts inside one hosted cluster. It is deleted with the HostedCluster, and needs no live guest for that. */
export class GuestCluster extends pulumi.ComponentResource {
  readonly remote: RemoteCluster;
  readonly beforeNodes: Stage;
  /** Done once the guest answers and the pools are done. */
  readonly withNodes: Stage;
  /** Done once all of it is in place. */
  readonly complete: Stage;
  private readonly longWait: Limit;

  constructor(
    private readonly name: string,
    private readonly args: GuestClusterArgs,
    opts: pulumi.ComponentResourceOptions,
  ) {
    super("hypershift:index:GuestCluster", name, {}, opts);
    recordNames(this, name, opts);
    const { management, key, hostedCluster, plan, adopt, isInstalled, nodes } = args;
    const shortWait = { key: "timeouts.grace", duration: management.timeouts.grace };
    this.longWait = { key: "timeouts.operator", duration: management.timeouts.operator };
    this.remote = new RemoteCluster(
      name,
      {
        management,
        key,
        adopt,
        subject: `cluster ${hostedCluster.ref.name}`,
        title: `the hosted cluster ${qualifiedName(hostedCluster.ref)}`,
        kubeconfig: this.adminKubeconfig(),
        // A new cluster's DNS name and load balancer may still be on their way.
        patience: isInstalled.then((is) => (is ? shortWait : this.longWait)),
        deletedWith: hostedCluster,
      },
      this,
    );

    const start = together(this.remote.reached, {
      resources: [hostedCluster],
      done: Promise.resolve({ ok: true, seen: true }),
    });
    const admins = plan.admins && this.remote.write(plan.admins, start, shortWait);
    const holders = this.writeAll(placed(plan.beforeNodes, "holders"), start);
    this.beforeNodes = this.writeAll(placed(plan.beforeNodes, "builtIn"), holders);
    // A network plugin's operator may make its own CRDs, for which it needs a node. So the pools do not wait for these.
    const ofPlugin = this.writeAll(placed(plan.beforeNodes, "ground", "custom"), holders, {
      key: "timeouts.nodes",
      duration: management.timeouts.nodes,
    });
    this.withNodes = together(holders, { resources: [], done: nodes.then((result) => ({ ...result, seen: true })) });
    const { operators, rest } = this.afterNodes();
    const address = this.ingressAddress(
      [...operators].find(([{ metadata }]) => metadata.name === METALLB_PACKAGE)?.[1],
    );
    this.complete = together(admins, this.beforeNodes, ofPlugin, this.ingressCertificate(start), address, rest);
    this.registerOutputs();
  }

  private async adminKubeconfig(): Promise<WaitResult<string>> {
    const { management, controlPlane, hostedCluster } = this.args;
    const { namespace, name: clusterName } = hostedCluster.ref;
    const { seen, ...result } = await controlPlane;
    if (!result.ok || !seen) return result;
    const name = seen.status?.kubeconfig?.name;
    try {
      const text = name && secretText(await management.read({ ...SECRET, namespace, name }), "kubeconfig");
      if (text || !appliesChanges()) return { ok: true, seen: text || undefined };
      const cause = name
        ? `the Secret ${name} is missing, or this identity may not read it`
        : "it has no API yet. Remove pausedUntil";
      return { ok: false, error: failure(`cluster ${clusterName}: nothing can be put inside it: ${cause}.`) };
    } catch (error) {
      return { ok: false, error: failure(`cluster ${clusterName}: ${messageOf(error)}`) };
    }
  }

  /** The result includes `after`, so that stages can be chained even where one has no object. */
  private writeAll(objects: readonly PlannedObject[], after: Stage, longWait = this.longWait): Stage {
    const { management, plan } = this.args;
    // Only an operator can bring a kind or a namespace late. Without one, a missing kind is a mistake.
    const hasOperators =
      plan.subscriptions.length > 0 ||
      [...plan.beforeNodes, ...plan.afterNodes].some(({ manifest }) =>
        ["Subscription", "Deployment"].includes(manifest.kind),
      );
    const limitFor = ({ mode }: PlannedObject): Limit =>
      hasOperators || mode === "patch" ? longWait : { key: "timeouts.grace", duration: management.timeouts.grace };
    return together(after, ...objects.map((object) => this.remote.write(object, after, limitFor(object))));
  }

  /** Namespaces and CRDs come first, then the operators, and then the kinds that an operator may have brought. */
  private afterNodes(): { operators: Map<Manifest, Stage>; rest: Stage } {
    const { afterNodes, subscriptions } = this.args.plan;
    const write = (place: Place, after: Stage): Stage => this.writeAll(placed(afterNodes, place), after);
    const holders = write("holders", this.withNodes);
    const ground = followedBy(write("ground", holders), () => this.clearTheWay());
    const operators = new Map(subscriptions.map((one) => [one.manifest, this.subscribe(one, ground)]));
    return {
      operators,
      rest: together(write("builtIn", holders), write("custom", together(ground, ...operators.values()))),
    };
  }

  private async clearTheWay(): Promise<WaitResult> {
    const { management, plan } = this.args;
    const connection = await this.remote.link();
    if (connection && plan.subscriptions.length > 0 && isWholeRun()) {
      // If this fails, the wait for the operators says what is in their way.
      await dropFailedSubscriptions(connection, plan.subscriptions, await management.writer).catch(() => undefined);
    }
    return { ok: true };
  }

  private subscribe(subscription: PlannedObject, ground: Stage): Stage {
    const { nodes, hostedCluster } = this.args;
    const { key, manifest } = subscription;
    const { name, namespace = "" } = manifest.metadata;
    // OLM unpacks an operator on a node, and does not try again once that has timed out.
    const possible = followedBy(ground, async () =>
      (await nodes).seen || (await this.remote.read(manifest))
        ? { ok: true }
        : {
            ok: false,
            error: failure(
              `cluster ${hostedCluster.ref.name}: ${key} needs a node to be installed on. Give the cluster a pool with nodes.`,
            ),
          },
    );
    const written = this.remote.write(subscription, possible, this.longWait);
    const uninstall = this.onRemove(
      `operator-${namespace}-${name}`,
      GUEST_STEPS["guest-operator"],
      { namespace, name },
      written,
    );
    return followedBy(together(written, uninstall), async () => {
      if (!(await nodes).seen) return { ok: true };
      return this.remote.until<LiveSubscription>({
        subject: `operator ${name}`,
        timeout: this.longWait,
        of: refOf(manifest),
        related: { ...CSV, namespace },
        assess: ([live], csvs) => assessGuestOperator(live, csvs),
      });
    });
  }

  private ingressAddress(operator: Stage | undefined): Stage | undefined {
    const { metalLb } = this.args.plan;
    if (!metalLb || !operator) return undefined;
    const service = this.remote.write(metalLb.service, this.writeAll(metalLb.configuration, operator), this.longWait);
    return followedBy(service, async () => {
      if (!(await this.args.nodes).seen) return { ok: true };
      return this.remote.until<LiveService>({
        subject: "ingress.address",
        timeout: this.longWait,
        of: refOf(metalLb.service.manifest),
        assess: ([live]) =>
          balancerTargets(live).includes(metalLb.address)
            ? DONE
            : waiting(`waiting for MetalLB to give the router ${metalLb.address}`, "see the pods of its namespace"),
      });
    });
  }

  private ingressCertificate(after: Stage): Stage | undefined {
    const { certificate } = this.args.plan;
    if (!certificate) return undefined;
    const { apiVersion, kind, namespace, name } = DEFAULT_INGRESS_CONTROLLER;
    const controller: Manifest = { apiVersion, kind, metadata: { namespace, name } };
    const previous = this.remote.read<LiveIngressController>(controller).then((live) => {
      const present = live?.spec?.defaultCertificate?.name;
      return (
        (present === CERTIFICATE_SECRET ? live?.metadata.annotations?.[PREVIOUS_CERTIFICATE] : present) ??
        CONTROL_PLANES_CERTIFICATE
      );
    });
    const manifest = annotated(
      { ...controller, spec: { defaultCertificate: { name: CERTIFICATE_SECRET } } },
      { [PREVIOUS_CERTIFICATE]: previous },
    );
    const secret = this.remote.write(certificate, after, this.longWait);
    // A patch waits for its object. If it made the IngressController, the control plane would never fill that in.
    const patch = this.remote.write(
      { key: certificate.key, manifest, mode: "patch" },
      secret,
      this.longWait,
      "router-certificate",
    );
    return together(patch, this.onRemove("previous-certificate", GUEST_STEPS["guest-previous-certificate"], {}, patch));
  }

  /** A step that runs just before the resources of `after` are deleted, unless the whole cluster is. */
  private onRemove<More extends object>(
    role: string,
    named: NamedStep<KnownGuest & More>,
    more: More,
    after: Stage,
  ): Stage {
    const { management, hostedCluster } = this.args;
    const { namespace, name } = hostedCluster.ref;
    const args = { access: management.access, identity: management.identity, cluster: { namespace, name }, ...more };
    const resource = step<KnownGuest & More>(
      `${this.name}-${role}`,
      { step: named, actions: ["remove"], args: args as never },
      { parent: this, dependsOn: [...after.resources], deletedWith: hostedCluster },
    );
    return { resources: [resource], done: after.done };
  }
}
