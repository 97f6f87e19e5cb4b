import * as pulumi from "@pulumi/pulumi";
import { PENDING } from "../run/pending";
import { settled } from "../run/values";
import { zoneFileLines } from "./dns-records";
import type { DnsProvider } from "./provider";

/** Publishes nothing: it prints each record before the wait that needs it. */
export function manualDns(): DnsProvider {
  return {
    async publish({ parent, ttl, ...record }) {
      await record.scope.checked();
      const lines = await settled(zoneFileLines(record, ttl));
      if (lines !== PENDING && !pulumi.runtime.isDryRun()) {
        await pulumi.log.warn(`Publish this in DNS, unless it is there already:\n${lines.join("\n")}`, parent);
      }
      return [];
    },
  };
}
