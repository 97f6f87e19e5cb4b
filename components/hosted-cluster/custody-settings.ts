import { boolean, objectName, oneOf } from "../input/fields";
import { Invalid } from "../input/invalid";
import { isPlainObject } from "../input/json";
import { field, optional, withDefault } from "../input/schema";
import type { Adoption } from "../management/ownership-problems";
import { ownerName } from "../management/settings";

const FROM = { type: "string", description: "The owner of the stack that has released the cluster." };

const adoption = field<Adoption>(
  { type: ["boolean", "object"], properties: { from: FROM }, required: ["from"], additionalProperties: false },
  (input) => {
    const isMap = isPlainObject(input);
    const from = isMap && Object.keys(input).length === 1 ? ownerName.safeParse(input.from).data : undefined;
    const parsed = isMap ? from && { from } : boolean.safeParse(input).data;
    if (parsed === undefined || parsed === "")
      throw new Invalid("is not true, false or `{ from: <owner> }`, with an owner such as hypershift.prod.");
    return parsed;
  },
);

/** The keys that say how a cluster comes into a stack and how it leaves. */
export const custodyShape = {
  adopt: withDefault(
    adoption,
    false,
    "`true` takes over a cluster and pools of these names that no stack has made, and `from` one that a stack has released.",
  ),
  madeBy: optional(
    ownerName,
    "The owner of the stack that created a cluster that has changed hands. Its addresses, records and machines keep that mark. The default is `adopt.from`, or else this stack's owner.",
  ),
  restoreFrom: optional(
    objectName,
    "The name of a Velero Backup. If the cluster is gone, it is restored from that and not made anew. If it exists, this does nothing.",
  ),
  onRemove: withDefault(
    oneOf(["delete", "retain"]),
    "delete",
    "What happens when the cluster's entry is removed or the stack is destroyed. `retain` leaves it running with all that it uses, and holds only after one `up`.",
  ),
};
