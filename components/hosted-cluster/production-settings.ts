import { z } from "zod";
import { integer, matching, oneOf, text, textField } from "../input/fields";
import { repeatsIn } from "../input/lists";
import { listOf, mapOf, optional, required, section } from "../input/schema";
import { durationSeconds } from "../input/units";
import { externalOidcSchema } from "./oidc-settings";

// The settings that a cluster in production usually has, and that reach only its control plane.

const INT32 = 2 ** 31 - 1;

const channel = matching(/^\S{1,100}$/, "a channel. Write one such as stable-4.20");

const auditProfile = oneOf(["Default", "WriteRequestBodies", "AllRequestBodies", "None"]);

const auditSchema = section(
  {
    profile: optional(auditProfile, "How much of each request is logged. `Default` logs who did what, with no bodies."),
    customRules: optional(
      listOf(
        section({
          group: required(text, "A group of users."),
          profile: required(auditProfile, "The profile for its members' requests."),
        }),
      ),
      "Other profiles for some groups. The first rule that matches counts.",
    ),
  },
  ({ customRules = [] }, validator) => {
    const groups = validator.valid("customRules") ? customRules.map(({ group }) => group) : [];
    repeatsIn(groups).forEach((isRepeat, index) => {
      if (isRepeat) validator.refuse(`customRules.${index}.group`, "is that of an earlier rule. Keep one of the two.");
    });
  },
);

/** The spec holds this duration as text, which the operator never rewrites. So it stays as it was written. */
const writtenDuration = textField((input) => (durationSeconds(input) === 0 ? "0s" : input.trim().toLowerCase()));

const secondsOfADay = integer(0, 86_400);

const autoscalingSchema = section(
  {
    maxNodesTotal: optional(integer(1, INT32), "The number of nodes, in all pools, beyond which it adds none."),
    maxPodGracePeriod: optional(integer(0, INT32), "Seconds that pods get to end when it removes their node."),
    maxNodeProvisionTime: optional(writtenDuration, "How long it waits for a new node. It is 15m unless set."),
    podPriorityThreshold: optional(
      integer(-INT32 - 1, INT32),
      "The priority below which a pending pod gets no new node. It is -10 unless set.",
    ),
    scaling: optional(oneOf(["ScaleUpAndScaleDown", "ScaleUpOnly"]), "Whether it also removes nodes."),
    scaleDown: optional(
      section({
        delayAfterAddSeconds: optional(secondsOfADay, "How long it removes no node after it added one."),
        delayAfterDeleteSeconds: optional(secondsOfADay, "How long it removes no node after it removed one."),
        delayAfterFailureSeconds: optional(secondsOfADay, "How long it removes no node after a removal failed."),
        unneededDurationSeconds: optional(secondsOfADay, "How long a node must be unneeded before it is removed."),
        utilizationThresholdPercent: optional(integer(0, 100), "The requested share below which a node is unneeded."),
      }),
      "When it removes nodes.",
    ),
  },
  ({ scaling, scaleDown }, validator) => {
    if (scaleDown && scaling === "ScaleUpOnly")
      validator.refuse("scaleDown", "has no effect with `scaling: ScaleUpOnly`. Keep one of the two.");
  },
);

export const productionShape = {
  channel: optional(channel, "The update channel, such as `stable-4.20`. It lists upgrades, and starts none."),
  audit: optional(auditSchema, "What the API servers write to their audit logs."),
  autoscaling: optional(autoscalingSchema, "The limits of the autoscaler that sizes the pools with `autoScaling`."),
  externalOIDC: optional(
    externalOidcSchema,
    "An OpenID Connect issuer whose tokens the API accepts. The cluster then has no OAuth server and no kubeadmin.",
  ),
  nodePoolDefaults: optional(
    mapOf(text, z.unknown()),
    "Any keys of a pool, for every pool of the cluster. A pool's own are merged over them, and `null` takes one away.",
  ),
};
