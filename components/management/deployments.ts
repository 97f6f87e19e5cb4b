import { valueAt } from "../input/json";
import { DEPLOYMENT, type KubeObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";

/** The Deployments of a name, in whichever namespace the operator was installed. */
export function deploymentsNamed(live: Snapshot, name: string): Promise<KubeObject[]> {
  return live.once(`deployments named ${name}`, () =>
    live.api.list(DEPLOYMENT, `?fieldSelector=metadata.name=${name}`),
  );
}

export function containerOf({
  spec,
}: KubeObject): { image?: string; args?: string[]; env?: { name: string }[] } | undefined {
  return (valueAt(spec, "template.spec.containers") as object[] | undefined)?.[0];
}

export function argumentOf(deployment: KubeObject, flag: string): string | undefined {
  return containerOf(deployment)
    ?.args?.find((argument) => argument.startsWith(`${flag}=`))
    ?.slice(flag.length + 1);
}
