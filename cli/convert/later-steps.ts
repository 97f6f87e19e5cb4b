import { basename } from "node:path";

// Finds what a guide does to its clusters without the CLI, such as `oc scale`. None of that is converted, but each such
// command gets a note, or the stack would silently lack part of what the guide builds.

const KIND = /(?:^|[\s{,])["']?kind["']?\s*:\s*["']?(HostedCluster|NodePool)\b/;
const RESOURCE = /^(?:(?<pool>nodepools?|nps?)|hostedclusters?|hcs?)(?:\.[\w.]+)?(?:[/,]|$)/i;
/** The kinds other than NodePool that `oc scale` works on. */
const WORKLOAD =
  /^(deploy(ment(config)?s?)?|dc|statefulsets?|sts|replicasets?|rs|replicationcontrollers?|rc|machinesets?)(\.[\w.]+)?(\/|$)/i;
const CHANGES = ["scale", "patch", "edit", "annotate", "label", "delete"];
const APPLIES = ["apply", "create", "replace"];

/** The HostedClusters and NodePools that a text spells out, in here-documents or between its commands. */
export function manifestsIn(text: string): { line: number; kind: string }[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const kind = written.trimStart().startsWith("#") ? undefined : KIND.exec(written)?.[1];
    return kind ? { line: index + 1, kind } : [];
  });
}

export function manifestNote(kind: string): string {
  const place = kind === "NodePool" ? "under nodePools, with its replicas" : "under clusters";
  return `the ${kind} that is written out here is left out. Add it ${place}, or use \`adopt\` once the cluster runs.`;
}

export function isKubectl(word = ""): boolean {
  return /^(oc|kubectl)(\.exe)?$/.test(basename(word));
}

/**
 * The note for the arguments of an `oc` command that changes a cluster or a pool, or may do so. `isInputRead` tells
 * whether the file itself shows what the command gets as `-f -`.
 */
export function stepNote(args: readonly string[], isInputRead: boolean): string | undefined {
  const verb = args.find((word) => CHANGES.includes(word) || APPLIES.includes(word));
  if (!verb) return undefined;
  // Of the flags' values, a note repeats only the replica count, since a patch may hold a password.
  const valueOf = (flag: string): string | undefined =>
    new RegExp(`(?:^| )(?:${flag})[= ](\\S+)`).exec(args.join(" "))?.[1];
  const file = valueOf("-f|--filename|-k|--kustomize");
  const resource = args
    .slice(args.indexOf(verb) + 1)
    .map((word) => RESOURCE.exec(word))
    .find(Boolean);
  const count = /^\d+$/.exec(valueOf("--replicas") ?? "")?.[0];
  const replicas = count ? `\`replicas: ${count}\`` : "replicas";
  if (verb === "scale" && !resource && !args.some((word) => WORKLOAD.test(word)))
    return `\`scale\` is left out. If it is that of a NodePool, set ${replicas} on that pool.`;
  if (APPLIES.includes(verb) || !resource) {
    const mayChange = file && !(file === "-" && isInputRead) && verb !== "delete";
    return mayChange
      ? `\`${verb}\` is left out, and its file is not read. If that holds a HostedCluster or a NodePool, write the same into the stack.`
      : undefined;
  }
  const step = `\`${verb}\` of a ${resource.groups?.pool ? "NodePool" : "HostedCluster"} is left out.`;
  if (verb === "delete") return `${step} To delete it, remove it from the stack.`;
  if (verb !== "scale")
    return `${step} Make the same change, such as to replicas or release, with its keys in the stack.`;
  return `${step} For those nodes, set ${replicas} on that pool.`;
}
