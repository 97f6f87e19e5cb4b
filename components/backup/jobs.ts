import type * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../input/invalid";
import type { KubeApi } from "../kubernetes/api";
import type { Manifest, ObjectRef } from "../kubernetes/objects";
import type { Management } from "../management/management";
import { failed, waiting } from "../management/progress";
import { failure, gate, type WaitResult } from "../run/failure";
import { hasStatus } from "../run/http";
import { assessJob, BACKUP, type Job } from "./velero";

// Backups and Restores are not resources of the stack. The engine would delete them with it, and what they should be
// depends on the live cluster. So the program creates them, under names that the next run finds again after a kill.

/** Where one cluster's Backups and Restores run. */
export interface JobSite {
  readonly management: Management;
  readonly api: KubeApi;
  /** Starts each message, such as `cluster web`. */
  readonly subject: string;
  readonly shownOn: pulumi.Resource;
}

/** Creates a Backup or a Restore, unless a killed run has. */
export async function startJob({ api }: JobSite, manifest: Manifest): Promise<void> {
  const { apiVersion, kind, metadata } = manifest;
  try {
    const details = { method: "POST", body: JSON.stringify(manifest) };
    await api.requestFor({ apiVersion, kind, namespace: metadata.namespace }, "", details);
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
  }
}

/** Resolves once a Backup or a Restore has completed, and else throws. */
export function jobCompleted({ management, subject, shownOn }: JobSite, ref: ObjectRef): Promise<void> {
  const verb = ref.kind === BACKUP.kind ? "backup" : "restore";
  let wasSeen = false;
  const waitResult = management.until<Job>({
    subject,
    shownOn,
    of: ref,
    timeout: { key: "timeouts.backup", duration: management.timeouts.backup },
    assess([job]) {
      if (!job) return wasSeen ? failed(`the ${verb} ${ref.name} was deleted.`) : waiting(`starting the ${verb}`);
      wasSeen = true;
      return assessJob(verb, job);
    },
  });
  return gate(waitResult, undefined);
}

/** Makes a `WaitResult` of work that throws. `outcome` is a sentence that says what a failure leaves. */
export async function asWaitResult<T>(subject: string, work: Promise<T>, outcome: string): Promise<WaitResult<T>> {
  try {
    return { ok: true, seen: await work };
  } catch (error) {
    const cause = messageOf(error).replace(`${subject}: `, "").replace(/\.?$/, ".");
    return { ok: false, error: failure(`${subject}: ${cause} ${outcome}`) };
  }
}
