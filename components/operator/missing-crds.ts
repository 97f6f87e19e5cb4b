import { parse } from "yaml";
import { valueAt } from "../input/json";
import { HOSTED_CLUSTER, NODE_POOL, type ObjectRef } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { hasStatus, unlessMissing } from "../run/http";

// This file uses API discovery, which is small and open to all. The CRDs are 6 MB, and not every identity may read
// them.

const CRD = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

interface GroupList {
  readonly groups?: readonly { readonly name: string; readonly versions: readonly { groupVersion: string }[] }[];
}

interface ResourceList {
  readonly resources?: readonly { readonly name: string; readonly kind: string }[];
}

export function crdRef(document: string): ObjectRef {
  const metadata = /^metadata:\n(?:[ \t].*\n|\n)+/m.exec(document)?.[0] ?? "";
  return { ...CRD, name: String(valueAt(parse(metadata), "metadata.name")) };
}

async function resourcesOf(live: Snapshot, apiVersion: string): Promise<NonNullable<ResourceList["resources"]>> {
  return (await unlessMissing(live.api.request<ResourceList>(`/apis/${apiVersion}`)))?.resources ?? [];
}

/** Which of the kinds HostedCluster and NodePool the management cluster does not serve. */
export async function missingKinds(live: Snapshot): Promise<string[]> {
  const served = await resourcesOf(live, HOSTED_CLUSTER.apiVersion);
  return [HOSTED_CLUSTER.kind, NODE_POOL.kind].filter((kind) => !served.some((one) => one.kind === kind));
}

/** The name of one of these CRDs that the management cluster lacks, if it lacks any. */
export async function missingCrd(live: Snapshot, documents: readonly string[]): Promise<string | undefined> {
  const refs = documents.map(crdRef);
  if (refs.length === 0) return undefined;
  const { groups = [] } = await live.api.request<GroupList>("/apis");
  const served = await Promise.all(
    groups
      .filter((group) => refs.some(({ name }) => name.slice(name.indexOf(".") + 1) === group.name))
      .flatMap((group) =>
        group.versions.map(async ({ groupVersion }) =>
          (await resourcesOf(live, groupVersion)).map(({ name }) => `${name}.${group.name}`),
        ),
      ),
  );
  const names = new Set(served.flat());
  for (const ref of refs.filter(({ name }) => !names.has(name))) {
    // Discovery also leaves out a CRD that serves no version.
    const found = await live
      .get(ref)
      .catch((error: unknown) => (hasStatus(error, 403) ? undefined : Promise.reject(error)));
    if (!found) return ref.name;
  }
  return undefined;
}
