import { join } from "node:path";
import { Stack } from "../e2e/support/stack";
import { writeFiles } from "../support/files";
import { fleet } from "./fleet";
import { inSandbox, ownRequests } from "./sandbox";
import { medians, ratio, secondsOf } from "./timing";

/** Both programs preview the same state and must find no change, which shows that they declare the same resources. */
async function compare(site, size) {
  const product = await site.stack("bench", fleet(size));
  const flat = new Stack(site, "bench", product.config, { project: "flat" });
  product.limitSeconds = flat.limitSeconds = 1200;
  // Writing the whole state after each step would take minutes, and this run is not measured.
  await product.up({ env: { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" } });
  writeFiles(flat.folder, { "index.ts": `export = require(${JSON.stringify(join(__dirname, "flat-program"))});` });
  await product.pulumi(["stack", "export", "--show-secrets", "--file", join(flat.folder, "exported.json")]);
  await flat.expectNoChanges();

  return medians(async () => {
    const figures = { flat: await secondsOf(() => flat.expectNoChanges()) };
    const timed = async () => (figures.product = await secondsOf(() => product.expectNoChanges()));
    return { requests: await ownRequests(site, timed), ...figures };
  });
}

export async function preview() {
  const one = await inSandbox((site) => compare(site, 1));
  const fifty = await inSandbox((site) => compare(site, 50));
  return [
    ratio("No-change preview of 1 cluster, against the flat program", one.product, one.flat, "s", 1.5),
    ratio("The same for 50 clusters", fifty.product, fifty.flat, "s", 1.2),
    ratio("Own requests in a preview of 50 clusters, against 1", fifty.requests, one.requests, "", 1),
  ];
}
