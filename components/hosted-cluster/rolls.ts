import * as pulumi from "@pulumi/pulumi";
import { annotationCauses } from "../changes/annotations";
import type { Change } from "../changes/compare";
import { sortCauses } from "../changes/due";
import { appliesTo, type Cause, causeOf } from "../changes/forecast";
import type { Review } from "../changes/review";
import { clusterField, type LiveCluster } from "../hypershift/hosted-cluster-api";
import { SSH_KEY } from "../keys/kinds";
import { findKey } from "../keys/live-key";
import { SECRET, secretText, toBase64 } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Snapshot } from "../kubernetes/snapshot";
import { logWarning } from "../run/messages";
import { upgradeRollsPools } from "./api-proxy";
import { contentChanges, contentChangesOnceKnown } from "./attachments";
import type { CheckedCluster } from "./checks";
import { type ClusterPlan, type NamedAttachment, SSH_KEY_ENTRY } from "./manifest";

// Finds the changes to a cluster that roll the nodes of all its pools.

export interface Compared {
  readonly object: LiveCluster;
  readonly changes: readonly Change[];
}

/** The ignition server compares the content of these objects with the hashes that it got when a pool last rolled. */
const HASHED_AT_ROLL = [
  { role: "pullSecret", key: "pullSecret", words: "pull secret", entry: ".dockerconfigjson" },
  { role: "trustBundle", key: "additionalTrustBundle", words: "trust bundle", entry: "ca-bundle.crt" },
];

/** Adds the checks that find which changes of this run roll every pool. */
export function checkRolls(
  cluster: CheckedCluster,
  plan: ClusterPlan,
  compared: Promise<Compared | undefined>,
): Promise<Cause[] | undefined> {
  const { management, key, release, platform } = cluster;
  const sshKey = management.inspect(key, "its SSH key", async (live) => {
    const found = await compared;
    return found && sshKeyChanges(live, plan, found);
  });
  return management.check(key, "what rolls its pools", async () => {
    const found = await compared;
    if (!found) return [];
    const newKey = (await sshKey) ?? found.changes.some(isOfSshKey);
    const secret = plan.attachments.find(({ role }) => role === "sshKey");
    const content = secret && !found.changes.some(isOfSshKey) ? { kind: secret.kind, name: secret.name } : undefined;
    const causes: Cause[] = [
      ...found.changes.filter((change) => !isOfSshKey(change)).map(({ rule }) => causeOf(rule, `${key}.${rule.key}`)),
      ...annotationCauses(platform.annotationRules, found.object, plan.manifest).map((cause) => ({
        ...cause,
        key: `${key}.${cause.key}`,
      })),
      ...(newKey ? [{ key: `${key}.sshKey`, effect: "rolls", content } as const] : []),
    ].filter((cause) => appliesTo(cause, release.version));
    return [...causes, ...upgradeCauses(found.object, cluster)];
  });
}

function announcement({ effect, uncertain, withUpgrade }: Cause, clusterName: string): string {
  const verb = uncertain ? "may roll" : "rolls";
  const pools = effect === "machines" ? "every Replace pool" : "every pool";
  if (!withUpgrade) return `this change ${verb} ${pools} of the cluster ${clusterName}.`;
  return (
    `nodes reach the API through proxy.httpsProxy, so this upgrade ${verb} every pool as soon as it starts, ` +
    "also a pool with a release of its own, and even if the upgrade then fails. Pools that follow the cluster roll again afterwards."
  );
}

interface RollingCluster {
  readonly clusterName: string;
  readonly object: KubernetesObject;
  readonly before: Promise<{ readonly causes: Cause[] } | undefined>;
  readonly lateCauses: Promise<Cause[]>;
}

/** Warns of each change that rolls every pool, once the engine has shown that this run makes it. */
export async function announceRolls({ before, lateCauses, object, clusterName }: RollingCluster): Promise<void> {
  // A resource or a read that fails is reported through the cluster's `WaitResult`.
  const causes = await Promise.all([before, lateCauses])
    .then(([found, late]) => sortCauses([...(found?.causes ?? []), ...late], object))
    .catch(() => undefined);
  for (const cause of causes?.due ?? []) logWarning(`${cause.key}: ${announcement(cause, clusterName)}`);
}

function isOfSshKey({ rule }: Change): boolean {
  return rule.path === SSH_KEY.field;
}

