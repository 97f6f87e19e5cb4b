import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { useInputFolder } from "../../components/input/files";
import { Invalid, listProblems } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, setAt } from "../../components/input/json";
import type { WrittenStack } from "../../components/platform/cli";
import { attempt, type Draft } from "../../components/platform/flags";
import { keyedPools } from "../stack-text";
import { type CreateCommand, findCommands, type Findings } from "./commands";
import { writeDefaults } from "./common-flags";
import { manifestsIn } from "./later-steps";

const DEFAULT_NAMESPACE = "clusters";
const DEFAULT_NAME = "example";
const TRUST_BUNDLE = "user-ca-bundle";

interface CommandDraft extends Draft {
  readonly line: number;
  refuse(message: string): void;
}

interface Cluster {
  readonly first: CommandDraft;
  readonly pools: Map<string, JsonObject>;
}

function draftOf(command: CreateCommand, { notes, problems }: Findings): CommandDraft {
  const { line, program, creates, flags, table, variables, conversion } = command;
  const text = (name: string): string | undefined => (flags.get(name) as string | undefined) || undefined;
  const objectName = text("name") ?? (creates === "nodepool" && program === "hypershift" ? DEFAULT_NAME : "");
  const draft: CommandDraft = {
    ...{ line, program, creates, flags, variables, stack: {}, cluster: {}, pool: {}, pools: new Map() },
    name: creates === "cluster" ? objectName : (text("cluster-name") ?? DEFAULT_NAME),
    namespace: text("namespace") ?? DEFAULT_NAMESPACE,
    note: (message) => notes.push(`line ${line}: ${message}`),
    refuse: (message) => problems.push({ key: `line ${line}`, message }),
  };
  if (!objectName) draft.refuse("--name is required. Add it.");
  for (const [name, value] of flags) {
    attempt(`--${name}`, draft.refuse, () => table[name]?.apply(value, draft, name));
    if (/^<.*>$/.test(String(value))) draft.note(`--${name} is the placeholder ${String(value)}. Fill in its value.`);
  }
  writeDefaults(draft);
  if (creates === "nodepool" || Number(draft.pool.replicas) >= 0) draft.pools.set(objectName, draft.pool);
  else noteUnusedPoolFlags(command, draft);
  attempt(`create ${creates}`, draft.refuse, () => conversion.finish?.(draft));
  return draft;
}

function noteUnusedPoolFlags({ flags, conversion }: CreateCommand, draft: Draft): void {
  const ofPool = /^(arch|auto-repair|availability-zones|node-(drain|volume|upgrade)-.*)$/;
  const unused = [...flags.keys()].filter((name) => name in conversion.poolFlags || ofPool.test(name));
  for (const name of unused)
    draft.note(`--${name} is left out: with a negative --node-pool-replicas there is no pool.`);
}

function mergeInto(stack: JsonObject, keys: JsonObject, draft: CommandDraft, at = ""): void {
  for (const [key, value] of Object.entries(keys)) {
    const present = stack[key];
    if (present === undefined) stack[key] = value;
    else if (isPlainObject(present) && isPlainObject(value)) mergeInto(present, value, draft, `${at}${key}.`);
    else if (value !== undefined && !isDeepStrictEqual(present, value)) {
      draft.refuse(
        `the command gives ${at}${key} another value than an earlier one. Convert it into a stack of its own.`,
      );
    }
  }
}

/** A command that is given twice, as with and without --render, counts once. */
function gatherClusters(drafts: readonly CommandDraft[]): Map<string, Cluster> {
  const clusters = new Map<string, Cluster>();
  const clustersFirst = ["cluster", "nodepool"].flatMap((kind) => drafts.filter(({ creates }) => creates === kind));
  for (const draft of clustersFirst) {
    const { name, namespace, creates } = draft;
    const { first, pools } = clusters.get(name) ?? { first: draft, pools: new Map<string, JsonObject>() };
    clusters.set(name, { first, pools });
    if (first.namespace !== namespace) {
      draft.refuse(
        `line ${first.line} has ${name} in the namespace ${first.namespace}. Correct --namespace, or convert each into a stack of its own.`,
      );
    } else if (creates === "cluster" && !isDeepStrictEqual(first.cluster, draft.cluster)) {
      draft.refuse(`line ${first.line} creates ${name} too, with other flags. Keep one of the two.`);
    } else if (creates === "nodepool" && first === draft) {
      draft.note(`no command creates the cluster ${name}. Copy its nodePools into the stack that has it.`);
    }
    for (const [poolName, pool] of draft.pools) {
      // A pool with its own `release` key would stay behind at the cluster's next upgrade.
      if (pool.release === first.cluster.release) delete pool.release;
      if (pools.has(poolName) && !isDeepStrictEqual(pools.get(poolName), pool)) {
        draft.refuse(`another command makes a pool named ${poolName} too. Give each its own --name.`);
      }
      pools.set(poolName, pool);
    }
  }
  return clusters;
}

