import { isPlainObject, mapValues } from "../components/input/json";
import { type Manifest, qualifiedName } from "../components/kubernetes/objects";
import { CLUSTER_ANNOTATION } from "../components/run/mark";
import { readStackFile } from "../stacks/config/stack-file";
import { recordObjects, withSecrets } from "../stacks/recorder";
import { objectYaml } from "./object-yaml";

const MASK = "<hidden>";

/** The order in which objects are printed. Any other kind ranks 3, between the Secrets and the clusters. */
const KIND_ORDER: Record<string, number> = { Namespace: 0, ConfigMap: 1, Secret: 2, HostedCluster: 4, NodePool: 5 };

function masked(value: unknown): unknown {
  return isPlainObject(value) ? mapValues(value, masked) : MASK;
}

/** The cluster that an object goes to, unless that is the management cluster. */
function clusterOf({ metadata }: Manifest): string | undefined {
  return metadata.annotations?.[CLUSTER_ANNOTATION];
}

function heading(object: Manifest): string {
  return clusterOf(object) ? `# In ${clusterOf(object)}\n` : "";
}

export async function render(file: string, { sensitive = false }: { sensitive?: boolean }): Promise<void> {
  const stack = readStackFile(file);
  for (const { key, message } of stack.strayKeys) console.error(`warning: ${key}: ${message}`);
  const objects = (await recordObjects(stack))
    .map((inputs) => withSecrets(inputs, sensitive ? (secret) => secret : masked) as Manifest)
    .map((object) => ({
      object,
      place: `${clusterOf(object) ? `9 ${clusterOf(object)} ` : ""}${KIND_ORDER[object.kind] ?? 3} ${object.kind} ${qualifiedName(object.metadata)}`,
    }))
    .sort((a, b) => (a.place < b.place ? -1 : 1));
  process.stdout.write(objects.map(({ object }) => heading(object) + objectYaml(object)).join("---\n"));
  if (objects.some(({ object }) => clusterOf(object)))
    console.error("note: the objects under a comment do not go to the management cluster.");
}
