interface ClusterSummary {
  readonly status: string;
  readonly version?: string;
  readonly apiUrl?: string;
  readonly nodePools: Record<string, { readonly name: string; readonly nodes: number; readonly version: string }>;
}

/** A table of a stack's clusters and pools, from its outputs. */
export function summaryTable({ clusters = {} }: { clusters?: Record<string, ClusterSummary> }): string {
  const rows = Object.entries(clusters).flatMap(([name, { status, version = "", apiUrl = "", nodePools }]) => [
    [name, "", status, version, "", apiUrl],
    ...Object.values(nodePools).map((pool) => ["", pool.name, "", pool.version, `${pool.nodes}`, ""]),
  ]);
  const table = [["CLUSTER", "POOL", "STATUS", "VERSION", "NODES", "API"], ...rows];
  const width = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  return table
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
