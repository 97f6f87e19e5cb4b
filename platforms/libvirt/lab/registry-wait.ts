import { messageOf } from "../../../components/input/invalid";
import { valueAt } from "../../../components/input/json";
import { durationSeconds } from "../../../components/input/units";
import type { Condition } from "../../../components/kubernetes/objects";
import { poll } from "../../../components/run/poll";
import type { HostAccess } from "../shell";
import { PROVISIONER_NAMESPACE } from "./cluster-objects";
import { withOc } from "./oc";

const OPERATORS = ["image-registry", "openshift-apiserver"];

async function read(host: HostAccess, objects: string[], namespace = "default"): Promise<unknown> {
  const script = `oc get $objects --namespace "$namespace" -o json`;
  return JSON.parse(await withOc(host, script, { objects: objects.join(" "), namespace }));
}

function operatorObstacle(operator: unknown): string | undefined {
  const conditions = (valueAt(operator, "status.conditions") ?? []) as Condition[];
  const [available, progressing] = ["Available", "Progressing"].map((name) =>
    conditions.find(({ type }) => type === name),
  );
  const name = String(valueAt(operator, "metadata.name"));
  if (available?.status !== "True") return `the operator ${name} is not available: ${available?.message ?? "no news"}`;
  return progressing?.status === "True" ? `the operator ${name} is busy: ${progressing.message}` : undefined;
}

async function obstacle(host: HostAccess): Promise<string | undefined> {
  const list = await read(host, [
    "images.config.openshift.io/cluster",
    "kubeapiservers.operator.openshift.io/cluster",
    ...OPERATORS.map((name) => `clusteroperators.config.openshift.io/${name}`),
  ]);
  const [images, apiServers, ...operators] = valueAt(list, "items") as unknown[];
  const hostname = valueAt(images, "status.internalRegistryHostname");
  if (typeof hostname !== "string" || !hostname) return "the image registry has no name yet";

  // The operator looks healthy until it notices the registry's name, so the latest revision's config is read instead.
  const revision = valueAt(apiServers, "status.latestAvailableRevision");
  const config = await read(host, [`configmaps/config-${Number(revision)}`], "openshift-kube-apiserver");
  if (!JSON.stringify(valueAt(config, "data")).includes(hostname))
    return "the API servers have not been given the image registry's name";
  const nodes = (valueAt(apiServers, "status.nodeStatuses") ?? []) as { nodeName: string; currentRevision?: number }[];
  const behind = nodes.find(({ currentRevision }) => currentRevision !== revision);
  if (behind) return `the API server of ${behind.nodeName} has not restarted with revision ${Number(revision)}`;
  return operators.map(operatorObstacle).find(Boolean);
}

/**
 * The image registry's name is part of each API server's configuration, so turning it on restarts them all. This waits
 * until that is over and the registry runs, which also shows that its volume can be mounted.
 */
export async function awaitRegistry(host: HostAccess, timeout = "30m"): Promise<void> {
  const last = await poll(durationSeconds(timeout), () => obstacle(host).catch(messageOf));
  if (last)
    throw new Error(
      `The lab has not settled ${timeout} after its image registry was turned on: ${last}\nLook at the pods in ` +
        `openshift-image-registry and ${PROVISIONER_NAMESPACE}. Run \`pulumi up\` again to go on waiting.`,
    );
}
