import { setTimeout as sleep } from "node:timers/promises";
import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { condition, HOSTED_CLUSTER, type ObjectRef, qualifiedName } from "../kubernetes/objects";
import { connectToSame, type KnownCluster } from "../management/steps";
import type { Step } from "../run/step-definition";
import { takeOverClusterApiCrds } from "./cluster-api";
import { loadCrds } from "./crd-store";
import { crdRef } from "./missing-crds";

// `hypershift install` uses the same field manager, so it and this step can each update what the other applied.
const FIELD_MANAGER = "hypershift";
const APPLIED_AT_ONCE = 4;
const ESTABLISH_SECONDS = 120;

async function forEachCrd(crds: string[], action: (ref: ObjectRef, document: string) => Promise<void>): Promise<void> {
  const queue = crds.values();
  const work = async (): Promise<void> => {
    for (const document of queue) await action(crdRef(document), document);
  };
  await Promise.all(Array.from({ length: APPLIED_AT_ONCE }, work));
}

/** There is no `remove`: deleting a CRD would delete every object of its kind. */
export const operatorCrds: Step<{ access: ClusterAccess; digest: string }> = {
  async apply({ access, digest }) {
    const api = await KubeApi.connect(access);
    const crds = loadCrds(digest);
    // Dry-run all CRDs first, so that an upgrade that the server refuses for one does not leave the others changed.
    if ((await api.list(HOSTED_CLUSTER, "?limit=1")).length > 0) {
      await forEachCrd(crds, (ref, document) => api.apply(ref, document, FIELD_MANAGER, true));
    }
    await takeOverClusterApiCrds(
      api,
      crds.map((document) => crdRef(document).name),
      FIELD_MANAGER,
    );
    await forEachCrd(crds, (ref, document) => api.apply(ref, document, FIELD_MANAGER));
    const deadline = Date.now() + ESTABLISH_SECONDS * 1000;
    await forEachCrd(crds, async (ref) => {
      while (condition(await api.get(ref), "Established")?.status !== "True") {
        if (Date.now() > deadline)
          throw new Error(`The CRD ${ref.name} did not become established. See its conditions.`);
        await sleep(250);
      }
    });
  },
};

export const operatorUnused: Step<KnownCluster> = {
  async remove(target) {
    const clusters = await (await connectToSame(target)).list(HOSTED_CLUSTER);
    if (clusters.length === 0) return;
    const names = clusters.map(({ metadata }) => qualifiedName(metadata)).join(", ");
    throw new Error(
      `The operator stays, since these HostedClusters need it: ${names}. Delete them, then run this again.`,
    );
  },
};
