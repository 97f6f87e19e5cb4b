import * as pulumi from "@pulumi/pulumi";
import { confirmPresent } from "../../components/changes/confirm-present";
import type { ClusterClaim, ClusterPartArgs } from "../../components/hosted-cluster/claim";
import { pullSecret as pullSecretField } from "../../components/input/credentials";
import { dnsLabel } from "../../components/input/fields";
import { type Manifest, NAMESPACE, SECRET, toBase64 } from "../../components/kubernetes/objects";
import { KubernetesObject } from "../../components/kubernetes/resource";
import type { Management } from "../../components/management/management";
import { ownedObject, type OwnershipOptions } from "../../components/management/ownership";
import { adoptedFrom } from "../../components/management/ownership-problems";
import { firstNameOf } from "../../components/run/aliases";
import {
  allReady,
  CheckedComponent,
  type ComponentArgs,
  parseSettings,
  type Ready,
} from "../../components/run/component";
import { DeclaredSet } from "../../components/run/declaration-window";
import type { WaitResult } from "../../components/run/failure";
import { step } from "../../components/run/step";
import { perRun } from "../../components/run/this-run";
import { checkMayShare, declareOwnNamespace } from "./namespace-checks";
import { AGENT_STEPS } from "./step-list";

export interface AgentNamespaceArgs extends ComponentArgs, ClusterPartArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /** The namespace's name. */
  readonly namespace: string;
  /**
   * Whether others use it too. It is then made if absent, and never deleted.
   * @default false
   */
  readonly shared?: boolean;
  /**
   * The pull secret with which hosts boot. An `InfraEnv` needs it.
   * @default none
   */
  readonly pullSecret?: pulumi.Input<string>;
}

const TAKEN_FOR_REMOVED = "the checks take the pools and hosts that they do not know of for removed";

/** Where a cluster's InfraEnvs and Agents live, with the pull secret and the Role that they need. They have its claim. */
export class AgentNamespace extends CheckedComponent {
  readonly management: Management;
  readonly namespace: string;
  readonly key: string;
  readonly shared: boolean;
  readonly claim?: ClusterClaim;
  /** The owner whose mark its Agents, machines and bastion entries carry, whichever stack holds the cluster now. */
  readonly madeBy: string;
  /** Absent without a pull secret. */
  readonly pullSecretName?: string;
  readonly ready: Ready;
  /** Good unless one of its objects was deleted by hand. Its InfraEnvs and pools fail with it. */
  readonly present: Promise<WaitResult>;
  /** The resource names of the hosts, and the names of the pools, that are declared with it. The checks read both. */
  readonly hosts = new DeclaredSet<string>(
    this.declarations,
    (host) => `The pool of the host ${host}`,
    TAKEN_FOR_REMOVED,
  );
  readonly pools = new DeclaredSet<string>(this.declarations, (pool) => `The pool ${pool}`, TAKEN_FOR_REMOVED);

  constructor(
    name: string,
    { management, shared = false, pullSecret, claim, configKey: key = name, ...args }: AgentNamespaceArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const namespace = parseSettings(dnsLabel, args.namespace, key);
    const login = pullSecret && parseSettings(pullSecretField, pullSecret, `${key}.pullSecret`);
    super("AgentNamespace", name, management, claim?.serve(opts) ?? opts);
    this.management = management;
    this.namespace = namespace;
    this.key = key;
    this.shared = shared;
    this.claim = claim;
    this.madeBy = claim?.madeBy ?? management.owner;
    const secretName = `${firstNameOf(name, opts)}-pull-secret`;
    this.pullSecretName = login ? secretName : undefined;
    const own = (role: string, manifest: Manifest, dependsOn?: pulumi.Resource): KubernetesObject =>
      ownedObject(management, `${name}-${role}`, manifest, this.ownership(key), { parent: this, dependsOn });

    const home = shared
      ? management.sharedNamespace(namespace)
      : own("namespace", { ...NAMESPACE, metadata: { name: namespace } });
    if (shared) checkMayShare(this);
    const guard = shared ? undefined : this.guard(name, home);
    const role = shared ? sharedRole(management, namespace, home) : own("role", providerRole(namespace), home);
    const secret = login && {
      ...SECRET,
      metadata: { name: secretName, namespace },
      type: "kubernetes.io/dockerconfigjson",
      data: { ".dockerconfigjson": pulumi.secret(login).apply(toBase64) },
    };
    const objects = secret ? [role, own("pull-secret", secret, home)] : [role];
    this.ready = allReady(home, guard, ...objects);
    this.present = confirmPresent(management, objects, `namespace ${namespace}`);
    this.registerOutputs();
  }

  /** For the objects in it. `adopt: true` is about the cluster alone, and takes no InfraEnv or host that nobody made. */
  ownership(key: string): OwnershipOptions {
    const from = adoptedFrom(this.claim?.settings.adopt);
    return { key, adopt: from ? { from } : undefined };
  }

  private guard(name: string, home: pulumi.Resource): pulumi.Resource {
    const { management, namespace } = this;
    declareOwnNamespace(this);
    const args = { access: management.access, identity: management.identity, namespace };
    return step(
      `${name}-unused`,
      { step: AGENT_STEPS["agent-namespace-unused"], actions: ["remove"], args },
      { parent: this, dependsOn: home },
    );
  }
}

/** By the namespace's name, and then by its resource, of which each management cluster has its own. */
const sharedRoles = perRun(() => new Map<string, Map<pulumi.Resource, KubernetesObject>>());

/** One for all clusters that name the namespace. Other stacks may need it too, so it stays. */
function sharedRole({ provider }: Management, namespace: string, home: pulumi.Resource): KubernetesObject {
  const roles = sharedRoles().get(namespace) ?? new Map<pulumi.Resource, KubernetesObject>();
  // A URN holds the parent's type and not its name, so the Role of a second management cluster needs a number.
  const name = `${namespace}-provider-role${roles.size > 0 ? `-${roles.size + 1}` : ""}`;
  const opts = { parent: home, provider, dependsOn: home, retainOnDelete: true };
  const role = roles.get(home) ?? new KubernetesObject(name, providerRole(namespace), opts);
  sharedRoles().set(namespace, roles.set(home, role));
  return role;
}

/** Operators up to 4.22 bind this Role, and leave it to the CLI to make. */
function providerRole(namespace: string): Manifest {
  return {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    metadata: { name: "capi-provider-role", namespace },
    rules: [{ apiGroups: ["agent-install.openshift.io"], resources: ["agents"], verbs: ["*"] }],
  };
}
