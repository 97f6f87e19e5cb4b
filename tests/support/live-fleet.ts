// Live objects as HyperShift, Cluster API, the kubelet and Velero write them.

export const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString().replace(/\.\d+/, "");

export const image = (version) => `quay.io/openshift-release-dev/ocp-release:${version}-multi`;

/** From `{ Type: [status, reason, message, minutes since it changed] }`. */
export function conditions(values) {
  return Object.entries(values).map(([type, [status, reason = "AsExpected", message = "", minutes = 1]]) => ({
    ...{ type, reason, message, lastTransitionTime: ago(minutes) },
    status: typeof status === "string" ? status : status ? "True" : "False",
  }));
}

export function rollout(version, state = "Completed", minutes = 5000) {
  const digest = Buffer.from(version).toString("hex").padEnd(64, "0");
  const times = { startedTime: ago(minutes), completionTime: state === "Completed" ? ago(minutes - 30) : null };
  return { state, version, image: `quay.io/ocp-release@sha256:${digest}`, verified: false, ...times };
}

export function liveCluster(name, { when = {}, history = [rollout("4.20.4")], spec, metadata, status } = {}) {
  return {
    ...{ apiVersion: "hypershift.openshift.io/v1beta1", kind: "HostedCluster" },
    metadata: { name, namespace: "clusters", creationTimestamp: ago(6000), ...metadata },
    spec: { release: { image: image(history[0]?.version ?? "4.20.4") }, platform: { type: "OpenStack" }, ...spec },
    status: {
      conditions: conditions({ Available: [true], Degraded: [false], Progressing: [false], ...when }),
      version: { history },
      ...status,
    },
  };
}

export function livePool(cluster, { when = {}, replicas = 2, ready = replicas, spec, metadata, status } = {}) {
  return {
    ...{ apiVersion: "hypershift.openshift.io/v1beta1", kind: "NodePool" },
    metadata: { name: `${cluster}-general`, namespace: "clusters", creationTimestamp: ago(6000), ...metadata },
    spec: { clusterName: cluster, replicas, release: { image: image("4.20.4") }, ...spec },
    status: { replicas: ready, version: "4.20.4", conditions: conditions({ Ready: [ready > 0], ...when }), ...status },
  };
}

export function livePod(name, status) {
  return { kind: "Pod", metadata: { name, namespace: "clusters-web", creationTimestamp: ago(20) }, status };
}

export const UNSCHEDULABLE = {
  phase: "Pending",
  conditions: conditions({ PodScheduled: [false, "Unschedulable", "0/3 nodes are available: 3 Insufficient memory."] }),
};

export function liveMachine(name, status, metadata) {
  const annotations = { "hypershift.openshift.io/nodePool": "clusters/web-general" };
  return {
    ...{ apiVersion: "cluster.x-k8s.io/v1beta1", kind: "Machine", status },
    metadata: { name, namespace: "clusters-web", creationTimestamp: ago(50), annotations, ...metadata },
  };
}

export function liveBackup(name, cluster, phase, minutes) {
  return {
    ...{ apiVersion: "velero.io/v1", kind: "Backup", metadata: { name, namespace: "openshift-adp" } },
    spec: { includedNamespaces: ["clusters", `clusters-${cluster}`] },
    status: { phase, completionTimestamp: ago(minutes) },
  };
}

export function liveSecret(name, entries, namespace = "clusters") {
  const data = Object.entries(entries).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, data: Object.fromEntries(data) };
}

export const servesCertificate = (name) => ({
  configuration: { apiServer: { servingCerts: { namedCertificates: [{ servingCertificate: { name } }] } } },
});

/** Answers gets and lists from `state.objects`. `state.refused` gives a status by plural, or by whole path. */
export function apiOf(state) {
  return ({ url }, response) => {
    const { pathname } = new URL(url, "http://127.0.0.1");
    const answer = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const [, namespace, plural, name] =
      /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?(?:\/([^/]+))?(?:\/([^/]+))?$/.exec(pathname);
    if (url.includes("watch=true")) return response.flushHeaders();
    state.requests.push(url);
    const refusal = state.refused[pathname] ?? state.refused[plural];
    if (refusal === "silence") return;
    if (refusal || !plural) return answer(refusal ?? 404, { message: `${plural} is refused` });
    const items = state.objects.filter(
      ({ kind, metadata }) => `${kind.toLowerCase()}s` === plural && (!namespace || metadata.namespace === namespace),
    );
    if (!name) return answer(200, { items, metadata: { resourceVersion: "1" } });
    const found = items.find(({ metadata }) => metadata.name === name);
    return found ? answer(200, found) : answer(404, { message: "not found" });
  };
}
