import type * as pulumi from "@pulumi/pulumi";
import { domain } from "../input/fields";
import { isLate } from "../input/outputs";
import { failure } from "../run/failure";
import { dependingOn, parseInput, whenKnown } from "../run/late-input";
import { checkNamesakes } from "./namesakes";
import { type DnsProvider, isInZone, outsideZone } from "./provider";

/**
 * Lets a DNS service take its zone as an output, as when the same program makes the zone. The service looks up the
 * zone, checks its records and publishes them only once the output is known. So a preview of a new zone shows no
 * records.
 */
export function withLateZone(zone: pulumi.Input<string>, create: (zone: string) => DnsProvider): DnsProvider {
  if (!isLate(zone)) return create(zone as string);
  let provider: DnsProvider | undefined;
  return {
    publish: (record) =>
      whenKnown(parseInput(record.scope, domain, zone, "dns.zone"), async (known) => {
        if (!isInZone(record.name, known)) throw failure(`${record.key}: ${outsideZone(record.name, known)}`);
        if (record.claim) checkNamesakes(record.claim, record.key, [record.name]);
        await record.scope.checked();
        return (provider ??= create(known)).publish({ ...record, values: dependingOn(record.values, zone) });
      }),
  };
}
