import assert from "node:assert/strict";
import { join } from "node:path";
import { Stack } from "../e2e/support/stack";
import { writeFiles } from "../support/files";
import { fleet } from "./fleet";
import { inSandbox, ownRequests } from "./sandbox";
import { medians, ratio, secondsOf } from "./timing";

// The engine would write the whole state before and after each resource. That takes both programs the same few minutes,
// and would hide the difference between them.
const NO_CHECKPOINTS = { env: { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" } };

const LIMIT_SECONDS = 1200;

/** A stack whose program declares the resources of an exported state. */
function flatStack(site, size, state) {
  const flat = new Stack(site, "bench", fleet(size), { project: "flat" });
  flat.limitSeconds = LIMIT_SECONDS;
  writeFiles(flat.folder, {
    "index.ts": `export = require(${JSON.stringify(join(__dirname, "flat-program"))});`,
    "exported.json": state,
  });
  return flat;
}

/** Both programs preview the same state and must find no change, which shows that they declare the same resources. */
async function previews(site, product, flat) {
  await flat.expectNoChanges();
  return medians(async () => {
    const figures = { flat: await secondsOf(() => flat.expectNoChanges()) };
    const timed = async () => (figures.product = await secondsOf(() => product.expectNoChanges()));
    return { requests: await ownRequests(site, timed), ...figures };
  });
}

/** Brings a fleet up with the product, in a new sandbox whose controllers take no time. */
function withProduct(size, { alsoPreviews }) {
  return inSandbox(async (site) => {
    await site.simulate({ seconds: "0" });
    const product = await site.stack("bench", fleet(size));
    product.limitSeconds = LIMIT_SECONDS;
    const upSeconds = await secondsOf(() => product.up(NO_CHECKPOINTS));
    const state = await product.pulumi(["stack", "export", "--show-secrets"]);
    const preview = alsoPreviews && (await previews(site, product, flatStack(site, size, state)));
    return { upSeconds, state, preview };
  });
}

function flatUpSeconds(size, state) {
  return inSandbox(async (site) => {
    await site.simulate({ seconds: "0" });
    const flat = await flatStack(site, size, state).init();
    const seconds = await secondsOf(() => flat.up(NO_CHECKPOINTS));
    assert.equal(flat.resources().length, JSON.parse(state).deployment.resources.length);
    return seconds;
  });
}

/** The `up` that is measured also makes the state for the previews, so a whole run needs it only once. */
let fifty;

export async function preview() {
  const { preview: one } = await withProduct(1, { alsoPreviews: true });
  fifty = await withProduct(50, { alsoPreviews: true });
  const many = fifty.preview;
  return [
    ratio("No-change preview of 1 cluster, against the flat program", one.product, one.flat, "s", 1.15),
    ratio("The same for 50 clusters", many.product, many.flat, "s", 1.15),
    ratio("Own requests in a preview of 50 clusters, against 1", many.requests, one.requests, "", 1),
  ];
}

export async function up() {
  const { upSeconds, state } = fifty ?? (await withProduct(50, { alsoPreviews: false }));
  const flat = await flatUpSeconds(50, state);
  return [
    ratio("`up` of 50 new clusters with instant controllers, against the flat program", upSeconds, flat, "s", 1.25),
  ];
}