/** Whether the nodes get another SSH key. They get its content, so the name of its Secret does not matter. */
async function sshKeyChanges(live: Snapshot, plan: ClusterPlan, { changes }: Compared): Promise<boolean> {
  const { namespace = "" } = plan.manifest.metadata;
  const own = plan.attachments.find(({ name }) => name === clusterField(plan.manifest.spec, "sshKey.name"));
  const renamed = changes.find(isOfSshKey);
  if (!renamed) {
    if (!own) return false;
    return (await differsFromLostKey(live, plan, own)) ?? contentChanges(live, namespace, own, SSH_KEY_ENTRY);
  }
  if (!renamed.live || !renamed.wanted) return true;
  const oldName = String(renamed.live);
  const keyIn = async (name: string): Promise<string | undefined> =>
    secretText(await live.find({ ...SECRET, namespace, name }), SSH_KEY_ENTRY);
  const oldKey = await keyIn(oldName);
  if (!own || own.supplied) return oldKey !== (await keyIn(String(renamed.wanted)));
  return oldKey === undefined || contentChanges(live, namespace, { ...own, name: oldName }, SSH_KEY_ENTRY);
}

/**
 * If the SSH key's Secret was deleted, compares the wanted key with the control plane's copy, which is what the nodes
 * have. Otherwise it returns undefined.
 */
async function differsFromLostKey(
  live: Snapshot,
  { manifest }: ClusterPlan,
  { name: secretName, data }: NamedAttachment,
): Promise<boolean | undefined> {
  const wanted = data?.[SSH_KEY_ENTRY];
  if (typeof wanted !== "string") return undefined;
  const { namespace = "", name: clusterName } = manifest.metadata;
  const found = await findKey(live, { kind: SSH_KEY, namespace, clusterName, secretName });
  return found.state === "lost" && found.copy ? found.copy !== toBase64(wanted) : undefined;
}

function upgradeCauses(object: LiveCluster, { spec, key, platform }: CheckedCluster): Cause[] {
  const answer = upgradeRollsPools(object, spec, platform.isPrivate?.(object.spec ?? {}));
  if (answer === "no") return [];
  return [{ key: `${key}.release`, effect: "rolls", uncertain: answer === "maybe", withUpgrade: true }];
}

/** The causes that the checks could not see, since their values are outputs. Call it while declaring. */
export async function lateRolls(
  { management, key, settings }: CheckedCluster,
  plan: ClusterPlan,
  review: Review,
  existing: Promise<LiveCluster | undefined>,
): Promise<Cause[]> {
  const sshKey = plan.attachments.find(({ role }) => role === "sshKey");
  const newKey =
    sshKey &&
    pulumi.Output.isInstance(sshKey.data?.[SSH_KEY_ENTRY]) &&
    (await contentChangesOnceKnown(management, key, settings.namespace, sshKey, SSH_KEY_ENTRY));
  const object = await existing;
  if (!object) return [];
  const causes = (await review.onceKnown(object)).map(({ rule }) => causeOf(rule, `${key}.${rule.key}`));
  if (newKey) causes.push({ key: `${key}.sshKey`, effect: "rolls", content: { kind: sshKey.kind, name: sshKey.name } });
  return causes;
}

/**
 * Warns if the pull secret or the trust bundle gets new content under its old name, unless this run rolls every pool
 * anyway. It gives what the nodes then keep, such as `pull secret`. Call it while declaring.
 */
export async function warnOfRotations(
  { management, key, settings }: CheckedCluster,
  { attachments }: ClusterPlan,
  causes: Promise<readonly Cause[] | undefined>,
): Promise<string[]> {
  const kept = HASHED_AT_ROLL.map(async ({ role, key: setting, words, entry }) => {
    const attachment = attachments.find((candidate) => candidate.role === role);
    const changed = attachment && contentChangesOnceKnown(management, key, settings.namespace, attachment, entry);
    const found = (await changed) && (await causes);
    if (!attachment || !found || found.some(({ effect, uncertain }) => effect === "rolls" && !uncertain)) return [];
    logWarning(
      `${key}.${setting}: new content under the name ${attachment.name} is not put into the pools' boot configuration, ` +
        `so nodes keep the old ${words}. ` +
        "Once the cluster's ignition server restarts, it refuses to boot new nodes, which stops scaling and repair. " +
        `Give the ${attachment.kind} a new name in ${key}.objectNames.${role}, which renews every node.`,
    );
    return [words];
  });
  return (await Promise.all(kept)).flat();
}

/** Whether nodes get this Secret or ConfigMap of a cluster when they boot. */
export function isInBootConfig({ role }: NamedAttachment): boolean {
  return role === "sshKey" || HASHED_AT_ROLL.some((hashed) => hashed.role === role);
}
