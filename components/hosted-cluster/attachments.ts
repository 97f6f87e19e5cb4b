import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../input/json";
import type { Entries } from "../keys/kinds";
import {
  type AnyObject,
  CONFIG_MAP,
  type Manifest,
  type ObjectRef,
  SECRET,
  secretText,
  toBase64,
} from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { ownerOf } from "../management/marks";
import { ownedObject } from "../management/ownership";
import { allReady } from "../run/component";
import { gate, type WaitResult } from "../run/failure";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";
import type { NamedAttachment } from "./manifest";
import type { ClusterSettings } from "./settings";

export interface AttachmentOwner {
  readonly management: Management;
  readonly parent: pulumi.Resource;
  readonly resourceName: string;
  readonly deletedWith?: pulumi.Resource;
  readonly key: string;
  /** For a rollout: succeeds once this object may be written. */
  turnOf?(attachment: NamedAttachment): Promise<WaitResult>;
  readonly settings: Pick<ClusterSettings, "namespace" | "adopt" | "protect">;
}

function attachmentRef({ kind, name }: NamedAttachment, namespace: string): ObjectRef {
  return { ...(kind === "Secret" ? SECRET : CONFIG_MAP), namespace, name };
}

/**
 * Declares the cluster's Secrets and ConfigMaps, and checks those that the user supplies. Their names have no content
 * hash, because a new name would roll every node.
 */
export function createAttachments(
  owner: AttachmentOwner,
  attachments: readonly NamedAttachment[],
  keys: ClusterKeys,
): pulumi.Resource[] {
  attachments.filter(({ supplied }) => supplied).forEach((attachment) => checkSupplied(owner, attachment));
  return attachments.filter(({ supplied }) => !supplied).map((attachment) => createAttachment(owner, attachment, keys));
}

function createAttachment(owner: AttachmentOwner, attachment: NamedAttachment, keys: ClusterKeys): pulumi.Resource {
  const { management, parent, resourceName, key, settings } = owner;
  const { kind, name, type, role, suffix } = attachment;
  const content = contentOverLive(owner, attachment) ?? {};
  const encoded = (): object => mapValues(content, (text) => pulumi.secret(text).apply(toBase64));
  const manifest: Manifest = {
    apiVersion: "v1",
    kind,
    metadata: {
      name,
      namespace: settings.namespace,
      labels: kind === "Secret" ? { "hypershift.openshift.io/safe-to-delete-with-cluster": "true" } : undefined,
    },
    type,
    data: keys.data.get(role) ?? (kind === "Secret" ? encoded() : content),
  };
  return ownedObject(
    management,
    `${resourceName}-${suffix}`,
    manifest,
    { key, adopt: settings.adopt },
    {
      parent,
      deletedWith: owner.deletedWith,
      dependsOn: allReady(
        management.sharedNamespace(settings.namespace),
        gate(keys.waitResult, []),
        owner.turnOf && gate(owner.turnOf(attachment), []),
      ),
      protect: (attachment.irreplaceable && settings.protect) || undefined,
    },
  );
}

/** The attachment's data. If the object already exists, the platform's `overLive` may replace some entries. */
function contentOverLive(
  { management, key, settings }: AttachmentOwner,
  attachment: NamedAttachment,
): NamedAttachment["data"] {
  const { data, overLive, kind } = attachment;
  if (!data || !overLive) return data;
  const kept = management.inspect(key, `its ${kind}s`, async (live, report) => {
    const found = await live.find(attachmentRef(attachment, settings.namespace));
    return found && overLive(found, (message) => report.warn(key, message));
  });
  return mapValues(data, (text, entry) =>
    pulumi.output(kept).apply((entries) => pulumi.output(entries?.[entry] ?? text)),
  );
}

function checkSupplied({ management, key, settings }: AttachmentOwner, attachment: NamedAttachment): void {
  const { kind, name, role, irreplaceable } = attachment;
  const ifLost = irreplaceable
    ? " A cluster that has run needs the key that it had, of which its control plane's namespace has a copy."
    : "";
  void management.inspect(key, `its supplied ${kind}s`, async (live, report) => {
    const found = await live.find(attachmentRef(attachment, settings.namespace));
    const problem = !found
      ? `there is no ${kind} ${settings.namespace}/${name}. Create it, or set objectNames.${role}.${ifLost}`
      : ownerOf(found) === management.owner &&
        `this stack made ${name}, and would now delete it. Take ${role} off the list.`;
    if (problem) report.error(`${key}.suppliedObjects`, problem);
  });
}

/** Whether this run changes an entry of a live Secret or ConfigMap. */
export async function contentChanges(
  live: Snapshot,
  namespace: string,
  attachment: NamedAttachment,
  entry: string,
): Promise<boolean> {
  const object = attachment.supplied ? undefined : await live.find(attachmentRef(attachment, namespace));
  if (!object) return false;
  // A generated SSH key never changes, but it may be replacing a public key that the user gave.
  if (!attachment.data) return object.data?.id_rsa === undefined;
  const present = entryOf(object, attachment, entry);
  const wanted = attachment.data[entry];
  // An output may be waiting for the checks, so it cannot be compared in them.
  return !pulumi.Output.isInstance(wanted) && present !== (await resolveInputs(wanted));
}

/** Like `contentChanges`, but it also waits for outputs, which resolve after the checks. Call it while declaring. */
export async function contentChangesOnceKnown(
  management: Management,
  key: string,
  namespace: string,
  attachment: NamedAttachment,
  entry: string,
): Promise<boolean> {
  if (attachment.supplied || !attachment.data) return false;
  const object = await management.inspect(key, `the content of its ${attachment.kind}s`, (live) =>
    live.find(attachmentRef(attachment, namespace)),
  );
  if (!object) return false;
  const wanted = await resolveInputs(attachment.data[entry]);
  return wanted !== UNKNOWN && wanted !== entryOf(object, attachment, entry);
}

function entryOf(object: AnyObject, { kind }: NamedAttachment, entry: string): string | undefined {
  return kind === "Secret" ? secretText(object, entry) : object.data?.[entry];
}

export interface ClusterKeys {
  /** The `data` of the Secrets whose content the cluster generates, by their role. */
  readonly data: ReadonlyMap<string, pulumi.Output<Entries | undefined>>;
  /** Fails if a generated key is lost, even one of the platform's. Nothing of the cluster may then be written. */
  readonly waitResult: Promise<WaitResult<never>>;
}
