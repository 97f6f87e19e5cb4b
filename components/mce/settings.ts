import type { z } from "zod";
import { boolean, dnsLabel, matching, objectName, oneOf, text } from "../input/fields";
import { mapOf, optional, section, withDefault } from "../input/schema";

/** The MCE components without which MCE runs no HyperShift operator. */
export const HOSTING_COMPONENTS = ["hypershift", "hypershift-local-hosting", "local-cluster"];

/** Each MCE channel ships the HyperShift operator of one OpenShift release, which accepts no newer cluster. */
const NEWEST_RELEASES = new Map([
  ["stable-2.9", "4.19"],
  ["stable-2.10", "4.20"],
  ["stable-2.11", "4.21"],
  ["stable-2.17", "4.22"],
]);

export function newestReleaseOf(channel: string | undefined): string | undefined {
  return NEWEST_RELEASES.get(channel ?? "");
}

export const mceSchema = section(
  {
    channel: optional(
      text,
      "The Subscription's channel, such as `stable-2.10`. It is the catalog's default unless set.",
    ),
    source: withDefault(objectName, "redhat-operators", "The CatalogSource that offers the engine."),
    sourceNamespace: withDefault(dnsLabel, "openshift-marketplace", "That CatalogSource's namespace."),
    installPlanApproval: withDefault(
      oneOf(["Automatic", "Manual"]),
      "Automatic",
      "With `Manual`, the first run waits until you approve the install plan.",
    ),
    startingCSV: optional(objectName, "The first version to install, such as `multicluster-engine.v2.10.0`."),
    targetNamespace: withDefault(dnsLabel, "multicluster-engine", "The namespace of the engine. It cannot change."),
    availabilityConfig: withDefault(oneOf(["High", "Basic"]), "High", "Whether its parts run twice or once."),
    localClusterName: withDefault(
      matching(/^[a-z0-9]([-a-z0-9]{0,32}[a-z0-9])?$/, "a name of at most 34 lower-case letters, digits and hyphens"),
      "local-cluster",
      "The engine's name for the management cluster. It cannot change.",
    ),
    components: optional(
      mapOf(dnsLabel, boolean),
      "Parts of the engine to turn on or off, such as `managedserviceaccount: false`.",
    ),
  },
  ({ components = {} }, validator) => {
    if (!validator.valid("components")) return;
    for (const [name, enabled] of Object.entries(components)) {
      if (!enabled && HOSTING_COMPONENTS.includes(name)) {
        validator.refuse(`components.${name}`, "is off, and hosted clusters need it. Remove this entry.");
      } else if (enabled && name.startsWith("cluster-api")) {
        validator.refuse(`components.${name}`, "cannot run beside HyperShift. Remove this entry.");
      }
    }
  },
);

export type MceSettings = z.output<typeof mceSchema>;
