import type { z } from "zod";
import { certificates } from "../input/credentials";
import { boolean, dnsLabel, matching, objectName, secretField, text, textField, url } from "../input/fields";
import { Invalid, show } from "../input/invalid";
import { fileFor, optional, required, section, withDefault } from "../input/schema";
import { durationSeconds, formatDuration } from "../input/units";
import { normalizeCron } from "./cron";

export const NO_SCHEDULE = "none";

/** The name of the location that `s3` makes, and of the one that is used unless another is named. */
export const DEFAULT_LOCATION = "default";

const schedule = textField((input) => (input.trim() === NO_SCHEDULE ? NO_SCHEDULE : normalizeCron(input)));

/** Go's durations have no days, so these become hours. Velero would read zero as its default of 30 days. */
const lifetime = textField((input) => {
  const parts = /^(?:(\d{1,4})d)?((?:\d{1,6}[hms])*)$/.exec(input.trim().toLowerCase());
  const seconds = parts ? Number(parts[1] ?? 0) * 86_400 + durationSeconds(parts[2] || "0") : 0;
  if (seconds < 3600)
    throw new Invalid(`${show(input)} is not a time of an hour or more. Write one such as 14d or 36h.`);
  return formatDuration(seconds);
});

/** Each goes on one line of a credentials file. */
const accessKeyPart = secretField((input) => {
  if (/\s/.test(input.trim())) throw new Invalid("has a space or a line break in it. Give only the value itself.");
  return input.trim();
});

const s3Schema = section(
  {
    bucket: required(
      matching(
        /^[a-z0-9][-.a-z0-9]{1,61}[a-z0-9]$/,
        "a bucket's name. Give the name alone, and any folder as `prefix`",
      ),
      "The bucket, which must exist. The stack never deletes it or anything in it.",
    ),
    prefix: withDefault(
      matching(/^[-\w.]+(\/[-\w.]+)*$/, "a folder such as velero or prod/velero, with no slash at either end"),
      "velero",
      "The folder in the bucket. It must hold nothing but Velero's files.",
    ),
    region: optional(text, "The bucket's region. It is required without `url`, and is `us-east-1` by default with it."),
    url: optional(url, "The address of an S3 service other than Amazon's."),
    caCert: optional(certificates, "The authority that signed the certificate of `url`, as PEM."),
    caCertFile: fileFor("caCert"),
    accessKeyId: required(
      accessKeyPart,
      "The id of an access key that may list, read, write and delete in the bucket.",
    ),
    accessKeyIdFile: fileFor("accessKeyId"),
    secretAccessKey: required(accessKeyPart, "That access key's secret."),
    secretAccessKeyFile: fileFor("secretAccessKey"),
  },
  (s3, validator) => {
    if (!validator.valid("region", "url")) return;
    if (!s3.region && !s3.url) validator.refuse("region", "is required for a bucket at Amazon. Add it, or set `url`.");
    if (s3.url && (new URL(s3.url).username || new URL(s3.url).password))
      validator.refuse("url", "has a login in it. Give that as accessKeyId and secretAccessKey.");
  },
);

const oadpSchema = section({
  channel: optional(text, "The Subscription's channel. It is the catalog's default unless set."),
  source: withDefault(objectName, "redhat-operators", "The CatalogSource that offers OADP."),
  sourceNamespace: withDefault(dnsLabel, "openshift-marketplace", "That CatalogSource's namespace."),
});

export const backupSchema = section(
  {
    schedule: withDefault(schedule, "0 2 * * *", "When each cluster is backed up, as a cron line in UTC, or `none`."),
    keep: withDefault(lifetime, "14d", "How long Velero keeps each new backup."),
    beforeUpgrade: withDefault(
      boolean,
      true,
      "Whether a cluster is backed up before its release changes. A backup that fails stops that upgrade.",
    ),
    storageLocation: optional(
      dnsLabel,
      "A BackupStorageLocation of an OADP that runs already. Without `s3`, the default is `default`.",
    ),
    s3: optional(
      s3Schema,
      "A bucket, in place of `storageLocation`. The stack then installs OADP and makes the location.",
    ),
    namespace: withDefault(dnsLabel, "openshift-adp", "The namespace of OADP."),
    oadp: optional(oadpSchema, "Where OADP comes from, with `s3`."),
  },
  ({ storageLocation, s3, oadp }, validator) => {
    if (storageLocation !== undefined && s3 !== undefined)
      validator.refuse("storageLocation", "is set together with `s3`, which makes a location. Keep one of the two.");
    if (oadp !== undefined && s3 === undefined)
      validator.refuse("oadp", "has no effect without `s3`, since the stack then installs no OADP. Remove it.");
  },
);

export const backupKey = {
  backup: optional(backupSchema, "Backs up every cluster with OADP."),
};

export type BackupSettings = z.output<typeof backupSchema>;
export type S3Settings = z.output<typeof s3Schema>;
export type OadpSettings = z.output<typeof oadpSchema>;

export function oadpOf({ oadp }: BackupSettings): OadpSettings {
  return oadp ?? oadpSchema.parse({});
}

export function locationOf({ storageLocation }: BackupSettings): string {
  return storageLocation ?? DEFAULT_LOCATION;
}

/** If not, the settings serve only to restore. */
export function takesBackups({ schedule: when, beforeUpgrade }: BackupSettings): boolean {
  return when !== NO_SCHEDULE || beforeUpgrade;
}
