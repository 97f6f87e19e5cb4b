import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";
import { zoneFileLines } from "./dns-records";
import type { DnsProvider } from "./provider";

/**
 * Publishes nothing: it prints each record before the wait that needs it. A cluster that is installed and healthy has
 * its records, so nothing is printed for it.
 */
export function manualDns(): DnsProvider {
  return {
    async publish({ parent, ttl, ...record }) {
      await record.scope.checked();
      if (await record.claim?.wasHealthy) return [];
      const lines = await resolveInputs(zoneFileLines(record, ttl));
      if (lines !== UNKNOWN && !pulumi.runtime.isDryRun()) {
        await pulumi.log.warn(`Publish this in DNS, unless it is there already:\n${lines.join("\n")}`, parent);
      }
      return [];
    },
  };
}
