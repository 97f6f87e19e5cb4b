import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { parseSettings } from "../run/component";
import { PENDING } from "../run/pending";
import { step } from "../run/step";
import { foreseen } from "../run/values";
import { mayPublish } from "./nsupdate";
import { type DnsProvider, foreignRecord, recordOwner } from "./provider";
import { rfc2136Schema } from "./settings";

export type Rfc2136DnsArgs = Readonly<z.input<typeof rfc2136Schema>>;

/** Dynamic updates with a TSIG key, as BIND, Knot and PowerDNS take them. It needs `nsupdate`. */
export function rfc2136Dns(args: Rfc2136DnsArgs): DnsProvider {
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
      void scope.check("dns", "who owns its records", async (report) => {
        const known = await foreseen(secret);
        // A key that is an output may be waiting for the checks. The step refuses a foreign record too.
        if (known === PENDING || (await mayPublish({ ...address, tsig: { ...tsig, secret: known } }, record))) return;
        report.error(key, foreignRecord(name, type));
      });
      const server = pulumi.output({ ...address, tsig: { ...tsig, secret: pulumi.secret(secret) } });
      return [
        step(
          resourceName,
          {
            step: "rfc2136-record",
            actions: ["apply", "remove"],
            args: { server, record, values: pulumi.output(values), ttl },
            identity: [name, type],
          },
          { parent },
        ),
      ];
    },
  };
}
