import assert from "node:assert/strict";
import { publishRecord } from "../../components/dns/nsupdate";
import { useOpenStackRuns } from "../support/openstack-run";
import { startBind } from "./support/bind";

describe("a record in a real bind9 that was deleted by hand", function () {
  this.timeout(120_000);
  const run = useOpenStackRuns();
  let bind;
  before(async () => (bind = await startBind("example.com")));
  after(() => bind?.stop());

  it("is announced by a preview, and published again by up", async () => {
    const { provider, ...server } = bind.config();
    const record = { name: "api.web.example.com", type: "A", values: ["192.0.2.1"] };
    await publishRecord({
      server: { ...server, tsig: { ...server.tsig, algorithm: "hmac-sha256" } },
      record: { ...record, owner: "project.stack" },
      values: record.values,
      ttl: 300,
    });
    bind.update(`delete ${record.name} A`);
    const program = `new hs.DnsRecords("web-dns", {
      scope: management, provider: hs.rfc2136Dns(${JSON.stringify(server)}), records: { api: ${JSON.stringify(record)} },
    })`;
    const inState = ["web-dns-api"];
    assert.match(
      (await run(program, { inState })).warnings.join("\n"),
      /api\.web\.example\.com was deleted outside Pulumi/,
    );
    assert.deepEqual(bind.dig(record.name), []);
    assert.equal((await run(program, { inState, preview: false })).errors, "");
    assert.deepEqual(bind.dig(record.name), record.values);
  });
});
