import { ownerOf } from "../management/marks";
import { RESOURCE_ANNOTATION, STACK_LABEL } from "../run/mark";
import { copyRef, type KeyPlace, type LostKey } from "./live-key";

function quoted(word: string): string {
  return /^[-\w./=]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Says where the copy of a lost key is, and ends with the commands that restore it. */
export function lostKeyMessage(place: KeyPlace, { cluster, secretName }: LostKey): string {
  const { kind, namespace } = place;
  const copy = copyRef(place, secretName);
  const path = kind.copy.entry.replaceAll(".", "\\.");
  const read = `kubectl -n ${copy.namespace} get secret ${quoted(copy.name)} -o 'jsonpath={.data.${path}}' | base64 -d`;
  const problem =
    `the cluster's ${kind.label} is gone from the Secret ${namespace}/${secretName}, and no key in the state is known to be it. ` +
    `No key was written: ${kind.harm}.`;
  if (kind.entries.length > 1) {
    return (
      `${problem} The control plane has only the public half, in the Secret ${copy.namespace}/${copy.name}. Save that, ` +
      `name the file in sshKeyFile in place of generateSshKey, and run \`pulumi up --refresh\`:\n  ${read} > id_rsa.pub`
    );
  }
  const onSecret = (verb: string, argument: string): string =>
    `kubectl -n ${namespace} ${verb} ${quoted(secretName)} ${quoted(argument)}`;
  const owner = ownerOf(cluster);
  const resource = `${cluster.metadata.annotations?.[RESOURCE_ANNOTATION]}-${kind.suffix}`;
  const commands = [
    onSecret("delete secret", "--ignore-not-found"),
    `${read} | ${onSecret("create secret generic", `--from-file=${kind.copy.of}=/dev/stdin`)}`,
    // Without its cluster's marks, the checks would take the Secret for somebody else's.
    ...(owner
      ? [
          onSecret("label secret", `${STACK_LABEL}=${owner}`),
          onSecret("annotate secret", `${RESOURCE_ANNOTATION}=${resource}`),
        ]
      : []),
  ];
  return (
    `${problem} The control plane keeps a copy in the Secret ${copy.namespace}/${copy.name}. ` +
    `Restore it from there, then run \`pulumi up --refresh\`:\n  ${commands.join("\n  ")}`
  );
}
