import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { schemalessCrd } from "../../../../sandbox/cluster/crds";
import { apiPath, refOf } from "../../../../sandbox/common/kubernetes";
import { eventually } from "../../../../sandbox/processes";
import { hasReference, reference } from "../../../support/reference";

const named = (apiVersion, kind, name = "cluster") => ({ apiVersion, kind, metadata: { name } });

const REGISTRY = named("imageregistry.operator.openshift.io/v1", "Config");
const IMAGES = named("config.openshift.io/v1", "Image");
const API_SERVERS = named("operator.openshift.io/v1", "KubeAPIServer");
const REGISTRY_OPERATOR = named("config.openshift.io/v1", "ClusterOperator", "image-registry");
const API_OPERATOR = named("config.openshift.io/v1", "ClusterOperator", "openshift-apiserver");
const GROUP = named("user.openshift.io/v1", "Group");

const REGISTRY_HOSTNAME = "image-registry.openshift-image-registry.svc:5000";
const REFUSE_API = "INPUT -p tcp --dport 6443 -j REJECT --reject-with tcp-reset";

function revision(number, config) {
  const metadata = { name: `config-${number}`, namespace: "openshift-kube-apiserver" };
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "config.yaml": JSON.stringify(config) } };
}

const rollout = (latestAvailableRevision, currentRevision) => ({
  latestAvailableRevision,
  nodeStatuses: [{ nodeName: "master-0", currentRevision }],
});

const health = (available, message) => ({
  conditions: [
    { type: "Available", status: available ? "True" : "False", message },
    { type: "Progressing", status: available ? "False" : "True", message },
  ],
});

/** Makes the sandbox a freshly installed OpenShift, with the operators that act on what the lab's steps write. */
export class LabCluster {
  /** When the API server came back from its restart, in milliseconds. */
  restartedAt;

  constructor(api, sh) {
    this.api = api;
    this.sh = sh;
  }

  put(object) {
    return eventually(object.kind, 30, () =>
      this.api.apply(refOf(object), JSON.stringify(object), "test").then(() => true),
    );
  }

  setStatus(object, status) {
    return this.api.request(`${apiPath(refOf(object))}/status`, {
      method: "PATCH",
      contentType: "application/merge-patch+json",
      body: JSON.stringify({ status }),
    });
  }

  /** It has one identity provider that somebody added, and like 4.14 no role `system:openshift:scc:hostmount-anyuid`. */
  async start() {
    const github = { name: "github", type: "GitHub", github: { clientID: "id", clientSecret: { name: "github" } } };
    const objects = [
      hasReference
        ? parse(readFileSync(reference("lab", "config.openshift.io_oauths.yaml"), "utf8"))
        : schemalessCrd({ apiVersion: "config.openshift.io/v1", kind: "OAuth" }, { namespaced: false }),
      ...[REGISTRY, GROUP, IMAGES, API_SERVERS, API_OPERATOR].map((kind) => schemalessCrd(kind, { namespaced: false })),
      ...["config", "image-registry", "kube-apiserver"].map((name) => named("v1", "Namespace", `openshift-${name}`)),
      { ...REGISTRY, spec: { managementState: "Removed" } },
      { ...named("config.openshift.io/v1", "OAuth"), spec: { identityProviders: [github] } },
      ...[IMAGES, API_SERVERS, REGISTRY_OPERATOR, API_OPERATOR, revision(7, {})],
    ];
    for (const object of objects) await this.put(object);
    await this.setStatus(API_SERVERS, rollout(7, 7));
    await this.setStatus(API_OPERATOR, health(true, "All is well"));
    await this.setStatus(REGISTRY_OPERATOR, health(true, "The registry is removed"));
    this.working = this.work();
  }

  async stop() {
    this.stopped = true;
    await this.working;
  }

  async work() {
    for (; !this.stopped; await sleep(500)) {
      const { spec } = await this.api.get(refOf(REGISTRY)).catch(() => ({ spec: {} }));
      if (spec.managementState === "Managed") return this.turnOnRegistry(spec);
    }
  }

  /**
   * cluster-image-registry-operator (pkg/operator/imageconfig.go) publishes the name of its new Service. A little later
   * cluster-kube-apiserver-operator (pkg/operator/configobservation/images) puts it in a new revision, and restarts the
   * API server with that. Minutes are seconds here.
   */
  async turnOnRegistry({ storage }) {
    await this.setStatus(IMAGES, { internalRegistryHostname: REGISTRY_HOSTNAME });
    const runs = !storage.pvc || (await this.admitsProvisioner());
    const message = runs ? "The registry is ready" : "The deployment does not have available replicas";
    await this.setStatus(REGISTRY_OPERATOR, health(runs, message));
    await sleep(2000);
    await this.put(revision(8, { imagePolicyConfig: { internalRegistryHostname: REGISTRY_HOSTNAME } }));
    await this.setStatus(API_SERVERS, rollout(8, 7));
    await sleep(1000);
    await this.sh(
      `ip netns exec nodes iptables -A ${REFUSE_API}; sleep 5; ip netns exec nodes iptables -D ${REFUSE_API}`,
    );
    this.restartedAt = Date.now();
    await this.setStatus(API_SERVERS, rollout(8, 8));
  }

  /** A pod that mounts NFS as root needs this constraint (cluster-kube-apiserver-operator, bindata/bootkube/scc-manifests). */
  async admitsProvisioner() {
    const deployments = await this.api.list({ apiVersion: "apps/v1", kind: "Deployment", acrossNamespaces: true });
    const provisioner = deployments.find(({ spec }) => spec.template.spec.volumes?.some(({ nfs }) => nfs));
    if (!provisioner) return false;
    const { namespace } = provisioner.metadata;
    const spec = {
      user: `system:serviceaccount:${namespace}:${provisioner.spec.template.spec.serviceAccountName}`,
      resourceAttributes: {
        ...{ namespace, verb: "use", name: "hostmount-anyuid" },
        ...{ group: "security.openshift.io", resource: "securitycontextconstraints" },
      },
    };
    const { status } = await this.api.request("/apis/authorization.k8s.io/v1/subjectaccessreviews", {
      method: "POST",
      contentType: "application/json",
      body: JSON.stringify({ spec }),
    });
    return status.allowed;
  }
}
