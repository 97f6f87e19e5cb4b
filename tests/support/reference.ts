import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const REFERENCE = resolve(process.env.UPSTREAM_DATA ?? join(__dirname, "../../../shared/reference"));

/** A path in upstream's CRDs, CLI output and operator status, which lie beside the checkout and not in it. */
export const reference = (...parts) => join(REFERENCE, ...parts);

export const hasReference = existsSync(REFERENCE);
