import type { KubeApi } from "../../components/kubernetes/api";
import { CONFIG_MAP } from "../../components/kubernetes/objects";

/** The CA bundle of the management cluster's router, which a machine must trust to download an InfraEnv's image. */
export async function routerAuthority(api: KubeApi): Promise<string> {
  const bundle = await api.get({ ...CONFIG_MAP, namespace: "openshift-config-managed", name: "default-ingress-cert" });
  return bundle?.data?.["ca-bundle.crt"] ?? "";
}
