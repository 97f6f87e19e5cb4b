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
   * Whether others use the namespace too. A shared namespace is created if it is absent, and never deleted.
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

/**
 * The namespace of a cluster's InfraEnvs and Agents, with the pull secret and the Role that they need. Its InfraEnvs
 * and hosts inherit its `claim`.
 */
export class AgentNamespace extends CheckedComponent {
  readonly management: Management;
  readonly namespace: string;
  readonly key: string;
  readonly shared: boolean;
  readonly claim?: ClusterClaim;
  /**
   * The owner in the marks of its Agents, machines and bastion entries, even after another stack adopts the cluster.
   */
  readonly madeBy: string;
  /** Absent without a pull secret. */
  readonly pullSecretName?: string;
  readonly ready: Ready;
  /**
   * Fails if the Role or the pull secret was deleted outside Pulumi. The namespace's InfraEnvs and pools then fail too.
   */
  readonly present: Promise<WaitResult>;
  /** The hosts (by resource name) and the pools (by name) that are declared in this namespace. The checks read both. */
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

  /**
   * The ownership options of objects in this namespace. Only `adopt: { from }` extends to them: `adopt: true` covers
   * the cluster alone, and not InfraEnvs or hosts that no stack made.
   */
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

/** The shared Roles, by namespace name and then by Namespace resource, since each management cluster has its own. */
const sharedRoles = perRun(() => new Map<string, Map<pulumi.Resource, KubernetesObject>>());

/** All clusters in a shared namespace use one Role. It is never deleted, since other stacks may need it too. */
function sharedRole({ provider }: Management, namespace: string, home: pulumi.Resource): KubernetesObject {
  const roles = sharedRoles().get(namespace) ?? new Map<pulumi.Resource, KubernetesObject>();
  // A URN holds the parent's type and not its name, so the Role of a second management cluster needs a number.
  const name = `${namespace}-provider-role${roles.size > 0 ? `-${roles.size + 1}` : ""}`;
  const opts = { parent: home, provider, dependsOn: home, retainOnDelete: true };
  const role = roles.get(home) ?? new KubernetesObject(name, providerRole(namespace), opts);
  sharedRoles().set(namespace, roles.set(home, role));
  return role;
}

/** HyperShift operators up to 4.22 bind this Role, but expect HyperShift's CLI to create it. */
function providerRole(namespace: string): Manifest {
  return {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    metadata: { name: "capi-provider-role", namespace },
    rules: [{ apiGroups: ["agent-install.openshift.io"], resources: ["agents"], verbs: ["*"] }],
  };
}
