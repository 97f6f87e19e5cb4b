import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { KMS_WORKLOAD, WORKLOADS } from "../../platforms/azure/workloads";
import { reference } from "../support/reference";

describe("the workload identities", () => {
  it("have the names, subjects, roles and scopes that upstream gives them", () => {
    const letters = { main: "M", nsg: "S", vnet: "V", "public-zone": "D" };
    const rows = readFileSync(reference("azure/CONTRACT.md"), "utf8")
      .split("\n")
      .filter((line) => line.startsWith("|") && line.includes("-fed-id"))
      .map((line) =>
        line
          .replaceAll("`", "")
          .split("|")
          .slice(1, -1)
          .map((cell) => cell.trim()),
      );
    const ours = Object.entries({ ...WORKLOADS, kms: KMS_WORKLOAD }).map(([field, workload]) => [
      field,
      workload.suffix,
      workload.namespace,
      Object.entries(workload.accounts)
        .map((pair) => pair.join(" → "))
        .join("; "),
      workload.role,
      workload.scopes.flatMap((scope) => letters[scope] ?? []).join(" ") || "the vault",
    ]);
    assert.deepEqual(
      ours,
      rows.map(([field, suffix, namespace, accounts, role, scopes]) => [
        field.includes("KMS") ? "kms" : field,
        suffix,
        namespace,
        accounts,
        role.slice(0, 36),
        scopes,
      ]),
    );
  });
});
