import { MACHINE } from "../hypershift/cluster-api";
import type { KubeApi } from "../kubernetes/api";
import type { AnyObject } from "../kubernetes/objects";

/** When a pool shrinks, Cluster API first deletes the Machines that have this annotation, whatever its value is. */
export const DELETE_MACHINE = "cluster.x-k8s.io/delete-machine";

/** The value tells our marks from those of a person or of the autoscaler, which are never removed. */
const OUR_VALUE = "pulumi-hypershift";

export function hasOurDeleteMark({ metadata }: AnyObject): boolean {
  return metadata.annotations?.[DELETE_MACHINE] === OUR_VALUE;
}

export function setDeleteMark(
  api: Pick<KubeApi, "mergePatch">,
  { metadata: { name, namespace } }: AnyObject,
  marked: boolean,
): Promise<unknown> {
  const annotations = { [DELETE_MACHINE]: marked ? OUR_VALUE : null };
  return api.mergePatch({ ...MACHINE, namespace, name }, { metadata: { annotations } });
}
