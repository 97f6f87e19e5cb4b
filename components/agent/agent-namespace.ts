import * as pulumi from "@pulumi/pulumi";
import { pullSecret as pullSecretField } from "../input/credentials";
import { dnsLabel } from "../input/fields";
import { type Manifest, NAMESPACE, SECRET, toBase64 } from "../kubernetes/objects";
import { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { ownerOf } from "../management/marks";
import { ownedObject } from "../management/ownership";
import { allReady, CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";

export interface AgentNamespaceArgs extends ComponentArgs {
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

/** Where a cluster's InfraEnvs and Agents live, with the pull secret and the Role that they need. */
export class AgentNamespace extends CheckedComponent {
  readonly management: Management;
  readonly namespace: string;
  /** Absent without a pull secret. */
  readonly pullSecretName?: string;
  readonly ready: Ready;
  /** The resource names of the hosts, and the names of the pools, that are declared with it. The checks read both. */
  readonly hosts = new Set<string>();
  readonly pools = new Set<string>();

  constructor(
    name: string,
    { management, shared = false, pullSecret, configKey: key = name, ...args }: AgentNamespaceArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const namespace = parseSettings(dnsLabel, args.namespace, key);
    const login = pullSecret && parseSettings(pullSecretField, pullSecret, `${key}.pullSecret`);
    super("AgentNamespace", name, management, opts);
    this.management = management;
    this.namespace = namespace;
    this.pullSecretName = login ? `${name}-pull-secret` : undefined;
    const own = (role: string, manifest: Manifest, dependsOn?: pulumi.Resource): KubernetesObject =>
      ownedObject(management, `${name}-${role}`, manifest, { key }, { parent: this, dependsOn });

    const home = shared
      ? management.sharedNamespace(namespace)
      : own("namespace", { ...NAMESPACE, metadata: { name: namespace } });
    if (shared) this.refuseIfOwn(key);
    const role = shared ? sharedRole(management, namespace, home) : own("role", providerRole(namespace), home);
    const secret = login && {
      ...SECRET,
      metadata: { name: `${name}-pull-secret`, namespace },
      type: "kubernetes.io/dockerconfigjson",
      data: { ".dockerconfigjson": pulumi.secret(login).apply(toBase64) },
    };
    this.ready = allReady(home, role, secret ? own("pull-secret", secret, home) : undefined);
    this.registerOutputs();
  }

  private refuseIfOwn(key: string): void {
    const { management, namespace } = this;
    void management.inspect(key, "who owns it", async (live, report) => {
      const owner = ownerOf(await live.find({ ...NAMESPACE, name: namespace }));
      if (!owner) return;
      report.error(
        key,
        `the stack ${owner} made ${namespace} for one cluster, and would delete it with every Agent in it. Remove this key, or name another namespace.`,
      );
    });
  }
}

const sharedRoles = new WeakMap<pulumi.Resource, pulumi.Resource>();

/** One for all clusters that name the namespace. Other stacks may need it too, so it stays. */
function sharedRole({ provider }: Management, namespace: string, home: pulumi.Resource): pulumi.Resource {
  const opts = { parent: home, provider, dependsOn: home, retainOnDelete: true };
  const role =
    sharedRoles.get(home) ?? new KubernetesObject(`${namespace}-provider-role`, providerRole(namespace), opts);
  sharedRoles.set(home, role);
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
