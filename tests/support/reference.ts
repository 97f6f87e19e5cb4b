import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const REFERENCE = resolve(__dirname, "../../../shared/reference");

/** A path in upstream's CRDs, CLI output and operator status, which lie beside the checkout and not in it. */
export const reference = (...parts) => join(REFERENCE, ...parts);

export const hasReference = existsSync(REFERENCE);

/** A suite that is reported as skipped where that data is absent. Its body must read it only inside tests. */
export const describeWithReference = (...args) => (hasReference ? describe : describe["skip"])(...args);
