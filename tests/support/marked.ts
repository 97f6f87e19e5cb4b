/** An object in `clusters` with a stack's marks. The keys of `annotations` leave out `pulumi-hypershift/`. */
export function markedBy(name, owner, stackId, annotations = {}) {
  const prefixed = Object.entries({ ...annotations, "stack-id": stackId }).map(([key, value]) => [
    `pulumi-hypershift/${key}`,
    value,
  ]);
  return {
    metadata: {
      namespace: "clusters",
      name,
      labels: { "pulumi-hypershift/stack": owner },
      annotations: Object.fromEntries(prefixed),
    },
  };
}
