import { connectToSame, type KnownCluster } from "../management/steps";
import { CSV } from "../olm/subscription";
import type { Step } from "../run/step-definition";
import { type LiveSchedule, SCHEDULE } from "./velero";

type Target = KnownCluster & { readonly namespace: string };

/** Keeps OADP while any Schedule is left, such as another stack's, whose backups would stop without a word. */
export const oadpUnused: Step<Target> = {
  async remove({ namespace, ...target }) {
    const schedules = await (await connectToSame(target)).list<LiveSchedule>({ ...SCHEDULE, namespace });
    if (schedules.length === 0) return;
    const names = schedules.map(({ metadata }) => metadata.name).join(", ");
    throw new Error(
      `OADP stays, since these Schedules in the namespace ${namespace} need it: ${names}. ` +
        "Remove them and run this again, or put `backup.s3` back.",
    );
  },
};

/** Deletes OADP's CSV, because deleting a Subscription leaves its operator running. The CRDs and the Backups stay. */
export const oadpOperator: Step<Target> = {
  async remove({ namespace, ...target }) {
    const api = await connectToSame(target);
    for (const { metadata } of await api.list({ ...CSV, namespace }))
      if (metadata.name.startsWith("oadp-operator.v")) await api.delete({ ...CSV, namespace, name: metadata.name });
  },
};