/** The CLI gives every trust bundle the same name, so only one cluster in a namespace can keep that name. */
function nameTrustBundles(drafts: readonly Draft[]): void {
  const bundled = drafts.filter(({ cluster }) => cluster.additionalTrustBundleFile);
  for (const draft of bundled) {
    const keeper = bundled.find(({ namespace }) => namespace === draft.namespace);
    if (keeper === draft) setAt(draft.cluster, "objectNames.trustBundle", TRUST_BUNDLE);
    else
      draft.note(
        `the trust bundle is named ${draft.name}-${TRUST_BUNDLE}, or it would overwrite that of ${keeper?.name}.`,
      );
  }
}

/** If all clusters have the same value for a key, removes it from them and returns it for the top of the stack. */
function shared(drafts: readonly Draft[], key: string): JsonObject {
  const value = drafts[0]?.cluster[key];
  if (value === undefined || drafts.some(({ cluster }) => cluster[key] !== value)) return {};
  for (const { cluster } of drafts) delete cluster[key];
  return { [key]: value };
}

/** Chooses where relative paths start: the commands must have run in the folder that holds their pull secret. */
function chooseInputFolder(commands: readonly CreateCommand[], folders: readonly string[]): void {
  const file = commands.map(({ flags }) => flags.get("pull-secret")).find(Boolean);
  useInputFolder(folders.find((folder) => file && existsSync(resolve(folder, String(file)))) ?? folders[0] ?? ".");
}

/**
 * The stack for a file of commands, whose relative paths start at one of `folders`. Throws one `Invalid` that lists all
 * problems.
 */
export function convertCommands(text: string, title: string, folders: readonly string[]): WrittenStack {
  if (text.includes("\0")) throw new Invalid(`${title} is not UTF-8 text. Save it as UTF-8.`);
  const findings: Findings = { notes: [], problems: [] };
  const commands = findCommands(text, findings);
  const [leader] = commands;
  if (!leader && findings.problems.length === 0) {
    const kinds = [...new Set(manifestsIn(text).map(({ kind }) => `a ${kind}`))].join(" and ");
    const instead =
      kinds &&
      ` It holds ${kinds}, and \`convert\` reads no manifests. Once the cluster runs, ` +
        "`pulumi-hypershift adopt <namespace>/<name>` prints its stack file.";
    throw new Invalid(
      `${title} has no \`create cluster\` or \`create nodepool\` command of \`hcp\` or \`hypershift\`.${instead}`,
    );
  }
  for (const { line, platform } of commands.filter(({ platform }) => platform !== leader?.platform)) {
    const message = `the command is for ${platform}, and the first for ${leader?.platform}. Convert each platform into a stack of its own.`;
    findings.problems.push({ key: `line ${line}`, message });
  }
  chooseInputFolder(commands, folders);
  const drafts = commands
    .filter(({ platform }) => platform === leader?.platform)
    .map((command) => draftOf(command, findings));
  const clusters = gatherClusters(drafts);
  const created = [...clusters.values()].map(({ first }) => first).filter(({ creates }) => creates === "cluster");
  leader?.conversion.reconcile?.(created);
  nameTrustBundles(created);

  const config: JsonObject = {
    platform: leader?.platform,
    ...shared(created, "pullSecretFile"),
    ...shared(created, "sshKeyFile"),
    management: {},
  };
  for (const draft of [...created, ...drafts.filter(({ creates }) => creates === "nodepool")])
    mergeInto(config, draft.stack, draft);
  (config.management as JsonObject).operator ??= { source: "existing" };
  if (findings.problems.length > 0) throw new Invalid(listProblems(`${title} has`, findings.problems));

  config.clusters = Object.fromEntries(
    [...clusters].map(([name, { first, pools }]) => [
      name,
      {
        ...(first.namespace !== DEFAULT_NAMESPACE && { namespace: first.namespace }),
        ...first.cluster,
        ...(pools.size > 0 && { nodePools: keyedPools(name, pools) }),
      },
    ]),
  );
  // The round trip through JSON drops undefined values, so that the schema sees what the file will say.
  return { config: JSON.parse(JSON.stringify(config)) as JsonObject, notes: findings.notes };
}
