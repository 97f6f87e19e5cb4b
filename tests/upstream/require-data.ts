import { hasReference, reference } from "../support/reference";

if (!hasReference) {
  console.error(
    `These tests need upstream's CRDs, CLI output and operator status in ${reference()}, or where UPSTREAM_DATA says.\n` +
      'This repository does not ship them. "Upstream\'s data" in docs/sandbox.md says where each file comes from.',
  );
  process.exit(1);
}
