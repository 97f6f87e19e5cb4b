import type { z } from "zod";
import { matching, path, text, textField, url } from "../input/fields";
import { Invalid } from "../input/invalid";
import { optional, section, withDefault } from "../input/schema";
import { duration, durationSeconds, formatDuration } from "../input/units";
import { mirrorKey } from "../mirror/settings";

export const managementShape = {
  server: optional(url, "The URL of the management cluster's API. When set, any other cluster is refused."),
  kubeconfigFile: optional(path, "A kubeconfig to use in place of the caller's `KUBECONFIG`. Only its path is stored."),
  context: optional(text, "The kubeconfig context to use in place of the current one."),
};

export const ownerName = matching(
  /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/,
  "an owner such as hypershift.prod. Use at most 63 letters, digits and - _ ., with a letter or digit at each end",
);

export const ownerShape = {
  owner: optional(
    ownerName,
    "What marks the things that this stack makes. The default is `<project>.<stack>`. Set it to keep the clusters of a renamed stack, or to tell two stacks of one name apart.",
  ),
  recoverFrom: optional(
    matching(
      /^stack-[0-9a-f]{12}(,stack-[0-9a-f]{12})*$/,
      "a state's id such as stack-0123456789ab. Copy it from the error",
    ),
    "The id of a lost state, as the error gives it. It confirms that this stack may take that state's objects back, and can go after one `up`.",
  ),
};

/** A duration greater than zero. */
export const timeLimit = textField((input) => {
  const seconds = durationSeconds(input);
  if (seconds === 0) throw new Invalid("is zero, which leaves no time. Write a duration such as 45m.");
  return formatDuration(seconds);
});

export const timeoutsSchema = section({
  operator: withDefault(timeLimit, "20m", "How long each stage of the operator's installation may take."),
  controlPlane: withDefault(timeLimit, "45m", "How long a control plane may take to become available."),
  hosts: withDefault(timeLimit, "45m", "How long an agent host may take for each of: being created, booting, leaving."),
  nodes: withDefault(timeLimit, "2h", "How long a pool may take to reach its size and version."),
  version: withDefault(timeLimit, "2h", "How long a cluster may take to complete its installation or upgrade."),
  backup: withDefault(timeLimit, "2h", "How long a backup before an upgrade, or each part of a restore, may take."),
  // The assisted service gives up on a dead node only after an hour.
  delete: withDefault(timeLimit, "90m", "How long a cluster or a pool may take to go."),
  grace: withDefault(
    duration,
    "90s",
    "How long a reported fault may stand before the run fails. Some pass by themselves.",
  ),
});

export type Timeouts = z.output<typeof timeoutsSchema>;

export const managementSchema = section({
  ...ownerShape,
  ...managementShape,
  ...mirrorKey,
  timeouts: withDefault(timeoutsSchema, {}, "Limits on waiting."),
});
