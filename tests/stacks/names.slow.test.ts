import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { BUCKET } from "../support/backups";
import { exampleFile, graphOf } from "../support/graph";
import { stackFile } from "../support/stacks";

// A resource under a new name is deleted and made again. So a line of these lists changes only together with an alias.
const LISTS = join(__dirname, "names");

/** Stacks for the resources that no example has. */
const OTHER_STACKS = {
  backup: () =>
    stackFile({
      platform: "agent",
      openstack: null,
      management: null,
      agent: { osImages: [{ mirrorVersion: "4.20.0" }] },
      dns: { provider: "manual" },
      backup: { s3: BUCKET },
      clusters: {
        web: {
          apiServerAddress: "api.web.example.com",
          dnsTargets: { apps: ["192.0.2.10"] },
          nodePools: { general: { flavor: null, replicas: 1 } },
        },
      },
    }),
};

describe("the resources of the examples", function () {
  this.timeout(60_000);

  for (const list of readdirSync(LISTS)) {
    const example = basename(list, ".txt");
    it(`keep their names in ${example}`, async () => {
      const file = OTHER_STACKS[example]?.() ?? exampleFile(example);
      const names = (await graphOf(file)).map(({ urn }) => urn.split("::").slice(2).join("::"));
      assert.deepEqual(names.sort(), readFileSync(join(LISTS, list), "utf8").trim().split("\n"));
    });
  }
});
