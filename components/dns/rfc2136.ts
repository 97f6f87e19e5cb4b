import type { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { messageOf } from "../input/invalid";
import { parseSettings } from "../run/component";
import { failure } from "../run/failure";
import type { WithInputs } from "../run/late-input";
import { appliesChanges } from "../run/operation";
import { step } from "../run/step";
import { holdsUnknown, UNKNOWN } from "../run/unknown";
import { resolveInputs, resolveWithoutOutputs } from "../run/values";
import { withLateZone } from "./late-zone";
import { isPublished, mayPublish, publishRecord, type RecordUpdate } from "./nsupdate";
import { type DnsProvider, foreignRecord, recordOwner } from "./provider";
import { rfc2136Schema } from "./settings";
import { DNS_STEPS } from "./step-list";

export type Rfc2136DnsArgs = WithInputs<Readonly<z.input<typeof rfc2136Schema>>, "zone">;

/** Publishes records by dynamic update with a TSIG key, which BIND, Knot and PowerDNS accept. It needs `nsupdate`. */
export function rfc2136Dns(args: Rfc2136DnsArgs): DnsProvider {
  return withLateZone(args.zone, (zone) => inKnownZone({ ...args, zone }));
}

function inKnownZone(args: Rfc2136DnsArgs): DnsProvider {
  const {
    tsig: { name: keyName, algorithm, secret },
    ...address
  } = parseSettings(rfc2136Schema, args, "dns");
  const tsig = { name: keyName, algorithm };
  return {
    zone: address.zone,
    async publish(publication) {
      const { name, type, values, ttl, scope, key, resourceName, parent } = publication;
      const record = { name, type, owner: recordOwner(publication) };
      const wasMissing = scope.check("dns", "who owns its records", async (report) => {
        const known = await resolveWithoutOutputs(secret);
        // A TSIG key that is an output may be waiting for the checks. The step refuses another owner's record anyway.
        if (known === UNKNOWN) return true;
        const server = { ...address, tsig: { ...tsig, secret: known } };
        if (await isPublished(server, record)) return false;
        if (!(await mayPublish(server, record))) report.error(key, foreignRecord(name, type));
        return true;
      });
      const server = pulumi.output({ ...address, tsig: { ...tsig, secret: pulumi.secret(secret) } });
      const args = { server, record, values: pulumi.output(values), ttl };
      const published = step(
        resourceName,
        { step: DNS_STEPS["rfc2136-record"], actions: ["apply", "remove"], args, identity: [name, type] },
        { parent },
      );
      if (await wasMissing) await restore(published, pulumi.output(args));
      return [published];
    },
  };
}

/**
 * Publishes a record again if it was deleted by hand. A refresh does not notice that, and the step runs only when its
 * arguments change.
 */
async function restore(published: Command, args: pulumi.Output<RecordUpdate>): Promise<void> {
  // A step has no result while it is yet to run.
  const result = await resolveInputs(published.stdout);
  if (result === undefined || result === UNKNOWN) return;
  const update = await resolveInputs(args);
  if (update === UNKNOWN || holdsUnknown(update)) return;
  const { name, type } = update.record;
  try {
    if (await isPublished(update.server, update.record)) return;
    void pulumi.log.warn(
      `The ${type} record ${name} was deleted outside Pulumi. \`up\` publishes it again.`,
      published,
    );
    if (appliesChanges()) await publishRecord(update);
  } catch (error) {
    throw failure(`Could not make sure of the ${type} record ${name}: ${messageOf(error)}`);
  }
}
