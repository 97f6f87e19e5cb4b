import { NAMESPACE } from "../common/kubernetes";
import { runningIn } from "./csvs";
import { createOnce, type Inside } from "./inside";
import { ARGO_CD } from "./kinds";

const name = "openshift-gitops";

/** The operator makes its default instance only once it runs, which is after its CRDs came and its CSV succeeded. */
export async function gitops(inside: Inside): Promise<void> {
  const { world, cluster, elapsed } = inside;
  if (!(await runningIn("openshift-gitops-operator", inside)) || !elapsed(cluster, "default Argo CD", 2)) return;
  await createOnce(world, { ...NAMESPACE, metadata: { name } });
  await createOnce(world, { ...ARGO_CD, metadata: { name, namespace: name }, spec: {} });
}
