import { execute } from "../run/execute";
import type { Step } from "../run/step-definition";
import { foreignRecord, recordData, type RecordType, RIVAL_TYPES } from "./provider";

export interface DnsServer {
  readonly server: string;
  readonly port: number;
  readonly zone: string;
  readonly tsig: { readonly name: string; readonly algorithm: string; readonly secret: string };
}

export interface OwnedRecord {
  readonly name: string;
  readonly type: RecordType;
  readonly owner: string;
}

const UPDATE_SECONDS = 60;

/**
 * The TXT record that marks a record as one stack's. The server tests it in the same message that changes the record.
 */
function ownerRecord({ name, type, owner }: OwnedRecord): { name: string; data: string } {
  const mark = `_pulumi-hypershift-${type.toLowerCase()}`;
  return { name: name.startsWith("*.") ? `${mark}-wildcard${name.slice(1)}.` : `${mark}.${name}.`, data: `"${owner}"` };
}

function isOurs(record: OwnedRecord): string[][] {
  const { name, data } = ownerRecord(record);
  return [["prereq", "yxrrset", name, "TXT", data]];
}

function isFree({ name, type }: OwnedRecord): string[][] {
  if (type === "CNAME") return [["prereq", "nxdomain", `${name}.`]];
  return [type, "CNAME"].map((clashing) => ["prereq", "nxrrset", `${name}.`, clashing]);
}

function rivalsOf(record: OwnedRecord): OwnedRecord[] {
  return RIVAL_TYPES[record.type].map((type) => ({ ...record, type }));
}

/** Sends one update. Gives false if the server finds its prerequisites unmet. */
async function update({ server, port, zone, tsig }: DnsServer, commands: string[][]): Promise<boolean> {
  const lines = [
    ["server", server, `${port}`],
    ["zone", `${zone}.`],
    ["key", `${tsig.algorithm}:${tsig.name}`, tsig.secret],
    ...commands,
    ["send"],
  ];
  if (lines.flat().some((word) => !/^[^\s;]+$/.test(word))) {
    throw new Error("A DNS name, value or key is empty, or holds white space or a semicolon. Correct it.");
  }
  const stdin = lines.map((words) => `${words.join(" ")}\n`).join("");
  const { exitCode, stdout, stderr } = await execute(["nsupdate", "-v"], { stdin, timeoutSeconds: UPDATE_SECONDS });
  if (exitCode === 0) return true;
  const answer = `${stdout}${stderr}`.replaceAll(tsig.secret, "[secret]").trim().replaceAll("\n", " ");
  if (/update failed: (NXRRSET|YXRRSET|YXDOMAIN)/.test(answer)) return false;
  throw new Error(`${server} did not accept an update of ${zone}: ${answer}. Check dns.server, dns.zone and dns.tsig.`);
}

/** Whether the name is free or already ours. The updates hold only prerequisites, so they change nothing. */
export async function mayPublish(server: DnsServer, record: OwnedRecord): Promise<boolean> {
  for (const prerequisites of [isOurs(record), isFree(record), ...rivalsOf(record).map(isOurs)]) {
    if (await update(server, prerequisites)) return true;
  }
  return false;
}

/** Whether the record is there, with our mark. Changes nothing. */
export function isPublished(server: DnsServer, record: OwnedRecord): Promise<boolean> {
  return update(server, [...isOurs(record), ["prereq", "yxrrset", `${record.name}.`, record.type]]);
}

function deletion(record: OwnedRecord): string[][] {
  return [
    ["update", "delete", `${record.name}.`, record.type],
    ["update", "delete", ownerRecord(record).name, "TXT"],
  ];
}

export interface RecordUpdate {
  readonly server: DnsServer;
  readonly record: OwnedRecord;
  readonly values: string[];
  readonly ttl: number;
}

export async function publishRecord({ server, record, values, ttl }: RecordUpdate): Promise<void> {
  const { name, type } = record;
  const mark = ownerRecord(record);
  const write = [
    ...deletion(record),
    ...values.map((value) => ["update", "add", `${name}.`, `${ttl}`, type, recordData(type, value)]),
    ["update", "add", mark.name, `${ttl}`, "TXT", mark.data],
  ];
  if (await update(server, [...isOurs(record), ...write])) return;
  // When a CNAME replaces addresses, or the reverse, the old record must go now. Pulumi would delete it only at the end
  // of the run.
  for (const rival of rivalsOf(record)) await update(server, [...isOurs(rival), ...deletion(rival)]);
  if (!(await update(server, [...isFree(record), ...write]))) throw new Error(foreignRecord(name, type));
}

export const rfc2136Record: Step<RecordUpdate> = {
  apply: publishRecord,

  async remove({ server, record }) {
    await update(server, [...isOurs(record), ...deletion(record)]);
  },
};
